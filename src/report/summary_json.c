/* A run's summary as JSON. */
#include "report/summary_json.h"

#include "findings/next_request.h"
#include "report/document.h"

static json_t *seconds_of(int64_t ms)
{
    return json_real((double)ms / 1000);
}

static json_t *if_above_zero(double value)
{
    return document_figure(UNIT_NUMBER, value > 0 ? value : NAN);
}

static json_t *rank_of(const struct rank_summary *rank, size_t number)
{
    const struct shares shares = shares_of(&rank->samples);
    return json_pack("{sI so so so so}", "rank", (json_int_t)number, "node",
                     document_text(rank->node), "cpu",
                     document_figure(UNIT_PERCENT, rank->cpu / rank->intervals), "shares",
                     document_shares(&shares), "memory_peak", if_above_zero(rank->peak));
}

static json_t *job_of(const struct job_summary *job)
{
    size_t busiest;
    const struct job_shares sum = summary_job_shares(job, &busiest);
    const struct shares shares = shares_of(&sum.counts);
    json_t *ranks = json_array();
    for (size_t i = 0; i < job->rank_count; i++)
        if (job->ranks[i].node)
            json_array_append_new(ranks, rank_of(&job->ranks[i], i));
    return json_pack("{so sb so s{ss ss? so so} so so so}", "id", document_text(job->id), "tasks",
                     job->is_tasks, "command", document_text(job->command.text), "placement",
                     "binding", job->binding, "level", job->level, "policies",
                     document_policies(job->policies), "summary", document_text(job->verdict),
                     "shares", document_shares(&shares), "imbalance",
                     document_figure(UNIT_PERCENT, job_shares_imbalance(&sum)), "ranks", ranks);
}

static json_t *episode_of(const struct episode *episode, const struct cluster *cluster)
{
    return json_pack("{ss ss so so so so so so so so so}", "id", episode->check->id, "severity",
                     severity_names[episode->severity], "job", document_text(episode->job), "nodes",
                     document_nodes(cluster, &episode->nodes), "ranks",
                     document_text(episode->ranks), "value", document_value(episode->value),
                     "message", document_text(episode->message), "fix", document_text(episode->fix),
                     "remedy", document_remedy(&episode->remedy), "from",
                     seconds_of(episode->first), "to", seconds_of(episode->last));
}

json_t *summary_json(const struct summary *summary, const struct cluster *cluster)
{
    const struct session_info *info = cluster->info;
    const struct stretch *whole = &summary->whole;
    const struct next_request next = next_request_of(summary, cluster);
    json_t *jobs = json_array(), *findings = json_array();
    for (size_t i = 0; i < summary->job_count; i++)
        if (summary_shows(summary, summary->jobs[i]))
            json_array_append_new(jobs, job_of(summary->jobs[i]));
    for (size_t i = 0; i < summary->episode_count; i++)
        json_array_append_new(findings, episode_of(summary->episodes[i], cluster));
    return json_pack("{si ss so so sb s{so so} s{so so} so so so s{so so sb so}}", "format",
                     DOCUMENT_FORMAT, "time", session_info_date(info, summary->end).text,
                     "batch_job", document_batch_job(info->batch_job, &info->details, summary->end),
                     "seconds", seconds_of(summary->end), "command_failed", cluster->command_failed,
                     "cores", "allocated", document_value(whole->allocated / whole->intervals),
                     "used", document_value(whole->used / whole->intervals), "memory", "peak",
                     if_above_zero(summary->memory.peak), "limit",
                     if_above_zero(summary->memory.limit), "gpu_busy",
                     document_figure(UNIT_PERCENT, whole->gpu_busy / whole->gpus), "jobs", jobs,
                     "findings", findings, "request", "cores", if_above_zero((double)next.cores),
                     "memory", if_above_zero(next.memory), "needs_more_memory",
                     next.needs_more_memory, "seconds", if_above_zero((double)next.seconds));
}
