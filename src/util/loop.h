/* The one event loop: level-triggered epoll. */
#ifndef RANKTOP_UTIL_LOOP_H
#define RANKTOP_UTIL_LOOP_H

#include <stdbool.h>
#include <stdint.h>

#include "util/error.h"

struct loop;

/* May be called when there is nothing to do, so its descriptor must not block. */
typedef void loop_handler(void *context);

struct loop *loop_create(struct error *err); /* or NULL */
void loop_destroy(struct loop *loop);        /* NULL is fine */
/* Call the handler while fd is readable, or also writable. A second call replaces the first. */
void loop_watch(struct loop *loop, int fd, bool writable, loop_handler *handler, void *context);
/* Call before closing fd. */
void loop_forget(struct loop *loop, int fd);
/* Wait for at most timeout_ms, or for a signal, and serve what is ready, for a few milliseconds. */
void loop_run(struct loop *loop, int timeout_ms);
int64_t loop_waited_ms(const struct loop *loop); /* in all */

/* Milliseconds, for deadlines. Call it at every turn: a second or more between two calls does not
 * count, since we were then stopped or blocked, and a node's silence was our own. */
int64_t loop_now(struct loop *loop);

#endif
