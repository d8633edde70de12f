/* A machine's tree, from hwloc, with look-up tables. Nodes of one fingerprint share one. */
#ifndef RANKTOP_MACHINE_TOPO_H
#define RANKTOP_MACHINE_TOPO_H

#include <stdbool.h>

#include "machine/cpuinfo.h"
#include "machine/cpus.h"
#include "util/error.h"

/* From the highest down. */
enum level { LEVEL_SOCKET, LEVEL_NUMA, LEVEL_L3, LEVEL_L2, LEVEL_COUNT, LEVEL_NONE = LEVEL_COUNT };

/* What a level is called. */
struct level_names {
    const char *id;      /* in options and JSON: "numa" */
    const char *noun;    /* "NUMA node" */
    const char *article; /* before the noun: "a" or "an" */
    const char *title;   /* of a frame: "NUMA" */
    const char *heading; /* of a column, at most four letters */
};
extern const struct level_names level_names[LEVEL_COUNT];

/* The objects of one level that have CPUs of their own. */
struct domains {
    hwloc_obj_t *objects;
    int count;
    int *of_core; /* -1 for a core in none */
    /* There are several, and some have several cores: ranks can be judged by them. */
    bool is_significant;
};

struct topo {
    hwloc_topology_t tree;
    struct cpuinfo *cpu;
    hwloc_const_bitmap_t pus; /* the online ones */
    hwloc_bitmap_t offline;
    int pu_count, pu_limit; /* how many, and the highest P# + 1 */
    hwloc_obj_t *cores;     /* in logical order */
    int core_count;
    int smt;            /* PUs of the widest core */
    int *core_of_pu;    /* by P#; -1 if not online */
    int *pu_order;      /* P# by logical index */
    int *core_start;    /* the logical index of each core's first PU, and then pu_count */
    bool *is_slow_core; /* by core: it is not of the fastest type */
    int numa_count;     /* with those that have no CPUs */
    struct domains levels[LEVEL_COUNT];
};

/* Both return NULL, with the reason in err, if there is no such tree. This takes over `cpu`. */
struct topo *topo_from_xml(const char *xml, struct cpuinfo *cpu, struct error *err);
/* From the path of an XML file, or a synthetic description. */
struct topo *topo_from_description(const char *description, struct error *err);
void topo_destroy(struct topo *topo); /* NULL is fine */

/* -1 unless that PU is online. */
static inline int topo_core_of(const struct topo *topo, int pu)
{
    return pu >= 0 && pu < topo->pu_limit ? topo->core_of_pu[pu] : -1;
}

/* The domain that holds all the CPUs, or -1. */
int topo_domain_of(const struct topo *topo, enum level level, hwloc_const_bitmap_t cpus);
/* Set `cores` to the logical indexes of the cores that the CPUs touch. */
void topo_cores_of(const struct topo *topo, hwloc_const_bitmap_t cpus, hwloc_bitmap_t cores);
int topo_count_cores(const struct topo *topo,
                     hwloc_const_bitmap_t cpus);  /* how many the CPUs touch */
struct label topo_shape(const struct topo *topo); /* "2 sockets, 8 cores, 8 CPUs" */

#endif
