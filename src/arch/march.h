/* gcc's targets, and the best of them for an instruction set. */
#ifndef RANKTOP_ARCH_MARCH_H
#define RANKTOP_ARCH_MARCH_H

#include <limits.h>
#include <stdbool.h>

#include "arch/isa.h"
#include "util/text.h"

/* The gcc that advice is for: the first with the x86-64-vN names. */
enum { MARCH_USUAL_GCC = 11, MARCH_ANY_GCC = INT_MAX };

struct march {
    const char *name;
    const char *parent; /* the target that it adds to, or NULL */
    const char *flags;  /* what it adds */
    const char *vendor; /* whose CPUs it is meant for; NULL for anyone's */
    int gcc;            /* the first version that has it, if that is after the usual one */
    int isa_version;    /* if not 0, it adds the flags of that x86-64 version */
};

/* A family's targets, the better ones later. The list ends with a NULL name. */
const struct march *march_list(enum isa_family family);
bool march_fits(const struct march *march, struct isa isa);
/* The best that fits and that this version of gcc has, or NULL. */
const struct march *march_best(struct isa isa, int gcc);
/* "-march=haswell", with what a newer gcc has in brackets. Empty when nothing fits. */
struct label march_advise(struct isa isa);

#endif
