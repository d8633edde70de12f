/* Reads the frames of a thread of CPython, while it goes on running. */
#ifndef RANKTOP_PROBE_PYTHON_STACK_H
#define RANKTOP_PROBE_PYTHON_STACK_H

#include "python_code.h"

enum { MAX_PYTHON_FRAMES = 100, CACHED_CODES = 256 };

/* An interpreter in another process. */
struct python {
    struct python_layout layout;
    int pid;
    uint64_t interpreter;
    struct python_code codes[CACHED_CODES]; /* by a hash of the address */
};

struct python_frame {
    char *name, *file;
    int line;
};

/* The innermost frames, outermost first. Zeroed is empty. */
struct python_stack {
    struct python_frame frames[MAX_PYTHON_FRAMES];
    size_t count;
    uint64_t instruction; /* the address of the last one's, or 0 if deeper frames were left out */
};

bool python_has_frames(struct python *python); /* in any of its first threads */
/* The state of the thread that knows itself by that id; or 0. `known` is an earlier answer, or 0.
 */
uint64_t python_thread(const struct python *python, int tid, uint64_t known);
void python_stack_read(struct python *python, uint64_t thread, struct python_stack *stack);
void python_stack_clear(struct python_stack *stack);
void python_forget_codes(struct python *python);

#endif
