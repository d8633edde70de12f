/* Sections: what was watched of a run, and what its jobs used. */
#include <math.h>

#include "sections/section.h"
#include "sections/sentences.h"
#include "util/alloc.h"

enum { MAX_JOBS_SHOWN = 8, MIN_NAMED_IMBALANCE = 10 };

static json_t *heading_data(const struct subject *subject)
{
    const struct summary *summary = subject->runs->summary;
    const struct cluster *cluster = subject->runs->cluster;
    const struct session_info *info = cluster->info;
    return json_pack("{ss so so so}", "time", session_info_date(info, summary->end).text,
                     "batch_job", data_batch_job(info->batch_job, &info->details, summary->end),
                     "seconds", data_seconds(summary->end), "command_seconds",
                     cluster->command_end.is_known ? data_seconds(cluster->command_end.ms)
                                                   : json_null());
}

static void show_heading(struct page *page, const struct subject *subject)
{
    const struct summary *summary = subject->runs->summary;
    const struct cluster *cluster = subject->runs->cluster;
    AUTO_FREE char *heading = session_info_heading(cluster->info, summary->end);
    page_heading(page, "The run");
    page_sentence(page, 2, STYLE_BOLD,
                  alloc_printf("watched %s for %s; %s", text_count(cluster->count, "node").text,
                               text_duration((double)summary->end / 1000).text, heading));
}

static json_t *rank_of(const struct rank_summary *rank)
{
    const struct shares shares = shares_of(&rank->samples);
    struct account account = rank->account;
    if (shares_are_known(&shares))
        account_split_running(&account);
    return json_pack("{sI so so so so so}", "rank", (json_int_t)rank->number, "node",
                     data_text(rank->node), "cpu",
                     data_figure(UNIT_PERCENT, rank->cpu / rank->intervals), "shares",
                     data_shares(&shares), "memory_peak", data_if_above_zero(rank->peak), "account",
                     data_account(&account));
}

static json_t *job_of(const struct job_summary *job)
{
    long busiest;
    const struct job_shares sum = summary_job_shares(job, &busiest);
    const struct shares shares = shares_of(&sum.counts);
    json_t *ranks = json_array();
    for (size_t i = 0; i < job->rank_count; i++)
        json_array_append_new(ranks, rank_of(&job->ranks[i]));
    return json_pack("{so sb so s{ss ss? so so} so so so}", "id", data_text(job->id), "tasks",
                     job->is_tasks, "command", data_text(job->command.text), "placement", "binding",
                     job->binding, "level", job->level, "policies", data_policies(job->policies),
                     "summary", data_text(job->verdict), "shares", data_shares(&shares),
                     "imbalance", data_figure(UNIT_PERCENT, job_shares_imbalance(&sum)), "ranks",
                     ranks);
}

static json_t *use_data(const struct subject *subject)
{
    const struct summary *summary = subject->runs->summary;
    const struct cluster *cluster = subject->runs->cluster;
    const struct job_memory *memory = &summary->memory.fullest;
    json_t *jobs = json_array(), *gaps = json_array(), *values = json_object();
    for (size_t i = 0; i < summary->job_count; i++)
        if (summary_shows(summary, summary->jobs[i]))
            json_array_append_new(jobs, job_of(summary->jobs[i]));
    for (size_t kind = 0; kind < GAP_KINDS; kind++)
        if (*summary->coverage.gaps[kind].text)
            json_array_append_new(gaps, data_text(summary->coverage.gaps[kind].text));
    for (const struct figure *figure = figures; figure->id; figure++)
        if (figure->flags & IN_SUMMARY)
            json_object_set_new(values, figure->id,
                                data_figure(summary_unit(figure), summary_figure(summary, figure)));
    return json_pack("{so s{so so} s{so so} so so so}", "not_seen", gaps, "cores", "allocated",
                     data_real(summary_cores_allocated(summary, cluster)), "used",
                     data_real(summary_cores_used(summary)), "memory", "peak",
                     data_if_above_zero(memory->peak), "limit", data_if_above_zero(memory->limit),
                     "gpu_busy",
                     data_figure(UNIT_PERCENT, summary->whole.gpu_busy / summary->whole.gpus),
                     "figures", values, "jobs", jobs);
}

