/* A recording that is played through and summed up. */
#ifndef RANKTOP_CLI_PLAYED_RUN_H
#define RANKTOP_CLI_PLAYED_RUN_H

#include "cli/session.h"
#include "sections/section.h"

struct played_run {
    struct options options;
    struct session session;
    struct summary summary;
    struct kept_trees trees;
};

/* Returns a status, having said what is wrong. played_run_close() must follow either way. */
int played_run_open(struct played_run *run, const struct options *options, const char *path);
int played_run_close(struct played_run *run, int status); /* which it returns, or a worse one */
struct run played_run_of(const struct played_run *run);

#endif
