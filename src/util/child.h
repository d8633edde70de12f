/* Child programs, started without a shell and out of the terminal's reach. */
#ifndef RANKTOP_UTIL_CHILD_H
#define RANKTOP_UTIL_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

#include "util/buffer.h"
#include "util/error.h"

struct child {
    pid_t pid;
    int io;     /* a non-blocking socket: the child's standard input and output */
    int errors; /* a non-blocking socket: its standard error */
};

/* Start argv[0] from PATH in a session of its own. A NULL environment means ours. Returns -1, with
 * the reason in err and errno, on failure. */
int child_start(struct child *child, const char *const *argv, char *const *environment,
                struct error *err);

/* Close our ends, which the child reads as end of input, and stop waiting for it. It is sent
 * `signal` unless that is 0, and is reaped by a later child_release(),
 * child_reap_released() or child_await_released(). */
void child_release(struct child *child, int signal);
void child_reap_released(void);

/* Wait for released children to end, and send SIGTERM to those that have not in time. */
void child_await_released(int timeout_ms);

/* Run a program with no input to its end, and append what it prints. Returns its exit status, or
 * -1 if it could not be started, was killed or ran out of time. */
int child_run(const char *const *argv, int timeout_ms, struct buffer *out, struct buffer *errors,
              struct error *err);
/* The same in another environment. NULL means ours. */
int child_run_in(char *const *environment, const char *const *argv, int timeout_ms,
                 struct buffer *out, struct buffer *errors, struct error *err);

/* Append what a non-blocking descriptor holds, one read's worth. False at end of file. */
bool child_read(int fd, struct buffer *into);

#endif
