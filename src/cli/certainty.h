/* Tells how long `check` must watch to be sure of its verdict. */
#ifndef RANKTOP_CLI_CERTAINTY_H
#define RANKTOP_CLI_CERTAINTY_H

#include "findings/analysis.h"

struct doubt_of_verdict {
    int64_t until_ms; /* of watching; no more than was watched once it is sure */
    const char *why;  /* for a line of progress */
    bool needs_stacks;
    bool needs_names; /* of the stacks, before the end: to tell whether the job hangs */
};

/* `watched_ms` counts from when all nodes have answered. */
struct doubt_of_verdict certainty_doubt(const struct analysis *analysis, int64_t watched_ms);

#endif
