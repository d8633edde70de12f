/* What a node's /proc/cpuinfo says about its CPU. */
#ifndef RANKTOP_MACHINE_CPUINFO_H
#define RANKTOP_MACHINE_CPUINFO_H

#include <stdbool.h>
#include <stddef.h>

/* Texts are free of control characters. A text that is unknown is NULL. */
struct cpuinfo {
    char *machine;           /* uname -m */
    char *model;             /* "Intel(R) Xeon(R) CPU E5-2680 v3 @ 2.50GHz" */
    char *short_model;       /* "E5-2680 v3", "EPYC 7763" */
    const char *microarch;   /* the CPU, in archspec's spelling where that has one: "haswell" */
    const char *title;       /* the CPU, for people: "Haswell", "Zen 3" */
    const char *isa_version; /* what it can run: "x86-64-v3" */
    char **flags;            /* the flags that all PUs have, sorted */
    size_t flag_count;
    char *vendor;   /* x86: "GenuineIntel" */
    unsigned power; /* POWER: the generation whose code it runs; else 0 */
    int *parts;     /* see cpuinfo_part */
    size_t part_count;
    long implementer; /* of those parts */
};

/* Never fails: what cannot be read is unknown. The caller owns the result. */
struct cpuinfo *cpuinfo_parse(const char *machine, const char *text, size_t len);
void cpuinfo_destroy(struct cpuinfo *info); /* NULL is fine */
bool cpuinfo_has(const struct cpuinfo *info, const char *flag);
/* Arm's part number of PU P#pu, which tells big cores from little ones; else -1. */
int cpuinfo_part(const struct cpuinfo *info, unsigned pu);

/* Higher for a bigger design of core, and equal only for equal ones; -1 unless it is an Arm PU. */
int cpuinfo_core_grade(const struct cpuinfo *info, unsigned pu);

enum { MAX_ISA_VERSION = 4 };
/* The flags that x86-64-vVERSION adds to the version before, from 1 on. Ends with NULL. */
const char *const *isa_version_flags(int version);

#endif
