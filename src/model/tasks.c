/* Finds the tasks on a node. */
#include "model/tasks.h"

#include "model/batch.h"
#include "model/command.h"
#include "util/alloc.h"

/* Whether the process runs beside the command of `run`, on its node. Only a launcher of the command
 * can start one that is neither below it nor marked, and that is not below the job script. */
static bool is_beside_command(const struct node *node, const struct rank_rules *rules,
                              bool is_launching, const struct process *process)
{
    const struct session_info *info = rules->info;
    const struct process *script = NULL;
    if (!command_is_on(info, node) || command_owns(info, node, process))
        return false;
    for (const struct process *at = node_process(node, info->command.wrapper);
         at && *batch_id_of(rules->registry, info->scheduler, at).text; at = at->parent)
        script = at;
    return (info->command.wrapper && !is_launching) ||
           (script && process_is_below(process, script));
}

static bool is_of_job(const struct node *node, const struct rank_rules *rules,
                      const struct process *process)
{
    const struct session_info *info = rules->info;
    const bool has_command = command_is_on(info, node);
    for (const struct process *at = process; at; at = at->parent) {
        const struct batch_id id = batch_id_of(rules->registry, info->scheduler, at);
        if (has_command && at->pid == info->command.pid)
            return true;
        if (process_is_ranktop(at) &&
            (at == process || batch_is_launcher(rules->registry, process) ||
             process_variable(at, "RANKTOP_PROBE")))
            return false;
        if (info->batch_job && *id.text)
            return strcmp(id.text, info->batch_job) == 0;
        if (command_has_marked(info, at))
            return true;
    }
    return process->is_of_job ||
           (info->batch_job && batch_owns_cgroup(process->program->cgroup, info));
}

/* An MPI program that is run without a launcher may start a helper for itself. */
static bool starts_ranks(const struct registry *registry, const struct process *process)
{
    const struct process *parent = process->parent;
    return registry_is_helper(registry, process->program->name) &&
           !(parent && !batch_is_launcher(registry, parent) && ranks_mpi_library(registry, parent));
}

/* Whether the job has ranks here, or something that will start them. */
static bool is_launched(const struct node *node, const struct rank_rules *rules)
{
    EACH_PROCESS (process, node)
        if (process->is_of_job && (process->rank >= 0 || starts_ranks(rules->registry, process)) &&
            (!command_is_on(rules->info, node) || command_owns(rules->info, node, process)))
            return true;
    return false;
}

static size_t add_each(struct node *node, const struct rank_rules *rules, struct job_table *jobs,
                       bool must_work)
{
    const size_t before = node->ranks.count;
    for (size_t i = 0; i < node->processes.count; i++) {
        struct process *process = node->processes.items[i];
        if (!process->is_of_job || process->rank >= 0 ||
            batch_is_launcher(rules->registry, process) ||
            (must_work ? !process->has_worked : process->program->is_shell))
            continue;
        process->rank = (int)node->ranks.count;
        *ARRAY_PUSH(node->ranks.items, node->ranks.count) = (struct rank){
            .process = process,
            .job =
                job_acquire_tasks(jobs, rules->info->batch_job ? rules->info->batch_job : "local"),
            .number = process->named_number >= 0 ? process->named_number : 0,
            .size = -1,
            .can_classify_samples = true,
        };
    }
    return node->ranks.count - before;
}

/* Idle processes, such as a pool's parent or `tee`, count only until some process has worked. */
void tasks_add(struct node *node, const struct rank_rules *rules, struct job_table *jobs)
{
    if (rules->process || (!rules->info->batch_job && !rules->info->command.node))
        return;
    const bool is_launching = batch_command_launchers(node, rules->registry, rules->info);
    bool any = false;
    for (size_t i = 0; i < node->processes.count; i++) {
        struct process *process = node->processes.items[i];
        process->is_of_job = process->thread_count &&
                             !is_beside_command(node, rules, is_launching, process) &&
                             is_of_job(node, rules, process);
        any = any || process->is_of_job;
    }
    if (!any || is_launched(node, rules))
        return;
    node->ranks.are_tasks = true;
    if (!add_each(node, rules, jobs, true))
        add_each(node, rules, jobs, false);
}
