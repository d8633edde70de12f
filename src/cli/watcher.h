/* The process that watches the command of `run`, and sums it up. */
#ifndef RANKTOP_CLI_WATCHER_H
#define RANKTOP_CLI_WATCHER_H

#include "cli/options.h"
#include "util/whole_file.h"

/* What `run` sends its watcher at the end. */
struct command_outcome {
    struct command_end end;
    bool has_failed;
};

/* `parent` is a socket, which brings the outcome. The watcher sends one byte there once it has said
 * all that it has to say. Returns its exit status. */
int watcher_main(const struct options *options, const struct whole_file *summary_file, int parent);

#endif
