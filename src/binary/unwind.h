/* The functions in the unwind table of an x86-64 file, which survives strip. */
#ifndef RANKTOP_BINARY_UNWIND_H
#define RANKTOP_BINARY_UNWIND_H

#include "binary/image.h"

/* In no order. The section table is not used. The caller frees the array. */
struct span *unwind_functions(const struct image *image, size_t *count);

#endif
