/* Turns the stacks that probes send into names. A stack that needs a file from its node waits for
 * it. */
#ifndef RANKTOP_COLLECT_STACK_NAMING_H
#define RANKTOP_COLLECT_STACK_NAMING_H

#include "protocol/message.h"

struct naming_outlets {
    void (*ask)(void *context, size_t node, int number, int pid); /* for a file */
    void (*deliver)(void *context, size_t node, char *frames);    /* a message, which is borrowed */
    void *context;
};

struct stack_naming;

struct stack_naming *stack_naming_create(size_t node_count, struct naming_outlets outlets);
void stack_naming_destroy(struct stack_naming *naming);
/* Returns false for a message that is none of CODE, PIECE and STACK. */
bool stack_naming_take(struct stack_naming *naming, size_t node, const struct message *message,
                       const char *line, int64_t now);
void stack_naming_step(struct stack_naming *naming,
                       int64_t now); /* gives up on files that fail to come */
/* While it defers, stacks are held as they are, as far as there is room. */
void stack_naming_defer(struct stack_naming *naming, bool defers, int64_t now);
bool stack_naming_waits(const struct stack_naming *naming);

#endif
