/* What the instructions of one function are and where they lead. */
#ifndef RANKTOP_BINARY_DECODE_H
#define RANKTOP_BINARY_DECODE_H

#include <stdbool.h>

#include "binary/code.h"
#include "binary/extensions.h"

struct decode_summary {
    extension_set needs;
    extension_set runtime_needs; /* which count only in a file that has no unwinder */
    bool is_unwinder;
    bool cpuid;    /* or another test of the CPU */
    bool has_data; /* bytes that are no instruction, behind which nothing counts */
    /* A compiler that may use AVX writes every SSE instruction in AVX's encoding. One that may use
     * LSE likewise writes no loop of exclusive loads. */
    bool new_encoding;
    bool old_encoding;
};

enum reference_kind {
    REFERENCE_CERTAIN = 1,     /* a call or jump that no branch before it can avoid */
    REFERENCE_CONDITIONAL = 2, /* any other */
    REFERENCE_POINTER = 4,     /* an address that is loaded into a register or stored */
};

struct reference {
    uint64_t target;
    enum reference_kind kind;
};

struct decoder *decode_create(void); /* the caller frees it */
struct decode_summary decode_summary(const struct decoder *decoder,
                                     const struct function *function);
/* What may be addresses outside the function, in order. The caller frees them. */
struct reference *decode_references(const struct decoder *decoder, const struct function *function,
                                    size_t *count);

#endif
