/* The rules for what follows a failure. */
#include "transport/retry.h"

#include <stdlib.h>

enum { MAX_REFUSALS = 5, FIRST_PAUSE_MS = 1000, MAX_PAUSE_MS = 30000, MAX_DOUBLINGS = 4 };
enum { STEP_EVERY = 10, RECONNECT_MS = 100, MAX_RECONNECT_DOUBLINGS = 3 };

enum method retry_first_method(const struct transport_settings *settings, struct retry_count count)
{
    if (settings->method != METHOD_AUTO)
        return settings->method;
    /* A job may have only so many steps, and a dead node must not use them up. */
    const bool worth_a_step = count.failures <= MAX_REFUSALS || count.failures % STEP_EVERY == 0;
    return settings->has_srun && worth_a_step ? METHOD_SRUN : METHOD_LIBSSH;
}

/* Whether the ssh program may get in where libssh did not. It checks the host key afresh. */
static bool is_for_openssh(const struct transport_settings *settings, enum cause cause)
{
    if (cause == CAUSE_KEY_UNKNOWN && settings->accept_new_keys)
        return true;
    return settings->method == METHOD_AUTO &&
           (cause == CAUSE_SSH_CONFIG || cause == CAUSE_KEY_UNKNOWN || cause == CAUSE_DENIED ||
            cause == CAUSE_UNSUPPORTED);
}

enum method retry_next_method(const struct failed_attempt *attempt, enum method method)
{
    const enum cause cause = attempt->failure->cause;
    if (method == METHOD_LIBSSH && is_for_openssh(attempt->settings, cause))
        return METHOD_OPENSSH;
    if (cause == CAUSE_STEP_HELD_UP || cause == CAUSE_GPUS_REFUSED)
        return METHOD_SRUN;
    if (method == METHOD_SRUN && attempt->settings->method == METHOD_AUTO &&
        attempt->progress != PROGRESS_PROBE && cause != CAUSE_JOB_ENDED && cause != CAUSE_UNUSABLE)
        return METHOD_LIBSSH;
    return METHOD_AUTO;
}

static bool is_final(enum cause cause)
{
    return cause == CAUSE_KEY_UNKNOWN || cause == CAUSE_KEY_CHANGED || cause == CAUSE_KEY_REVOKED ||
           cause == CAUSE_SSH_CONFIG || cause == CAUSE_OLD_SLURM || cause == CAUSE_JOB_ENDED;
}

/* An outage may end at any time. Anything else is a refusal, which is likely to be repeated. */
static bool is_outage(const struct failed_attempt *attempt)
{
    const enum cause cause = attempt->failure->cause;
    return cause == CAUSE_UNREACHABLE || cause == CAUSE_DROPPED || cause == CAUSE_TIMEOUT ||
           cause == CAUSE_FILE_LIMIT ||
           (cause == CAUSE_ENDED && attempt->progress == PROGRESS_PROBE);
}

bool retry_is_exhausted(struct retry_count count)
{
    return count.refusals > MAX_REFUSALS;
}

int64_t retry_pause(struct retry_count *count, const struct failed_attempt *attempt,
                    enum method method)
{
    const int doublings = count->failures++;
    if (is_final(attempt->failure->cause))
        return RETRY_NEVER;
    if (method == METHOD_SRUN || !is_outage(attempt))
        count->refusals++;
    if (retry_is_exhausted(*count))
        return RETRY_NEVER;
    return doublings > MAX_DOUBLINGS ? MAX_PAUSE_MS : FIRST_PAUSE_MS << doublings;
}

/* The pauses differ, so that those who were dropped together do not come back together. */
int64_t retry_reconnect_pause(int reconnects)
{
    const int doublings =
        reconnects < MAX_RECONNECT_DOUBLINGS ? reconnects : MAX_RECONNECT_DOUBLINGS;
    const int64_t pause = RECONNECT_MS << doublings;
    return pause / 2 + random() % pause;
}
