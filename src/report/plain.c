/* Jobs, ranks and findings as plain lines. */
#include "report/plain.h"

#include <stdlib.h>
#include <string.h>

#include "model/other_load.h"

static struct label figure(float value)
{
    return isnan(value) ? text_label("?") : text_label("%.0f", value);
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
    fprintf(out, "%6s %-*s %7s %-15s %4s %5s %5s %4s  %s\n", "RANK", width, "NODE", "PID",
            "COMMAND", "LAST", "CPU%", "WAIT%", "THR", "MASK");
    for (size_t i = 0; i < placement->rank_count; i++) {
        const struct node *node = &cluster->nodes[placement->ranks[i].node];
        const struct rank *rank = node_rank_of(node, placement->ranks[i].pid);
        const struct process *process = rank->process;
        char *mask = cpus_text(rank->cpus);
        fprintf(out, "%6ld %-*s %7d %-15s %4s %5s %5s %4zu  %s", rank->number, width, node->name,
                process->pid, process->command,
                figure(process->last_cpu < 0 ? NAN : (float)process->last_cpu).text,
                rank->stopped ? "stop" : figure(rank->run).text, figure(rank->wait).text,
                process->thread_count, mask);
        if (rank->cpuset && !hwloc_bitmap_isincluded(node->topo->pus, rank->cpuset))
            fprintf(out, "  (cpuset %s)", cpus_label(rank->cpuset, 60).text);
        fputc('\n', out);
        free(mask);
    }
    fputc('\n', out);
}

void plain_jobs(FILE *out, const struct analysis *analysis, bool with_ranks)
{
    for (size_t j = 0; j < analysis->job_count; j++) {
        char *line = analysis_job_line(analysis, &analysis->placements[j]);
        fprintf(out, "%s\n", line);
        free(line);
        if (with_ranks)
            print_ranks(out, analysis->cluster, &analysis->placements[j]);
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
        const struct finding *finding = &findings->items[f];
        fprintf(out, "%s [%s]: %s\n  fix: %s\n", severity_names[finding->severity], finding->id,
                finding->message, finding->fix);
    }
}