static void show_job(struct page *page, const struct job_summary *job, bool says_why_not)
{
    long busiest;
    const struct job_shares shares = summary_job_shares(job, &busiest);
    const struct label text = cpu_time_text(&shares, job->has_mpi);
    page_line(page, 2, "%s", job->line);
    if (*text.text)
        page_line(page, 2, "%s%s", text.text,
                  job_shares_imbalance(&shares) >= MIN_NAMED_IMBALANCE
                      ? text_label(", rank %ld works most", busiest).text
                      : "");
    else if (job->not_sampled && says_why_not)
        page_line(page, 2, "time in MPI is unknown: %s", job->not_sampled);
}

static void show_jobs(struct page *page, const struct summary *summary)
{
    size_t count = 0;
    for (size_t j = 0; j < summary->job_count; j++)
        if (summary_shows(summary, summary->jobs[j]) && ++count <= MAX_JOBS_SHOWN)
            show_job(page, summary->jobs[j], count == 1);
    if (count > MAX_JOBS_SHOWN)
        page_line(page, 2, "and %s more", text_count(count - MAX_JOBS_SHOWN, "job").text);
}

static void show_use(struct page *page, const struct summary *summary,
                     const struct cluster *cluster)
{
    const struct stretch *whole = &summary->whole;
    const struct job_memory *memory = &summary->memory.fullest;
    const float spinning = account_sum(&summary->account, ACCOUNT_MPI, ACCOUNT_OPENMP);
    if (whole->measured > 0 && isnan(summary_cores_used(summary)))
        page_line(page, 2, "used %.0f%% of the cores that were in sight",
                  100 * whole->used / whole->measured);
    else if (whole->measured > 0)
        page_line(page, 2, "used %.0f%% of the allocated cores (%.1f of %.0f) while %s ran%s",
                  100 * whole->used / whole->measured, summary_cores_used(summary),
                  whole->allocated / whole->intervals,
                  summary->jobs[summary->job_count - 1]->is_tasks ? "it" : "ranks",
                  100 * spinning >= account_total(&summary->account) && spinning > 0
                      ? text_label(", but only %.0f%% for work",
                                   100 * whole->used / whole->measured *
                                       (1 - spinning / account_running(&summary->account)))
                            .text
                      : "");
    else
        page_line(page, 2, "nothing of the job ran for a whole interval");
    if (whole->gpus > 0)
        page_line(page, 2, "the GPUs in use were %.0f%% busy", whole->gpu_busy / whole->gpus);
    if (memory->peak > 0)
        page_line(page, 2, "memory: %s %s%s%s",
                  summary->memory.is_whole && !*coverage_first_gap(&summary->coverage).text
                      ? "at most"
                      : "the most seen was",
                  job_memory_of_limit_text(memory, memory->peak).text,
                  cluster->count > 1 ? ", on the fullest node" : "",
                  summary_ended_growing(summary)
                      ? text_label(", and still growing by %s when last seen",
                                   figure_text(UNIT_BYTES_PER_SECOND, summary->last_growth).text)
                            .text
                      : "");
}

static void show_figures(struct page *page, const struct summary *summary)
{
    struct buffer line = { 0 };
    for (const struct figure *figure = figures; figure->id; figure++) {
        const double value = figure->flags & IN_SUMMARY ? summary_figure(summary, figure) : NAN;
        if (value > 0)
            buffer_append(&line, ", ", "%s %s", figure->id,
                          figure_text(summary_unit(figure), value).text);
    }
    if (line.len)
        page_sentence(page, 2, ROLE_TEXT, buffer_take(&line));
}

static void show(struct page *page, const struct subject *subject)
{
    const struct summary *summary = subject->runs->summary;
    for (size_t kind = 0; kind < GAP_KINDS; kind++)
        if (*summary->coverage.gaps[kind].text)
            page_line(page, 2, "not all was seen: %s", summary->coverage.gaps[kind].text);
    show_jobs(page, summary);
    show_use(page, summary, subject->runs->cluster);
    show_figures(page, summary);
}

const struct section run_heading_section = { heading_data, show_heading };
const struct section run_use_section = { use_data, show };
