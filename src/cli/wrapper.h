/* Runs a command so that neither it nor the shell can tell that a process stands between them. */
#ifndef RANKTOP_CLI_WRAPPER_H
#define RANKTOP_CLI_WRAPPER_H

#include <sys/resource.h>

#include "cli/witness.h"

struct wrapper {
    pid_t command;
    struct witness in_group, outside_group;
    bool was_told_to_end; /* by SIGTERM or SIGINT */
};

/* Returns -1, with errno set, if no process can be made. Otherwise all signals are now blocked. */
int wrapper_start(struct wrapper *wrapper, char *const *argv, char *const *environment);
/* Pass signals on until the command has ended. Returns its wait status. */
int wrapper_wait(struct wrapper *wrapper, struct rusage *usage);
/* Die of the signal that the command died of, or else return its exit status. */
int wrapper_end(int wait_status);
/* Become the command. If that fails, say why and exit as a shell would. */
_Noreturn void wrapper_exec(char *const *argv, char *const *environment);

#endif
