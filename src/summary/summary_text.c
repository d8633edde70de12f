/* A run's summary in words. */
#include "summary/summary_text.h"

#include "figures/figures.h"
#include "summary/request_text.h"
#include "util/alloc.h"
#include "util/buffer.h"

enum { MAX_JOBS_SHOWN = 8, MAX_ALIKE_SHOWN = 3, MIN_NAMED_IMBALANCE = 10 };

static void print_job(struct buffer *out, const struct job_summary *job, bool says_why_not)
{
    long busiest;
    const struct job_shares shares = summary_job_shares(job, &busiest);
    const struct label text = job_shares_text(&shares);
    buffer_printf(out, "  %s\n", job->line);
    if (*text.text && (!job->is_tasks || shares.counts.samples[CODE_OPENMP] > 0))
        buffer_printf(out, "  CPU time: %s%s\n", text.text,
                      job_shares_imbalance(&shares) >= MIN_NAMED_IMBALANCE
                          ? text_label(", rank %ld works most", busiest).text
                          : "");
    else if (job->not_sampled && says_why_not)
        buffer_printf(out, "  time in MPI is unknown: %s\n", job->not_sampled);
}

static void print_jobs(struct buffer *out, const struct summary *summary)
{
    size_t count = 0;
    for (size_t j = 0; j < summary->job_count; j++)
        if (summary_shows(summary, summary->jobs[j]) && ++count <= MAX_JOBS_SHOWN)
            print_job(out, summary->jobs[j], count == 1);
    if (count > MAX_JOBS_SHOWN)
        buffer_printf(out, "  and %s more\n", text_count(count - MAX_JOBS_SHOWN, "job").text);
}

static void print_use(struct buffer *out, const struct summary *summary,
                      const struct cluster *cluster)
{
    const struct stretch *whole = &summary->whole;
    const struct job_memory *memory = &summary->memory.fullest;
    if (whole->measured > 0 && isnan(summary_cores_used(summary)))
        buffer_printf(out, "  used %.0f%% of the cores that were in sight\n",
                      100 * whole->used / whole->measured);
    else if (whole->measured > 0)
        buffer_printf(out, "  used %.0f%% of the allocated cores (%.1f of %.0f) while %s ran\n",
                      100 * whole->used / whole->measured, summary_cores_used(summary),
                      whole->allocated / whole->intervals,
                      summary->jobs[summary->job_count - 1]->is_tasks ? "it" : "ranks");
    else
        buffer_printf(out, "  nothing of the job ran for a whole interval\n");
    if (whole->gpus > 0)
        buffer_printf(out, "  the GPUs in use were %.0f%% busy\n", whole->gpu_busy / whole->gpus);
    if (memory->peak > 0)
        buffer_printf(
            out, "  memory: %s %s%s%s\n",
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

char *summary_message(const struct episode *episode, const struct cluster *cluster)
{
    struct index_list others = { 0 };
    for (size_t i = 0; i < episode->nodes.count; i++)
        if (!index_list_has(&episode->named, episode->nodes.items[i]))
            index_list_add(&others, episode->nodes.items[i]);
    char *message = others.count
                        ? alloc_printf("%s At other times on %s.", episode->message,
                                       cluster_names(cluster, others.items, others.count).text)
                        : alloc_string(episode->message);
    index_list_clear(&others);
    return message;
}

static void print_episode(struct buffer *out, const struct summary *summary,
                          const struct cluster *cluster, const struct episode *episode,
                          size_t number)
{
    const struct label first = text_duration((double)episode->first / 1000),
                       last = text_duration((double)episode->last / 1000);
    const struct gate_answer answer = next_request_judge_fix(summary, cluster, episode);
    char *message = summary_message(episode, cluster),
         *fix = gate_text(&answer, &episode->advice.promise, episode->advice.text,
                          episode->advice.look);
    buffer_printf(out, "  %s%s [%s] %s: %s\n    fix: %s\n",
                  number ? text_label("(%zu) ", number).text : "",
                  severity_names[episode->severity], episode->check->id,
                  (episode->check->is_event ? text_label("at %s", first.text)
                                            : text_label("from %s to %s", first.text, last.text))
                      .text,
                  message, fix);
    free(message);
    free(fix);
}

static bool is_first_of_its_check(const struct summary *summary, size_t index)
{
    for (size_t i = index; i-- > 0;)
        if (summary->episodes[i]->check == summary->episodes[index]->check)
            return false;
    return true;
}

/* A script may make the same mistake in each of a hundred launches. */
static void print_episodes(struct buffer *out, const struct summary *summary,
                           const struct cluster *cluster, size_t first, bool numbers)
{
    const struct check *check = summary->episodes[first]->check;
    size_t count = 0;
    for (size_t i = first; i < summary->episode_count; i++)
        if (summary->episodes[i]->check == check && ++count <= MAX_ALIKE_SHOWN)
            print_episode(out, summary, cluster, summary->episodes[i], numbers ? i + 1 : 0);
    if (count > MAX_ALIKE_SHOWN)
        buffer_printf(out, "  and [%s] for %s more\n", check->id,
                      text_count(count - MAX_ALIKE_SHOWN, "job").text);
}

char *summary_text(const struct summary *summary, const struct cluster *cluster,
                   bool numbers_findings)
{
    struct buffer out = { 0 };
    if (!cluster->intervals)
        return buffer_take(&out);
    char *heading = session_info_heading(cluster->info, summary->end);
    buffer_printf(&out, "ranktop: watched %s for %s\n  %s\n",
                  text_count(cluster->count, "node").text,
                  text_duration((double)summary->end / 1000).text, heading);
    for (size_t kind = 0; kind < GAP_KINDS; kind++)
        if (*summary->coverage.gaps[kind].text)
            buffer_printf(&out, "  not all was seen: %s\n", summary->coverage.gaps[kind].text);
    print_jobs(&out, summary);
    print_use(&out, summary, cluster);
    for (size_t i = 0; i < summary->episode_count; i++)
        if (is_first_of_its_check(summary, i))
            print_episodes(&out, summary, cluster, i, numbers_findings);
    if (cluster->command_failed)
        buffer_printf(&out, "  the command failed\n");
    const struct next_request request = next_request_of(summary, cluster);
    request_text_print(&out, &request, summary, cluster);
    free(heading);
    return buffer_take(&out);
}
