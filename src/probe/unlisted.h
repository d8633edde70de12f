/* The CPU time of a process that no row of its threads has: that of threads and children which came
 * or went between two samples. */
#ifndef RANKTOP_PROBE_UNLISTED_H
#define RANKTOP_PROBE_UNLISTED_H

#include <stdbool.h>
#include <stdint.h>

/* In ticks. Zeroed has seen nothing. */
struct unlisted {
    bool has_totals;
    int64_t own, children;           /* totals, as of the last sample */
    int64_t held_back;               /* of `own`: in no row so far. Rounding can make it negative */
    int64_t own_sent, children_sent; /* in this sample's row */
};

/* `own` and `children` are the process's totals, and `listed` what its threads' rows have. */
void unlisted_update(struct unlisted *unlisted, int64_t own, int64_t children, int64_t listed,
                     int threads);
/* The same where no thread can have come or gone, so that `own` need not be read. */
void unlisted_pass(struct unlisted *unlisted, int64_t children, int64_t listed);
void unlisted_send_row(const struct unlisted *unlisted, int pid);
/* What its parent's total will grow by when it has ended, but is not new. */
int64_t unlisted_accounted(const struct unlisted *unlisted);

#endif
