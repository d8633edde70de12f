/* The names of CPUs, from the numbers that they report. */
#ifndef RANKTOP_MACHINE_CPU_NAMES_H
#define RANKTOP_MACHINE_CPU_NAMES_H

#include <stdbool.h>

struct cpu_name {
    const char *microarch; /* "zen3" */
    const char *title;     /* "Zen 3" */
};

/* Each gives NULL for a CPU that is not in the table. A number that is unknown is -1. */
const struct cpu_name *cpu_name_x86(const char *vendor, long family, long model, long stepping);
/* Of the part and `other`, an earlier result or NULL, the bigger core. */
const struct cpu_name *cpu_name_arm(long implementer, long part, const struct cpu_name *other);
/* Higher for a bigger core, by the same ranking; 0 for one that is not in the table. */
int cpu_name_arm_grade(long implementer, long part);
const struct cpu_name *cpu_name_power(unsigned generation, bool little_endian);
/* From the texts of `uarch`, `mvendorid` and `marchid`, which may be NULL. A CPU that is not in
 * the table is plain riscv64. */
const struct cpu_name *cpu_name_riscv(const char *uarch, const char *vendor, const char *core);

/* What tells a model from its siblings: "E5-2680 v3". The caller frees the result. */
char *cpu_name_shorten(const char *model);

#endif
