/* A run's summary as JSON. */
#include "report/summary_json.h"

#include "report/document.h"
#include "summary/next_request.h"
#include "summary/summary_text.h"

static json_t *seconds_of(int64_t ms)
{
    return json_real((double)ms / 1000);
}

static json_t *if_above_zero(double value)
{
    return document_figure(UNIT_NUMBER, value > 0 ? value : NAN);
}

static json_t *rank_of(const struct rank_summary *rank)
{
    const struct shares shares = shares_of(&rank->samples);
    return json_pack("{sI so so so so}", "rank", (json_int_t)rank->number, "node",
                     document_text(rank->node), "cpu",
                     document_figure(UNIT_PERCENT, rank->cpu / rank->intervals), "shares",
                     document_shares(&shares), "memory_peak", if_above_zero(rank->peak));
}

static json_t *job_of(const struct job_summary *job)
{
    long busiest;
    const struct job_shares sum = summary_job_shares(job, &busiest);
    const struct shares shares = shares_of(&sum.counts);
    json_t *ranks = json_array();
    for (size_t i = 0; i < job->rank_count; i++)
        json_array_append_new(ranks, rank_of(&job->ranks[i]));
    return json_pack("{so sb so s{ss ss? so so} so so so}", "id", document_text(job->id), "tasks",
                     job->is_tasks, "command", document_text(job->command.text), "placement",
                     "binding", job->binding, "level", job->level, "policies",
                     document_policies(job->policies), "summary", document_text(job->verdict),
                     "shares", document_shares(&shares), "imbalance",
                     document_figure(UNIT_PERCENT, job_shares_imbalance(&sum)), "ranks", ranks);
}

static json_t *episode_of(const struct summary *summary, const struct cluster *cluster,
                          const struct episode *episode)
{
    const struct gate_answer answer = next_request_judge_fix(summary, cluster, episode);
    char *message = summary_message(episode, cluster),
         *fix = gate_text(&answer, &episode->advice.promise, episode->advice.text,
                          episode->advice.look);
    json_t *object =
        json_pack("{ss ss so so so so so so so so so}", "id", episode->check->id, "severity",
                  severity_names[episode->severity], "job", document_text(episode->job), "nodes",
                  document_nodes(cluster, &episode->nodes), "ranks", document_text(episode->ranks),
                  "value", document_value(episode->value), "message", document_text(message), "fix",
                  document_text(fix), "remedy",
                  answer.result == GATE_PASSED ? document_remedy(&episode->remedy) : json_null(),
                  "from", seconds_of(episode->first), "to", seconds_of(episode->last));
    free(message);
    free(fix);
    return object;
}

static void add_request(json_t *document, const struct summary *summary,
                        const struct cluster *cluster)
{
    static const char *const names[RESOURCE_COUNT] = { "cores", "memory", "seconds" };
    const struct next_request next = next_request_of(summary, cluster);
    json_t *request = json_pack("{so so sb}", "nodes", if_above_zero((double)next.nodes),
                                "hardware_threads", if_above_zero((double)next.hardware_threads),
                                "needs_more_memory", next.needs_more_memory);
    json_t *withheld = json_object();
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        json_object_set_new(request, names[resource], if_above_zero(next.amounts[resource]));
        if (*next.withheld[resource].text)
            json_object_set_new(withheld, names[resource],
                                document_text(next.withheld[resource].text));
    }
    json_object_set_new(document, "request", request);
    json_object_set_new(document, "withheld", withheld);
}

json_t *summary_json(const struct summary *summary, const struct cluster *cluster)
{
    const struct session_info *info = cluster->info;
    const struct stretch *whole = &summary->whole;
    const struct job_memory *memory = &summary->memory.fullest;
    json_t *jobs = json_array(), *findings = json_array(), *gaps = json_array();
    for (size_t i = 0; i < summary->job_count; i++)
        if (summary_shows(summary, summary->jobs[i]))
            json_array_append_new(jobs, job_of(summary->jobs[i]));
    for (size_t i = 0; i < summary->episode_count; i++)
        json_array_append_new(findings, episode_of(summary, cluster, summary->episodes[i]));
    for (size_t kind = 0; kind < GAP_KINDS; kind++)
        if (*summary->coverage.gaps[kind].text)
            json_array_append_new(gaps, document_text(summary->coverage.gaps[kind].text));
    json_t *document =
        json_pack("{si ss so so so sb so s{so so} s{so so} so so so}", "format", DOCUMENT_FORMAT,
                  "time", session_info_date(info, summary->end).text, "batch_job",
                  document_batch_job(info->batch_job, &info->details, summary->end), "seconds",
                  seconds_of(summary->end), "command_seconds",
                  cluster->command_end.is_known ? seconds_of(cluster->command_end.ms) : json_null(),
                  "command_failed", cluster->command_failed, "not_seen", gaps, "cores", "allocated",
                  document_value(summary_cores_allocated(summary, cluster)), "used",
                  document_value(summary_cores_used(summary)), "memory", "peak",
                  if_above_zero(memory->peak), "limit", if_above_zero(memory->limit), "gpu_busy",
                  document_figure(UNIT_PERCENT, whole->gpu_busy / whole->gpus), "jobs", jobs,
                  "findings", findings);
    add_request(document, summary, cluster);
    return document;
}
