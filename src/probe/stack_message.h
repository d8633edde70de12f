/* Sends one stack, without the program's data. */
#ifndef RANKTOP_PROBE_STACK_MESSAGE_H
#define RANKTOP_PROBE_STACK_MESSAGE_H

#include "code.h"
#include "perf.h"
#include "python_stack.h"

/* What is known of a thread at one moment. Pointers may be NULL. */
struct stack_message {
    int pid, thread;      /* the second is its number among those whose stacks are taken */
    int64_t ms, clock_ms; /* what the stack stands for; and the time since the process's last */
    const struct perf_sample *native;
    bool is_at_return; /* `native` starts where an MPI call will return to */
    const char *call, *file;
    const struct python_stack *python;
    int python_file;
    const char *python_failure;
};

void stack_message_send(const struct stack_message *message, const struct code_map *code);

#endif
