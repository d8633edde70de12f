/* What the instructions of one AArch64 function are and where they lead. */
#ifndef RANKTOP_BINARY_ARM_DECODE_H
#define RANKTOP_BINARY_ARM_DECODE_H

#include "binary/decode.h"

struct decode_summary arm_decode_summary(const struct function *function);
/* As decode_references(). An address that is loaded from the file's data is a pointer too. */
struct reference *arm_decode_references(const struct image *image, const struct function *function,
                                        size_t *count);

#endif
