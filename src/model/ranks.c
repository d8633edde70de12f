/* Tells which of a node's processes are ranks.
 *
 * A launcher marks a rank by variables, but those are inherited: by the wrapper script that it
 * starts, by the program, and by that program's children. So, whenever the processes have changed:
 *
 *   1. Each process that some plugin identifies is a *candidate*. If several plugins do, as for
 *      mpirun under srun, the one whose identity begins nearest above it wins (trace, is_nearer).
 *      A process that has lost its variables takes the identity of an ancestor (find_candidate).
 *   2. Candidates with one job and rank number, below one process that the launcher started, are a
 *      group (by_rank). Two such starts with the same number stay apart, as a duplicate.
 *   3. A group that only starts another launcher is dropped (only_launches).
 *   4. One member of each group stands for the rank (is_better). The load of all counts as its. */
#include "model/ranks.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "model/batch.h"
#include "model/tasks.h"
#include "protocol/runtimes.h"
#include "util/alloc.h"
#include "util/hash.h"
#include "util/numbers.h"
#include "util/prefetch.h"

/* A process that carries a rank's identity. Wrappers and children carry it too. */
struct rank_candidate {
    struct process *process;
    const struct ranktop_plugin *plugin;
    struct ranktop_rank id;
    int depth;        /* how many ancestors carry the same */
    int origin;       /* the topmost of them if a launcher started it, else 0 */
    bool interactive; /* the process or one of them is an interactive shell */
    bool has_mpi;
    bool is_helper; /* of any launcher */
};

/* A parent that would close a loop is left out, so that plugins can walk up safely. */
static void link_parents(struct node *node)
{
    for (size_t i = 0; i < node->processes.count; i++)
        node->processes.items[i]->parent = NULL;
    for (size_t i = 0; i < node->processes.count; i++) {
        struct process *child = node->processes.items[i];
        const struct process *parent = node_process(node, child->parent_pid), *above = parent;
        for (int depth = 0; above && above != child && depth < MAX_DEPTH; depth++)
            above = above->parent;
        child->parent = above ? NULL : parent;
    }
}

/* `id` must be zeroed, or be from an earlier call. Most plugins write no text into it, and clearing
 * it for each would take longer than they do. */
static bool identify(const struct ranktop_launcher *launcher, const struct ranktop_process *facts,
                     struct ranktop_rank *id)
{
    if (*id->job || *id->instance)
        *id = (struct ranktop_rank){ 0 };
    id->rank = 0;
    id->size = -1;
    id->variable = NULL;
    id->job_is_guess = false;
    const bool found = launcher->identify(facts, id) && id->rank >= 0 && id->rank <= INT_MAX;
    id->job[sizeof id->job - 1] = id->instance[sizeof id->instance - 1] = '\0';
    return found;
}

/* Follow the identity that a launcher has found up to where it was introduced. */
static struct rank_candidate trace(const struct ranktop_plugin *plugin,
                                   const struct process *process,
                                   const struct ranktop_process *facts,
                                   const struct ranktop_rank *id)
{
    const struct ranktop_launcher *launcher = plugin->launcher;
    struct ranktop_rank above = { 0 };
    struct rank_candidate candidate = { NULL, plugin, *id,
                                        .interactive = process->program->is_interactive };
    const struct process *top = process;
    while ((facts = facts->parent) && identify(launcher, facts, &above) && above.rank == id->rank &&
           strcmp(above.job, id->job) == 0) {
        top = top->parent;
        candidate.depth++;
        if (top->program->is_interactive)
            candidate.interactive = true;
    }
    if (facts && text_matches(facts->name, launcher->helpers))
        candidate.origin = top->pid;
    return candidate;
}

static bool is_nearer(const struct rank_candidate *a, const struct rank_candidate *b)
{
    if (a->depth != b->depth)
        return a->depth < b->depth;
    if (!a->origin != !b->origin)
        return a->origin;
    return a->plugin->launcher->priority > b->plugin->launcher->priority;
}

static bool is_named(const struct rank_rules *rules, const struct process *process)
{
    return process && rules->process &&
           strncmp(process->program->name, rules->process, KERNEL_NAME_LENGTH) == 0;
}

