/* The CPU time of a process that no row of its threads has. */
#include "unlisted.h"

#include <limits.h>

#include "rows.h"

void unlisted_update(struct unlisted *unlisted, int64_t own, int64_t children, int64_t listed,
                     int threads)
{
    unlisted->own_sent = unlisted->children_sent = 0;
    if (unlisted->has_totals && own >= unlisted->own && children >= unlisted->children) {
        unlisted->held_back += own - unlisted->own - listed;
        unlisted->children_sent = children - unlisted->children;
    }
    if (unlisted->held_back > threads + 1) { /* each thread's ticks are rounded down */
        unlisted->own_sent = unlisted->held_back;
        unlisted->held_back = 0;
    }
    unlisted->has_totals = own >= 0;
    unlisted->own = own;
    unlisted->children = children;
}

void unlisted_pass(struct unlisted *unlisted, int64_t children, int64_t listed)
{
    unlisted_update(unlisted, unlisted->own, children, listed, INT_MAX - 1);
}

void unlisted_send_row(const struct unlisted *unlisted, int pid)
{
    if (unlisted->own_sent || unlisted->children_sent)
        ROWS_ADD(pid, unlisted->own_sent, unlisted->children_sent);
}

int64_t unlisted_accounted(const struct unlisted *unlisted)
{
    const int64_t ticks = unlisted->own - unlisted->held_back + unlisted->children;
    return unlisted->has_totals && ticks > 0 ? ticks : 0;
}
