/* What a scheduler knows of a job. */
#include "registry/job_record.h"

#include "registry/host_api.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"

#define CLEAN(array) ((array)[sizeof(array) - 1] = '\0', text_clean(array))

bool job_record_ask(struct job_record *record, const struct registry *registry, const char *only,
                    const char *job, int timeout_ms)
{
    struct ranktop_job_record *known = &record->known;
    for (size_t i = 0; *job && *job != '-' && i < registry->count; i++) {
        const struct ranktop_scheduler *scheduler = registry->plugins[i]->scheduler;
        if (!scheduler || !scheduler->describe ||
            (only && strcmp(registry->plugins[i]->name, only) != 0))
            continue;
        *record = (struct job_record){ .scheduler = scheduler->title };
        struct host_api api = host_api_open(timeout_ms);
        const enum ranktop_answer answer =
            scheduler->describe(&api.calls, job, host_api_own_user().text, known);
        host_api_close(&api);
        CLEAN(known->id);
        CLEAN(known->word);
        CLEAN(known->reason);
        CLEAN(known->details.name);
        CLEAN(known->details.user);
        if (answer == RANKTOP_FOUND && known->state <= RANKTOP_JOB_OUT_OF_MEMORY)
            return true;
    }
    return false;
}

char *job_record_text(const struct job_record *record)
{
    static const char *const words[] = {
        [RANKTOP_JOB_RUNNING] = "is running",
        [RANKTOP_JOB_PENDING] = "is pending, and has no nodes yet",
        [RANKTOP_JOB_HELD] = "is held, and will not start until it is released",
        [RANKTOP_JOB_ENDING] = "is ending",
        [RANKTOP_JOB_COMPLETED] = "has finished",
        [RANKTOP_JOB_FAILED] = "failed",
        [RANKTOP_JOB_TIME_LIMIT] = "reached its time limit",
        [RANKTOP_JOB_CANCELLED] = "was cancelled",
        [RANKTOP_JOB_PREEMPTED] = "was preempted",
        [RANKTOP_JOB_NODE_FAILURE] = "lost a node",
        [RANKTOP_JOB_OUT_OF_MEMORY] = "ran out of memory",
    };
    const struct ranktop_job_record *known = &record->known;
    struct buffer text = { 0 };
    buffer_printf(&text, *known->details.name ? "Job %s (%s)" : "Job %s", known->id,
                  known->details.name);
    if (known->members > 1)
        buffer_printf(&text, ", the worst of %d,", known->members);
    buffer_printf(&text, " %s", words[known->state]);
    if (known->details.has_elapsed && known->state >= RANKTOP_JOB_ENDING)
        buffer_printf(&text, " after %s", text_duration((double)known->details.elapsed).text);
    buffer_printf(&text,
                  *known->reason &&
                          (known->state == RANKTOP_JOB_PENDING || known->state == RANKTOP_JOB_HELD)
                      ? " (%s)."
                      : ".",
                  known->reason);
    return buffer_take(&text);
}
