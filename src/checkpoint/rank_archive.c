/* Jobs, processes and ranks in a checkpoint. They point to each other, so what is loaded is checked
 * for all that the rest of ranktop takes for granted. */
#include "checkpoint/rank_archive.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "checkpoint/fields.h"
#include "checkpoint/process_archive.h"

static void plugin_archive(struct archive *archive, const struct registry *registry,
                           struct job *job)
{
    const char *name = archive_borrowed_text(archive, job->plugin ? job->plugin->name : NULL);
    for (size_t i = 0; name && !job->plugin && i < registry->count; i++)
        if (registry->plugins[i]->launcher && strcmp(registry->plugins[i]->name, name) == 0)
            job->plugin = registry->plugins[i];
    archive_require(archive, job->plugin || !name);
}

static const char *find_name(const char *const *names, const char *name)
{
    while (names && *names && strcmp(*names, name) != 0)
        names++;
    return names ? *names : NULL;
}

/* The plugin's own copy of the name, which lasts. */
static void variable_archive(struct archive *archive, struct job *job)
{
    const char *name = archive_borrowed_text(archive, job->variable);
    if (job->variable || !name || !job->plugin)
        return;
    job->variable = find_name(job->plugin->launcher->rank_variables, name);
    if (!job->variable)
        job->variable = find_name(job->plugin->launcher->variables, name);
}

void jobs_archive(struct archive *archive, const struct registry *registry, struct job_table *table)
{
    ARCHIVE_EACH (archive, i, table->jobs, table->count, INT_MAX) {
        if (!ARCHIVE_OPTIONAL(archive, table->jobs[i]))
            continue;
        struct job *job = table->jobs[i];
        job->index = i;
        plugin_archive(archive, registry, job);
        variable_archive(archive, job);
        job_fields_archive(archive, job);
        if (archive->is_loading && !job->has_ended && !job_register(table, job))
            job->has_ended = archive->has_failed = true;
    }
}

/* One of the node's processes, or NULL. */
static struct process *process_reference_archive(struct archive *archive, const struct node *node,
                                                 const struct process *process)
{
    const int64_t position = archive_number(
        archive, process ? (int64_t)process_list_position(&node->processes, process) : -1, -1,
        (int64_t)node->processes.count - 1);
    return position < 0 ? NULL : node->processes.items[position];
}

static void parent_archive(struct archive *archive, const struct node *node, struct process *child)
{
    const struct process *parent = process_reference_archive(archive, node, child->parent);
    const struct process *above = parent;
    for (int depth = 0; above && above != child && depth < MAX_PROCESSES; depth++)
        above = above->parent;
    if (archive_require(archive, !parent || (!above && !parent->is_new)))
        child->parent = parent;
}

static void rank_archive(struct archive *archive, const struct node *node, struct rank *rank)
{
    const device_set all = device_set_below(node->machine.devices.count);
    rank->process = process_reference_archive(archive, node, rank->process);
    archive_require(archive, rank->process && rank->process->rank == rank - node->ranks.items &&
                                 !rank->process->is_new);
    rank_fields_archive(archive, rank);
    archive_require(archive, rank->cpus &&
                                 (!node->machine.topo ||
                                  hwloc_bitmap_isincluded(rank->cpus, node->machine.topo->pus)) &&
                                 !((rank->uses | rank->may_use) & ~all));
}

/* A job's ranks are together, and only a node that has changed since has fewer threads than were
 * busy. */
static bool is_consistent(const struct node *node, const struct job_table *jobs)
{
    int64_t busy = 0, threads = 0;
    bool *is_here = alloc_zeroed(jobs->count, sizeof *is_here), holds = true;
    for (size_t j = 0; j < node->ranks.job_count; j++) {
        holds = holds && !is_here[node->ranks.jobs[j].job->index];
        is_here[node->ranks.jobs[j].job->index] = true;
    }
    free(is_here);
    EACH_RANK (rank, node) {
        busy += rank->busy_threads;
        holds = holds && (rank->process->thread_count || node->processes.has_changed);
    }
    for (size_t i = 0; i < node->processes.count; i++) {
        const struct process *process = node->processes.items[i];
        threads += process->thread_count;
        holds = holds && process->rank < (int)node->ranks.count &&
                (!i || process->pid >= node->processes.items[i - 1]->pid) &&
                (!process->gone || node->processes.has_changed);
    }
    return holds && busy <= threads + (node->processes.masks_changed ? MAX_PUS : 0);
}

void ranks_archive(struct archive *archive, struct cluster *cluster, struct node *node)
{
    ARCHIVE_EACH (archive, i, node->processes.items, node->processes.count, MAX_PROCESSES) {
        if (archive->is_loading)
            node->processes.items[i] = process_create(0);
        process_archive(archive, node->processes.items[i]);
    }
    for (size_t i = 0; i < node->processes.count && !archive->has_failed; i++)
        parent_archive(archive, node, node->processes.items[i]);
    ARCHIVE_EACH (archive, i, node->ranks.items, node->ranks.count,
                  (int64_t)node->processes.count) {
        archive_job(archive, &node->ranks.items[i].job);
        if (archive_require(archive, node->ranks.items[i].job != NULL))
            rank_archive(archive, node, &node->ranks.items[i]);
        else if (!node->ranks.items[i].job)
            node->ranks.count--;
    }
    if (archive->is_loading && !archive->has_failed) {
        node_list_jobs(node);
        node_sum_jobs(node);
        archive_require(archive, is_consistent(node, &cluster->jobs));
    }
}
