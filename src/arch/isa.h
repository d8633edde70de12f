/* Instruction sets, as sets of the features that matter to compiled code. */
#ifndef RANKTOP_ARCH_ISA_H
#define RANKTOP_ARCH_ISA_H

#include <stdbool.h>
#include <stdint.h>

#include "machine/cpuinfo.h"

enum isa_family { ISA_UNKNOWN, ISA_X86, ISA_ARM, ISA_POWER, ISA_RISCV, ISA_FAMILY_COUNT };

struct isa_feature {
    const char *flag; /* as in /proc/cpuinfo; POWER lists none, and gets "power9" */
    const char *row;  /* the row that shows it with its neighbours, or NULL */
    bool emitted;     /* compilers use it for plain code, with no intrinsic asking for it */
};

/* An instruction set borrows its texts. */
struct isa {
    enum isa_family family; /* unknown too when the flags could not be read */
    const char *machine;    /* may be NULL when the family is unknown */
    const char *vendor;     /* NULL when unknown or mixed */
    uint64_t features;      /* bit N is entry N of the family's features */
    uint64_t emitted;       /* the features that compilers emit */
};

/* Features with a row come first. The list ends with a NULL flag. */
const struct isa_feature *isa_features(enum isa_family family);
struct isa isa_of(const struct cpuinfo *cpu);
/* What both have. The family is unknown unless both are known and of one machine type. */
struct isa isa_shared(struct isa a, struct isa b);

/* Whether both machine types are known, and differ. */
bool isa_is_foreign(struct isa a, struct isa b);
/* Whether native code built on one is known to need something that the target lacks. */
bool isa_fails_on(struct isa built, struct isa target);
/* Whether it is known not to. */
bool isa_runs_on(struct isa built, struct isa target);

/* Whether it has every flag of a list with spaces between. */
bool isa_has(struct isa isa, const char *flags);
/* "SSE4.2, AVX-512, gfni": by family where there is one. The caller frees it. */
char *isa_flags_text(enum isa_family family, uint64_t features);
const char *isa_option(struct isa isa); /* gcc's "-march", or on POWER "-mcpu" */

#endif