static bool find_own_identity(const struct rank_rules *rules, const struct process *process,
                              struct rank_candidate *best)
{
    bool found = false;
    struct ranktop_rank id = { 0 };
    AUTO_FREE struct ranktop_process *facts = process_facts(process);
    EACH_POINTER (struct ranktop_plugin, plugin, rules->registry->plugins, rules->registry->count) {
        if (!plugin->launcher || !identify(plugin->launcher, facts, &id))
            continue;
        const struct rank_candidate candidate = trace(plugin, process, facts, &id);
        if (!found || is_nearer(&candidate, best))
            *best = candidate;
        found = true;
    }
    const bool has_mpi = found && ranks_mpi_library(rules->registry, process);
    if (found && (has_mpi || !best->interactive)) {
        best->has_mpi = has_mpi;
        return true;
    }
    if (!is_named(rules, process))
        return false;
    const struct process *top = process;
    *best = (struct rank_candidate){ .id.size = -1, .has_mpi = true };
    for (; is_named(rules, top->parent); best->depth++)
        top = top->parent;
    best->id.rank = top->pid; /* numbered when all nodes are known */
    snprintf(best->id.job, sizeof best->id.job, "%s", rules->process);
    return true;
}

static bool find_candidate(const struct rank_rules *rules, struct process *process,
                           struct rank_candidate *found)
{
    if (!process->thread_count)
        return false;
    const struct process *at = process;
    int steps = 0;
    for (; !process_is_ranktop(at) && !find_own_identity(rules, at, found); steps++) {
        if (at->program->is_interactive || !at->parent ||
            registry_is_helper(rules->registry, at->program->name) ||
            registry_is_helper(rules->registry, at->parent->program->name))
            return false;
        at = at->parent;
    }
    if (process_is_ranktop(at))
        return false;
    found->process = process;
    found->depth += steps;
    if (steps)
        found->has_mpi = found->plugin && ranks_mpi_library(rules->registry, process);
    return true;
}

static const char *plugin_name(const struct rank_candidate *candidate)
{
    return candidate->plugin ? candidate->plugin->name : "";
}

static int by_identity(const struct rank_candidate *a, const struct rank_candidate *b)
{
    const int job = strcmp(a->id.job, b->id.job);
    if (job)
        return job;
    if (a->plugin != b->plugin)
        return strcmp(plugin_name(a), plugin_name(b));
    const int instance = strcmp(a->id.instance, b->id.instance);
    if (instance)
        return instance;
    return COMPARE(a->id.rank, b->id.rank);
}

/* Orphans, which have no origin, come last and join the rank before them. */
static int by_rank(const void *left, const void *right)
{
    const struct rank_candidate *a = left, *b = right;
    const int order = by_identity(a, b);
    if (order)
        return order;
    return a->origin != b->origin ? b->origin - a->origin : a->process->pid - b->process->pid;
}

/* The topmost process with an MPI library; failing that, the busiest that is no shell. */
static bool is_better(const struct rank_candidate *a, const struct rank_candidate *b)
{
    const struct program *p = a->process->program, *q = b->process->program;
    const float more = a->process->ran - b->process->ran;
    if (a->has_mpi != b->has_mpi)
        return a->has_mpi;
    if (a->has_mpi)
        return p->forked_without_exec != q->forked_without_exec ? q->forked_without_exec
                                                                : a->depth < b->depth;
    if (p->is_shell != q->is_shell)
        return q->is_shell;
    if (p->forked_without_exec != q->forked_without_exec)
        return q->forked_without_exec;
    return more != 0 ? more > 0 : a->depth > b->depth;
}

/* A script that only starts another launcher, under srun say, is no rank. Nor is a launcher. */
static bool only_launches(const struct rank_candidate *group, size_t count)
{
    bool launches = false;
    for (size_t i = 0; i < count; i++) {
        const bool helper = group[i].plugin && group[i].is_helper;
        if (group[i].has_mpi && !helper)
            return false;
        if (helper || group[i].process->launches)
            launches = true;
    }
    return launches;
}

/* MPI in the program itself shows by its shared memory or its fabric. Earlier probes did not look.
 */
static bool may_have_static_mpi(const struct node *node, const struct process *process)
{
    return !node_can(node, CAN_READ_WAITS) ||
           process->program->mpi_signs >> MPI_SHARES_MEMORY & 1 ||
           (*process->program->libraries && process->program->mpi_signs);
}

