/* What the fuzz targets share. Each is linked with libFuzzer, or with replay.c. */
#ifndef RANKTOP_TESTS_FUZZ_H
#define RANKTOP_TESTS_FUZZ_H

#undef NDEBUG
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input up to its first NUL. The caller frees it. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
    return alloc_check(strndup((const char *)data, size));
}

/* Whether a text, which may be NULL, is harmless on a terminal. */
static inline bool fuzz_is_clean(const char *text)
{
    for (; text && *text; text++)
        if ((unsigned char)*text < ' ' || *text == '\x7f')
            return false;
    return true;
}

#endif
