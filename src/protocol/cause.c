/* The names of the causes. */
#include "protocol/cause.h"

#include <string.h>

const char *const cause_names[CAUSE_COUNT] = {
    [CAUSE_NONE] = "none",
    [CAUSE_UNKNOWN] = "unknown",
    [CAUSE_CANNOT_START] = "cannot-start",
    [CAUSE_FILE_LIMIT] = "file-limit",
    [CAUSE_SSH_CONFIG] = "ssh-config",
    [CAUSE_UNREACHABLE] = "unreachable",
    [CAUSE_DROPPED] = "dropped",
    [CAUSE_UNSUPPORTED] = "unsupported",
    [CAUSE_KEY_UNKNOWN] = "key-unknown",
    [CAUSE_KEY_CHANGED] = "key-changed",
    [CAUSE_KEY_REVOKED] = "key-revoked",
    [CAUSE_DENIED] = "denied",
    [CAUSE_ENDED] = "ended",
    [CAUSE_TIMEOUT] = "timeout",
    [CAUSE_UNUSABLE] = "unusable",
    [CAUSE_OLD_SLURM] = "old-slurm",
    [CAUSE_STEP_NOT_STARTED] = "step-not-started",
    [CAUSE_STEP_HELD_UP] = "step-held-up",
    [CAUSE_GPUS_REFUSED] = "gpus-refused",
    [CAUSE_STEP_CANCELLED] = "step-cancelled",
    [CAUSE_JOB_ENDED] = "job-ended",
};

enum cause cause_named(const char *name)
{
    for (enum cause cause = CAUSE_UNKNOWN; cause < CAUSE_COUNT; cause++)
        if (strcmp(name, cause_names[cause]) == 0)
            return cause;
    return CAUSE_UNKNOWN;
}