static void add_rank(struct node *node, const struct rank_rules *rules, struct job_table *jobs,
                     struct rank_candidate *group, size_t count)
{
    if (only_launches(group, count))
        return;
    struct rank_candidate *best = NULL;
    for (size_t i = 0; i < count; i++) {
        group[i].process->rank = (int)node->ranks.count;
        if (count > 1 && group[i].is_helper)
            continue;
        if (!best || is_better(&group[i], best))
            best = &group[i];
    }
    best = best ? best : group;
    text_clean(best->id.job);
    *ARRAY_PUSH(node->ranks.items, node->ranks.count) = (struct rank){
        .process = best->process,
        .job = job_acquire(jobs, best->plugin, &best->id),
        .number = !best->plugin && best->process->named_number >= 0 ? best->process->named_number
                                                                    : best->id.rank + rules->base,
        .size = best->id.size > 0 && best->id.size <= INT_MAX ? (int)best->id.size : -1,
        .has_mpi = best->plugin ? best->has_mpi
                                : ranks_mpi_library(rules->registry, best->process) != NULL,
        .can_classify_samples = best->has_mpi || !may_have_static_mpi(node, best->process),
        .is_chosen_by_load = !best->has_mpi,
    };
}

static void find_ranks(struct node *node, const struct rank_rules *rules, struct job_table *jobs)
{
    AUTO_FREE struct rank_candidate *candidates =
        alloc_zeroed(node->processes.count, sizeof *candidates);
    size_t count = 0;
    node_clear_ranks(node);
    link_parents(node);
    node->ranks.are_tasks = false;
    for (size_t i = 0; i < node->processes.count; i++) {
        node->processes.items[i]->launches = node->processes.items[i]->is_new = false;
        if (find_candidate(rules, node->processes.items[i], &candidates[count]))
            count++;
    }
    for (size_t i = 0; i < count; i++) {
        const struct process *process = candidates[i].process;
        candidates[i].is_helper = i && process->program == candidates[i - 1].process->program
                                      ? candidates[i - 1].is_helper
                                      : registry_is_helper(rules->registry, process->program->name);
        const struct process *above = candidates[i].plugin ? process : NULL;
        for (int up = 0; above && up <= candidates[i].depth; up++)
            above = above->parent;
        if (above)
            node_process(node, above->pid)->launches = true;
    }
    sort_if_needed(candidates, count, sizeof *candidates, by_rank);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (++end < count && by_identity(&candidates[first], &candidates[end]) == 0 &&
               (!candidates[end].origin || candidates[end].origin == candidates[first].origin))
            continue;
        add_rank(node, rules, jobs, &candidates[first], end - first);
    }
    tasks_add(node, rules, jobs);
    node_list_jobs(node);
    EACH_ITEM (struct node_job, job, node->ranks.jobs, node->ranks.job_count)
        batch_name_job(&node->ranks.items[job->first], rules->registry, rules->info);
    node->ranks.batch = batch_presence_on(node, rules->registry, rules->info);
}

/* MPI libraries keep idle threads with wide masks, so only busy ones count. */
static void find_cpus(const struct node *node, struct rank *rank)
{
    const struct process *process = rank->process;
    if (process->thread_count == 1 && node->machine.topo &&
        hwloc_bitmap_isincluded(process->threads->mask, node->machine.topo->pus)) {
        mask_replace(&rank->cpus, process->threads->mask);
        return;
    }
    LOCAL_BITMAP(cpus);
    for (size_t i = 0; i < process->thread_count; i++)
        if (i == 0 || process->threads[i].was_busy)
            hwloc_bitmap_or(cpus, cpus, process->threads[i].mask);
    if (node->machine.topo)
        hwloc_bitmap_and(cpus, cpus, node->machine.topo->pus);
    mask_replace(&rank->cpus, cpus);
}

