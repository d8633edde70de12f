/* Finds the calls in a stack that a probe has sent. */
#ifndef RANKTOP_SYMBOLS_UNWINDER_H
#define RANKTOP_SYMBOLS_UNWINDER_H

#include "symbols/code_files.h"

/* Innermost first. */
struct trace {
    struct traced {
        const struct code_file *file;
        const struct symbol *symbol; /* NULL without a module */
        int64_t offset;
    } frames[MAX_FRAMES];
    size_t count;
    int awaited; /* the number of a file that is lacking or coming, and would tell more; or 0 */
};

/* Where the stack has frames of Python, the trace has only what the innermost of them has called.
 */
void unwind(struct code_files *files, size_t node, const struct message_stack *stack,
            struct trace *trace);

#endif
