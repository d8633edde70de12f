/* What the instructions of one function are and where they lead. */
#ifndef RANKTOP_ANALYSIS_BINARY_DECODE_H
#define RANKTOP_ANALYSIS_BINARY_DECODE_H

#include <stdbool.h>

#include "analysis/binary/code.h"
#include "analysis/binary/isa.h"

struct summary {
    isa_set needs;
    bool cpuid;
    /* A compiler that may use AVX writes every SSE instruction in AVX's encoding. */
    bool avx_encoding;
    bool sse_encoding;
};

enum link_kind {
    LINK_CERTAIN = 1,     /* a call or jump that no branch before it can avoid */
    LINK_CONDITIONAL = 2, /* any other */
    LINK_POINTER = 4,     /* an address that is loaded into a register or stored */
};

struct link {
    uint64_t target;
    enum link_kind kind;
};

struct decoder *decode_create(void); /* the caller frees it */
struct summary decode_summary(const struct decoder *decoder, const struct function *function);
/* What may be addresses outside the function, in order. The caller frees them. */
struct link *decode_links(const struct decoder *decoder, const struct function *function,
                          size_t *count);

#endif
