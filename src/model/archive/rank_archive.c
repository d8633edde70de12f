/* Jobs, processes and ranks in a checkpoint. They point to each other, so what is loaded is checked
 * for all that the rest of ranktop takes for granted. */
#include "model/archive/rank_archive.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "model/archive/process_archive.h"
#include "util/alloc.h"
#include "util/json_load.h"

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
        if (!archive_number(archive, table->jobs[i] != NULL, 0, 1))
            continue;
        if (!table->jobs[i])
            table->jobs[i] = alloc_zeroed(1, sizeof(struct job));
        struct job *job = table->jobs[i];
        job->index = i;
        plugin_archive(archive, registry, job);
        archive_known_text(archive, &job->id);
        archive_lines(archive, &job->identity);
        variable_archive(archive, job);
        ARCHIVE_FLAG(archive, job->is_tasks);
        ARCHIVE_FLAG(archive, job->is_guess);
        ARCHIVE_FLAG(archive, job->was_whole);
        ARCHIVE_FLAG(archive, job->has_ended);
        if (archive->is_loading && !job->has_ended && !job_register(table, job))
            job->has_ended = archive->has_failed = true;
    }
}

void job_reference_archive(struct archive *archive, const struct job_table *table, struct job **job)
{
    const int64_t index =
        archive_number(archive, *job ? (int64_t)(*job)->index : -1, -1, (int64_t)table->count - 1);
    if (archive->is_loading && index >= 0 &&
        archive_require(archive, table->jobs[index] && !table->jobs[index]->has_ended)) {
        *job = table->jobs[index];
        (*job)->references++;
    }
}

/* One of the node's processes, or NULL. */
static struct process *process_reference_archive(struct archive *archive, const struct node *node,
                                                 const struct process *process)
{
    const int64_t position =
        archive_number(archive, process ? (int64_t)node_position_of(node, process) : -1, -1,
                       (int64_t)node->process_count - 1);
    return position < 0 ? NULL : node->processes[position];
}

static void parent_archive(struct archive *archive, const struct node *node, struct process *child)
{
    const struct process *parent = process_reference_archive(archive, node, process_parent(child));
    const struct process *above = parent;
    for (int depth = 0; above && above != child && depth < MAX_PROCESSES; depth++)
        above = process_parent(above);
    if (archive_require(archive, !parent || (!above && !parent->is_new)))
        child->facts.parent = parent ? &parent->facts : NULL;
}

static void rank_archive(struct archive *archive, const struct node *node, struct rank *rank)
{
    const device_set all = device_set_below(node->devices.count);
    rank->process = process_reference_archive(archive, node, rank->process);
    archive_require(archive, rank->process && rank->process->rank == rank - node->ranks &&
                                 !rank->process->is_new);
    ARCHIVE_NUMBER(archive, rank->number, 0, UINT32_MAX);
    ARCHIVE_NUMBER(archive, rank->size, -1, INT_MAX);
    mask_archive(archive, &rank->cpus);
    ARCHIVE_NUMBER(archive, rank->uses, INT64_MIN, INT64_MAX);
    ARCHIVE_NUMBER(archive, rank->may_use, INT64_MIN, INT64_MAX);
    archive_require(archive,
                    rank->cpus &&
                        (!node->topo || hwloc_bitmap_isincluded(rank->cpus, node->topo->pus)) &&
                        !((rank->uses | rank->may_use) & ~all));
    ARCHIVE_REAL(archive, rank->run, 0, MOST_PERCENT);
    ARCHIVE_REAL(archive, rank->wait, 0, MOST_PERCENT);
    ARCHIVE_REAL(archive, rank->read, 0, MOST_REAL);
    ARCHIVE_REAL(archive, rank->written, 0, MOST_REAL);
    ARCHIVE_NUMBER(archive, rank->busy_threads, 0, MAX_JSON_VALUES);
    ARCHIVE_FLAG(archive, rank->stopped);
    ARCHIVE_FLAG(archive, rank->has_runtime);
}

/* A job's ranks are together, and only a node that has changed since has fewer threads than were
 * busy. */
static bool is_consistent(const struct node *node, const struct job_table *jobs)
{
    int64_t busy = 0, threads = 0;
    bool *is_here = alloc_zeroed(jobs->count, sizeof *is_here), holds = true;
    for (size_t j = 0; j < node->job_count; j++) {
        holds = holds && !is_here[node->jobs[j].job->index];
        is_here[node->jobs[j].job->index] = true;
    }
    free(is_here);
    for (size_t i = 0; i < node->rank_count; i++) {
        busy += node->ranks[i].busy_threads;
        holds = holds && (node->ranks[i].process->thread_count || node->processes_changed);
    }
    for (size_t i = 0; i < node->process_count; i++) {
        const struct process *process = node->processes[i];
        threads += process->thread_count;
        holds = holds && process->rank < (int)node->rank_count &&
                (!i || process->pid >= node->processes[i - 1]->pid) &&
                (!process->gone || node->processes_changed);
    }
    return holds && busy <= threads + (node->masks_changed ? MAX_PUS : 0);
}

void ranks_archive(struct archive *archive, struct cluster *cluster, struct node *node)
{
    ARCHIVE_EACH (archive, i, node->processes, node->process_count, MAX_PROCESSES) {
        if (archive->is_loading)
            node->processes[i] = process_create(0);
        process_archive(archive, node->processes[i]);
    }
    for (size_t i = 0; i < node->process_count && !archive->has_failed; i++)
        parent_archive(archive, node, node->processes[i]);
    ARCHIVE_EACH (archive, i, node->ranks, node->rank_count, (int64_t)node->process_count) {
        job_reference_archive(archive, &cluster->jobs, &node->ranks[i].job);
        if (archive_require(archive, node->ranks[i].job != NULL))
            rank_archive(archive, node, &node->ranks[i]);
        else if (!node->ranks[i].job)
            node->rank_count--;
    }
    ARCHIVE_FLAG(archive, node->batch.has_processes);
    ARCHIVE_NUMBER(archive, node->batch.command_launchers, 0, MAX_PROCESSES);
    ARCHIVE_NUMBER(archive, node->batch.spare_launchers, 0, MAX_PROCESSES);
    ARCHIVE_NUMBER(archive, node->batch.other_spare_launchers, 0, MAX_PROCESSES);
    ARCHIVE_FLAG(archive, node->processes_changed);
    ARCHIVE_FLAG(archive, node->masks_changed);
    ARCHIVE_FLAG(archive, node->has_tasks);
    ARCHIVE_NUMBER(archive, node->thread_hash, INT64_MIN, INT64_MAX);
    if (archive->is_loading && !archive->has_failed) {
        node_list_jobs(node);
        archive_require(archive, is_consistent(node, &cluster->jobs));
    }
}
