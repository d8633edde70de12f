/* Reads the formats that releases have written as today's. */
#include "recording/upgrade.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

struct upgrade upgrade_from(int format, const struct session_info *info)
{
    return (struct upgrade){ format < 2, info->batch_job
                                             ? alloc_printf("job %s has ended", info->batch_job)
                                             : NULL };
}

/* Format 1 has no causes. The end of the batch job is the only one that changes the model, and had
 * exactly one text, which no node's own words can make up. */
void upgrade_event(const struct upgrade *upgrade, struct event *event)
{
    if (event->kind == EVENT_DOWN && event->cause == CAUSE_NONE)
        event->cause = upgrade->job_ended_text && strcmp(event->text, upgrade->job_ended_text) == 0
                           ? CAUSE_JOB_ENDED
                           : CAUSE_UNKNOWN;
}

void upgrade_clear(struct upgrade *upgrade)
{
    free(upgrade->job_ended_text);
}
