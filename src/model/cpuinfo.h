/* What a node's /proc/cpuinfo says about its CPU. */
#ifndef RANKTOP_MODEL_CPUINFO_H
#define RANKTOP_MODEL_CPUINFO_H

#include <stdbool.h>
#include <stddef.h>

/* Texts are free of control characters. A text that is unknown is NULL. */
struct cpuinfo {
    char *machine;           /* uname -m */
    char *model;             /* "Intel(R) Xeon(R) CPU E5-2680 v3 @ 2.50GHz" */
    char *short_model;       /* "E5-2680 v3", "EPYC 7763" */
    const char *microarch;   /* the chip, in archspec's spelling where that has one: "haswell" */
    const char *title;       /* the chip, for people: "Haswell", "Zen 3" */
    const char *isa_version; /* what it can run: "x86-64-v3" */
    char **flags;            /* those that all PUs have, sorted */
    size_t flag_count;
    char *vendor;   /* x86: "GenuineIntel" */
    unsigned power; /* POWER: the generation whose code it runs; else 0 */
    int *parts;     /* see cpuinfo_part */
    size_t part_count;
};

/* Never fails: what cannot be read is unknown. The caller owns the result. */
struct cpuinfo *cpuinfo_parse(const char *machine, const char *text, size_t len);
void cpuinfo_destroy(struct cpuinfo *info); /* NULL is fine */
bool cpuinfo_has(const struct cpuinfo *info, const char *flag);
/* Arm's part number of PU P#pu, which tells big cores from little ones; else -1. */
int cpuinfo_part(const struct cpuinfo *info, unsigned pu);

#endif
