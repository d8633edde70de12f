/* Jobs, ranks and findings as plain lines. */
#include "report/plain.h"

#include <stdlib.h>
#include <string.h>

#include "figures/figures.h"
#include "model/activity.h"
#include "model/other_load.h"
#include "placement/threading.h"
#include "summary/job_memory.h"

/* Bit N: figures[N] has a column. */
static uint64_t shown_figures(const struct cluster *cluster, const struct placement *placement)
{
    uint64_t shown = 0;
    EACH_FIGURE (figure, OF_RANK, IN_REPORT) {
        bool shows = !(figure->flags & HIDES_IF_ZERO);
        for (size_t i = 0; !shows && i < placement->rank_count; i++)
            shows = figure_value(figure,
                                 (struct figure_target){
                                     &cluster->nodes[placement->ranks[i].node],
                                     .rank = placement_rank(cluster, placement->ranks[i]) }) > 0;
        shown |= (uint64_t)shows << (figure - figures);
    }
    return shown;
}

/* The title has the percent sign, so that a script finds plain numbers. */
static void print_figure_titles(FILE *out, uint64_t shown)
{
    EACH_FIGURE (figure, OF_RANK, IN_REPORT)
        if (shown >> (figure - figures) & 1)
            fprintf(
                out, " %*s", figure->cols,
                text_label("%s%s", figure->title, figure->unit == UNIT_PERCENT ? "%" : "").text);
}

static void print_figures(FILE *out, uint64_t shown, struct figure_target target)
{
    EACH_FIGURE (figure, OF_RANK, IN_REPORT) {
        const enum figure_unit unit = figure->unit == UNIT_PERCENT ? UNIT_NUMBER : figure->unit;
        if (shown >> (figure - figures) & 1)
            fprintf(out, " %*s", figure->cols,
                    figure_shows_stop(figure, target)
                        ? "stop"
                        : figure_text(unit, figure_value(figure, target)).text);
    }
}

static int widest_name(const struct cluster *cluster, const struct placement *placement)
{
    size_t widest = strlen("NODE");
    for (size_t p = 0; p < placement->share_count; p++) {
        const size_t width = strlen(cluster->nodes[placement->shares[p].node].name);
        widest = width > widest ? width : widest;
    }
    return (int)widest;
}

/* A line for each run of threads of one process with one mask. It starts with no number, so that a
 * script that reads the ranks' lines can tell them apart. */
static void print_threads(FILE *out, const struct demand *first, const struct demand *end)
{
    for (const struct demand *at = first, *next; at < end; at = next) {
        float run = 0, wait = 0;
        LOCAL_BITMAP(seen);
        for (next = at; next < end && next->process == at->process &&
                        hwloc_bitmap_isequal(next->cpus, at->cpus);
             next++) {
            run += next->thread->run;
            wait += next->thread->wait;
            if (next->thread->cpu >= 0)
                hwloc_bitmap_set(seen, (unsigned)next->thread->cpu);
        }
        struct label who = text_label("thread %d", at->thread->tid);
        if (next - at > 1)
            who = text_label("%td threads", next - at);
        if (at->process != at->rank->process)
            who = text_label("%s%sprocess %d", next - at > 1 ? who.text : "",
                             next - at > 1 ? " of " : "", at->process->pid);
        fprintf(out, "         + %s: mask %s, seen on %s, CPU %s, queued %s\n", who.text,
                cpus_label(at->cpus, 40).text, cpus_label(seen, 30).text,
                figure_text(UNIT_PERCENT, run).text, figure_text(UNIT_PERCENT, wait).text);
    }
}

static void print_settings(FILE *out, const struct rank *rank, char **before)
{
    char *settings = threading_settings_text(rank);
    if (*before ? strcmp(settings, *before) != 0 : *settings)
        fprintf(out, "         + from this %s on: %s\n", job_noun(rank->job),
                *settings ? settings : "no settings");
    free(*before);
    *before = settings;
}

