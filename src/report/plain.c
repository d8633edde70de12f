/* Jobs, ranks and findings as plain lines. */
#include "report/plain.h"

#include <stdlib.h>
#include <string.h>

#include "model/other_load.h"

/* The title has the percent sign, so that a script finds plain numbers. */
static void print_figure_titles(FILE *out)
{
    EACH_FIGURE (figure, OF_RANK, IN_REPORT)
        fprintf(out, " %*s", figure->cols,
                text_label("%s%s", figure->title, figure->unit == UNIT_PERCENT ? "%" : "").text);
}

static void print_figures(FILE *out, struct figure_target target)
{
    EACH_FIGURE (figure, OF_RANK, IN_REPORT) {
        const enum figure_unit unit = figure->unit == UNIT_PERCENT ? UNIT_NUMBER : figure->unit;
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

static void print_ranks(FILE *out, const struct cluster *cluster, const struct placement *placement)
{
    const int width = widest_name(cluster, placement);
    fprintf(out, "%6s %-*s %7s %-15s", "RANK", width, "NODE", "PID", "COMMAND");
    print_figure_titles(out);
    fputs("  MASK\n", out);
    for (size_t i = 0; i < placement->rank_count; i++) {
        const struct node *node = &cluster->nodes[placement->ranks[i].node];
        const struct rank *rank = placement_rank(cluster, placement->ranks[i]);
        char *mask = cpus_text(rank->cpus);
        fprintf(out, "%6ld %-*s %7d %-15s", rank->number, width, node->name, rank->process->pid,
                rank->process->command);
        print_figures(out, (struct figure_target){ node, .rank = rank });
        fprintf(out, "  %s", mask);
        if (rank->cpuset && !hwloc_bitmap_isincluded(node->topo->pus, rank->cpuset))
            fprintf(out, "  (cpuset %s)", cpus_label(rank->cpuset, 60).text);
        fputc('\n', out);
        free(mask);
    }
    fputc('\n', out);
}

void plain_jobs(FILE *out, const struct analysis *analysis, bool with_ranks)
{
    for (size_t j = 0; j < analysis->placements.job_count; j++) {
        char *line = placement_line(&analysis->placements.jobs[j]);
        fprintf(out, "%s\n", line);
        free(line);
        if (with_ranks)
            print_ranks(out, analysis->cluster, &analysis->placements.jobs[j]);
    }
}

void plain_others(FILE *out, const struct cluster *cluster)
{
    for (const struct node *node = cluster->nodes; node < cluster->nodes + cluster->count; node++) {
        for (size_t i = 0; node->state == NODE_UP && !node->same_as && i < node->process_count;
             i++) {
            char *words = process_is_other_work(node->processes[i])
                              ? other_work_describe_fully(cluster, node->processes[i])
                              : NULL;
            if (words)
                fprintf(out, "other work on %s: %s\n", node->name, words);
            free(words);
        }
    }
}

void plain_findings(FILE *out, const struct findings *findings)
{
    for (size_t f = 0; f < findings->count; f++) {
        const struct finding *finding = findings->items[f];
        fprintf(out, "%s [%s]: %s\n  fix: %s\n", severity_names[finding->severity], finding->id,
                finding->message, finding->fix);
    }
}
