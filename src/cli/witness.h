/* A process that only notes the signals that it gets. The kernel does not say whether a signal was
 * sent to one process or to many, but one that reached the witness too was sent to many. */
#ifndef RANKTOP_CLI_WITNESS_H
#define RANKTOP_CLI_WITNESS_H

#include <stdbool.h>
#include <sys/types.h>

struct witness {
    pid_t pid;
    int channel;
};

/* The witness is in our process group, unless `own_group`. `command` is the end of main()'s argv.
 * Returns -1, with errno set, if it cannot be started. It ends with us. */
int witness_start(struct witness *witness, char *const *command, bool own_group);
/* Whether it has just got this signal. Each counts once. */
bool witness_saw(const struct witness *witness, int signal);
void witness_stop(struct witness *witness);

#endif