/* `demands` are by node. */
static void print_ranks(FILE *out, const struct cluster *cluster, const struct demands *demands,
                        const struct placement *placement)
{
    char *settings = NULL;
    const int width = widest_name(cluster, placement);
    const uint64_t shown = shown_figures(cluster, placement);
    fprintf(out, "%6s %-*s %7s %-15s", placement->job->is_tasks ? "PROC" : "RANK", width, "NODE",
            "PID", "COMMAND");
    print_figure_titles(out, shown);
    fputs("  MASK\n", out);
    for (size_t i = 0; i < placement->rank_count; i++) {
        const struct node *node = &cluster->nodes[placement->ranks[i].node];
        const struct rank *rank = placement_rank(cluster, placement->ranks[i]);
        char *mask = cpus_text(rank->cpus);
        fprintf(out, "%6ld %-*s %7d %-15s", rank->number, width, node->name, rank->process->pid,
                rank->process->program->command);
        print_figures(out, shown, (struct figure_target){ node, .rank = rank });
        fprintf(out, "  %s", mask);
        if (rank_cpuset(rank) &&
            !hwloc_bitmap_isincluded(node->machine.topo->pus, rank_cpuset(rank)))
            fprintf(out, "  (cpuset %s)", cpus_label(rank_cpuset(rank), 60).text);
        const enum rank_state state = activity_state(rank);
        if (state == RANK_SLEEPING || state == RANK_BLOCKED)
            fprintf(out, "  (%s)", rank_state_names[state]);
        fputc('\n', out);
        free(mask);
        print_settings(out, rank, &settings);
        const struct demands *own = &demands[placement->ranks[i].node];
        const size_t *first = &own->first[rank - node->ranks.items];
        if (rank->busy_threads > 1)
            print_threads(out, &own->items[first[0]], &own->items[first[1]]);
    }
    free(settings);
    fputc('\n', out);
}

/* `said` is the last reason that was printed. */
static void print_shares(FILE *out, const struct cluster *cluster,
                         const struct placement *placement, const char **said)
{
    const struct job_shares job = placement_job_shares(placement, cluster);
    const struct label text = job_shares_text(&job);
    const char *reason = placement_not_sampled(placement, cluster);
    if (*text.text && (!placement->job->is_tasks || job.counts.samples[CODE_OPENMP] > 0))
        fprintf(out, "  CPU time: %s%s\n", text.text,
                job.counts.samples[CODE_OWN] > 0 ? "" : "; 'ranktop where' shows whether it hangs");
    if (reason && reason != *said)
        fprintf(out, "  time in MPI is unknown%s: %s\n", *text.text ? " for some ranks" : "",
                reason);
    *said = reason ? reason : *said;
}

void plain_heading(FILE *out, const struct cluster *cluster)
{
    char *heading = session_info_heading(cluster->info, cluster->now);
    fprintf(out, "%s\n", heading);
    free(heading);
}

void plain_jobs(FILE *out, const struct analysis *analysis, bool with_ranks)
{
    const char *said = NULL;
    struct demands *demands = with_ranks ? demands_on_each(analysis->cluster) : NULL;
    for (size_t j = 0; j < analysis->placements.job_count; j++) {
        char *line = placement_line(&analysis->placements.jobs[j]);
        fprintf(out, "%s\n", line);
        free(line);
        print_shares(out, analysis->cluster, &analysis->placements.jobs[j], &said);
        const struct job_memory memory =
            job_memory_of(&analysis->placements.jobs[j], analysis->cluster);
        if (with_ranks && !isnan(memory.used))
            fprintf(out, "  memory: %s\n", job_memory_text(&memory).text);
        if (with_ranks)
            print_ranks(out, analysis->cluster, demands, &analysis->placements.jobs[j]);
    }
    if (with_ranks)
        demands_destroy_each(demands, analysis->cluster);
}

void plain_others(FILE *out, const struct cluster *cluster)
{
    for (const struct node *node = cluster->nodes; node < cluster->nodes + cluster->count; node++) {
        for (size_t i = 0;
             node->link.state == NODE_UP && !node->same_as && i < node->processes.count; i++) {
            char *words = process_is_other_work(node->processes.items[i])
                              ? other_work_describe_fully(cluster, node, node->processes.items[i])
                              : NULL;
            if (words)
                fprintf(out, "other work on %s: %s\n", node->name, words);
            free(words);
        }
    }
}

void plain_finding(FILE *out, const struct finding *finding)
{
    fprintf(out, "%s [%s]: %s\n  fix: %s\n", severity_names[finding->severity], finding->id,
            finding->message, finding->fix);
}

void plain_findings(FILE *out, const struct findings *findings)
{
    for (size_t f = 0; f < findings->count; f++)
        plain_finding(out, findings->items[f]);
}
