/* Which extensions a file's code uses, and which of them without asking the CPU first. */
#ifndef RANKTOP_ANALYSIS_BINARY_USAGE_H
#define RANKTOP_ANALYSIS_BINARY_USAGE_H

#include "analysis/binary/isa.h"

struct image;

struct usage {
    isa_set used;
    isa_set unguarded;
    /* For each that is used, a function's name or address: an unguarded one if there is one. */
    char *example[ISA_COUNT];
};

void usage_measure(struct usage *usage, const struct image *image); /* into a zeroed one */
void usage_clear(struct usage *usage);

#endif