/* Of all that placements are made from. The numbers for --process are given later. */
static uint64_t hash_ranks(const struct node *node)
{
    uint64_t hash = hash_add(hash_add(node->ranks.count, node->ranks.batch.has_processes),
                             node->ranks.batch.command_launchers);
    hash = hash_add(hash_add(hash, node->ranks.batch.spare_launchers),
                    node->ranks.batch.other_spare_launchers);
    EACH_RANK (rank, node) {
        const uint64_t parts[] = { (uintptr_t)rank->job,
                                   (uint64_t)rank->process->pid,
                                   (uint64_t)rank->process->start,
                                   rank->process->description_serial,
                                   rank->job->plugin ? (uint64_t)rank->number : 0,
                                   (uint64_t)rank->size,
                                   rank->stopped };
        for (size_t p = 0; p < COUNT_OF(parts); p++)
            hash = hash_add(hash, parts[p]);
        hash = cpus_hash(hash, rank->cpus);
    }
    return hash;
}

/* Returns a hash of the busy threads and their masks, but for a lone main thread. */
static inline uint64_t count_busy_threads(struct rank *rank, const struct process *process)
{
    uint64_t hash = 0;
    for (size_t t = 0; t < process->thread_count; t++) {
        if (!thread_is_busy(&process->threads[t]))
            continue;
        /* Where workers take turns, it is no change which of them is busy. */
        if (rank->busy_threads++ || t || process != rank->process || rank->job->is_tasks)
            hash += cpus_hash(hash_add((uint64_t)rank->process->pid << 1, process == rank->process),
                              process->threads[t].mask);
    }
    return hash;
}

static float run_with_children(const struct process *process)
{
    return process->ended_children > 0 ? add_known(process->run, process->ended_children)
                                       : process->run;
}

/* Set each rank's figures to the sums over its processes. Returns a hash of the busy threads. A
 * rank that stops or goes on is a change. */
static uint64_t add_up_processes(struct node *node, bool *has_changed)
{
    uint64_t hash = 0;
    for (struct rank *rank = node->ranks.items, *end = rank + node->ranks.count; rank < end;
         rank++) {
        const struct process *process = rank->process;
        if (end - rank > 2 * PREFETCH_AHEAD)
            PREFETCH(rank + 2 * PREFETCH_AHEAD);
        rank->run = run_with_children(process);
        rank->wait = process->wait;
        rank->read = process->read;
        rank->written = process->written;
        if (rank->stopped != (process->thread_count && process->threads->stopped)) {
            rank->stopped = !rank->stopped;
            *has_changed = true;
        }
        rank->busy_threads = 0;
        hash += count_busy_threads(rank, process);
    }
    for (size_t i = 0; node->processes.count > node->ranks.count && i < node->processes.count;
         i++) {
        const struct process *process = node->processes.items[i];
        struct rank *rank = process->rank < 0 ? NULL : &node->ranks.items[process->rank];
        if (!rank || rank->process == process)
            continue;
        rank->run = add_known(rank->run, run_with_children(process));
        rank->wait = add_known(rank->wait, process->wait);
        rank->read = add_known(rank->read, process->read);
        rank->written = add_known(rank->written, process->written);
        hash += count_busy_threads(rank, process);
    }
    return hash;
}

/* Without an MPI library, it depends on their load which process stands for a rank. */
static bool is_any_overtaken(const struct node *node)
{
    for (size_t i = 0; node->processes.count > node->ranks.count && i < node->processes.count;
         i++) {
        const struct process *process = node->processes.items[i];
        const struct rank *rank = process->rank < 0 ? NULL : &node->ranks.items[process->rank];
        if (rank && rank->is_chosen_by_load && process->ran > rank->process->ran &&
            !process->program->is_shell &&
            process->program->forked_without_exec == rank->process->program->forked_without_exec)
            return true;
    }
    return false;
}

void ranks_update(struct node *node, const struct rank_rules *rules, struct job_table *jobs)
{
    const bool found = node->processes.has_changed || is_any_overtaken(node);
    if (found)
        find_ranks(node, rules, jobs);
    bool changed = found || node->processes.masks_changed;
    for (size_t i = 0; changed && i < node->ranks.count; i++)
        find_cpus(node, &node->ranks.items[i]);
    const uint64_t thread_hash = add_up_processes(node, &changed);
    node_sum_jobs(node);
    const uint64_t hash = changed ? hash_ranks(node) : node->ranks.rank_hash;
    if (hash != node->ranks.rank_hash || thread_hash != node->ranks.thread_hash)
        node->ranks.version++;
    node->ranks.rank_hash = hash;
    node->ranks.thread_hash = thread_hash;
    node->processes.has_changed = node->processes.masks_changed = false;
}
