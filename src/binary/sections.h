/* What the section table adds to the segments, if it agrees with them. */
#ifndef RANKTOP_BINARY_SECTIONS_H
#define RANKTOP_BINARY_SECTIONS_H

#include "binary/image.h"

struct sections {
    struct span *code; /* by address, without overlap */
    size_t code_count;
    struct span symbols, symbol_names;     /* empty if stripped */
    struct span initialisers, relocations; /* of a static program */
};

/* False if the table is absent or contradicts the segments. The caller frees `code` either way. */
bool sections_read(struct sections *sections, const struct image *image);
/* Whether an address is in a section of code. */
bool sections_have_code(const struct sections *sections, uint64_t address);

#endif
