/* Turns the stacks that probes send into names. Each file is read once, for all nodes. */
#ifndef RANKTOP_SYMBOLS_UNWINDER_H
#define RANKTOP_SYMBOLS_UNWINDER_H

#include "protocol/message.h"

struct unwinder;

struct unwinder *unwinder_create(size_t node_count);
void unwinder_destroy(struct unwinder *unwinder);
void unwinder_add_code(struct unwinder *unwinder, size_t node, const struct message_code *code);
/* The line of a `frames` message for a `stack` message. The caller frees it. */
char *unwinder_name(struct unwinder *unwinder, size_t node, const struct message *stack);

#endif
