/* What is compared between nodes. A profile borrows its pointers; unknown is NULL or 0. */
#ifndef RANKTOP_ARCH_PROFILE_H
#define RANKTOP_ARCH_PROFILE_H

#include <stddef.h>
#include <stdint.h>

#include "machine/cpuinfo.h"
#include "util/text.h"

struct profile_cache {
    uint64_t bytes; /* 0 when the machine has no such cache */
    unsigned cores; /* how many share one */
};

struct profile {
    size_t node; /* index into the cluster's nodes */
    const char *name;
    const struct cpuinfo *cpu; /* never NULL; nodes of one fingerprint share the pointer */
    unsigned packages, numa, cores, pus;
    unsigned smt; /* PUs of the widest core */
    struct profile_cache l2, l3;
    uint64_t memory;         /* bytes */
    const char *vendor;      /* DMI: "Dell Inc." */
    const char *platform;    /* DMI: "PowerEdge R630" */
    struct label gpus, nics; /* "4 x A100", or "none" */
    size_t gpu_count, nic_count;
    const char *kernel;
    const char *os;
    const char *glibc; /* "2.36" */
    const char *rdma;  /* "mlx5_core 5.8-1.0.1" */
    const char *mpi;   /* the library that running ranks have mapped: "libmpi.so.40.30.4" */
};

#endif
