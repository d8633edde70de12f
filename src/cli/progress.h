/* Shows on standard error how far long work has come, if that is a terminal. */
#ifndef RANKTOP_CLI_PROGRESS_H
#define RANKTOP_CLI_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* Set `what`, and zero the rest. */
struct progress {
    const char *what;
    int64_t due; /* on the steady clock */
    int cols;    /* how many are shown */
};

void progress_show(struct progress *progress, double part); /* from 0 to 1 */
void progress_end(struct progress *progress);

#endif
