/* What to ask of the scheduler the next time. */
#include "findings/next_request.h"

#include "util/buffer.h"

#define MARGIN 1.25
#define MIB 1048576.0

/* Upwards, to a number that one would type. */
static double round_memory(double bytes)
{
    const double step = bytes < 4096 * MIB ? 100 * MIB : 1024 * MIB;
    return ceil(bytes / step) * step;
}

/* Only a run that was watched to its end says how long the job takes. */
static long seconds_for(const struct summary *summary, const struct cluster *cluster)
{
    enum { STEP = 300 };
    const struct session_info *info = cluster->info;
    const long elapsed = session_info_elapsed(info, summary->end);
    const bool saw_end = (info->command.node && !summary->missed_end) || cluster->batch_job_ended;
    if (elapsed < 0 || !saw_end || !summary->whole.intervals)
        return 0;
    return (long)ceil((double)elapsed * MARGIN / STEP + 0.001) * STEP;
}

struct next_request next_request_of(const struct summary *summary, const struct cluster *cluster)
{
    struct next_request request = { .seconds = seconds_for(summary, cluster),
                                    .is_of_part = !summary_saw_whole_run(summary, cluster) };
    bool is_unfinished = cluster->command_failed;
    for (size_t i = 0; i < summary->episode_count; i++) {
        const struct check *check = summary->episodes[i]->check;
        if (check->remedy == REMEDY_OF_PLACEMENT && remedy_is_change(&summary->episodes[i]->remedy))
            request.comes_after_fix = true;
        if (strcmp(check->id, "oom-kill") == 0) {
            request.needs_more_memory = true;
            request.seconds = 0;
        }
        if (strcmp(check->id, "no-progress") == 0 &&
            summary->episodes[i]->last >= summary->whole.end)
            is_unfinished = true;
    }
    if (is_unfinished && !request.needs_more_memory) /* it never showed what it needs */
        return (struct next_request){ 0 };
    if (summary->whole.intervals) {
        const double cores = request.comes_after_fix
                                 ? summary->whole.allocated / summary->whole.intervals
                                 : summary->most_wanted;
        request.cores = (long)fmax(ceil(cores - 0.25), 1);
    }
    if (request.needs_more_memory) {
        request.memory = fmax(summary->memory.limit, summary->memory.peak);
    } else {
        request.needs_more_memory = summary_ended_growing(summary);
        request.memory = round_memory(summary->memory.peak * MARGIN);
    }
    return request;
}

char *next_request_text(const struct next_request *request, const struct cluster *cluster)
{
    struct buffer text = { 0 };
    if (!request->cores)
        return NULL;
    buffer_printf(&text, "%srequest %s", request->comes_after_fix ? "follow the fix, and " : "",
                  text_count((size_t)request->cores, "core").text);
    if (request->memory > 0)
        buffer_printf(&text, "%s %s%s of memory%s", request->seconds ? "," : " and",
                      request->needs_more_memory ? "more than " : "",
                      text_bytes((uint64_t)request->memory).text,
                      cluster->count > 1 ? " per node" : "");
    if (request->seconds)
        buffer_printf(&text, " and %ld minutes", request->seconds / 60);
    if (session_info_is_slurm(cluster->info) && request->memory > 0 && !request->needs_more_memory)
        buffer_printf(&text, " (--mem=%.0fM%s)", request->memory / MIB,
                      request->seconds ? text_label(" --time=%ld", request->seconds / 60).text
                                       : "");
    if (request->is_of_part)
        buffer_printf(&text, ", going by the part that was watched");
    if (request->seconds && !cluster->info->command.node) /* only `run` sees how it ended */
        buffer_printf(&text, "; that time is enough only if this run finished its work");
    return buffer_take(&text);
}
