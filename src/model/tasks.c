/* Finds the tasks on a node. */
#include "model/tasks.h"

#include <ctype.h>

#include "model/batch.h"
#include "model/ranks.h"
#include "util/alloc.h"

/* As in /slurm/job_14/step_0, /torque/14.head and /lsf/cluster/job.14.1. */
static bool is_job_cgroup(const char *cgroup, const char *id)
{
    const struct label number = text_label("%.*s", (int)strspn(id, "0123456789"), id);
    const size_t digits = strlen(number.text);
    for (const char *at = cgroup; digits && (at = strstr(at, number.text)); at += digits) {
        const char *part = memrchr(cgroup, '/', (size_t)(at - cgroup));
        if (!part || isdigit((unsigned char)at[-1]) || isdigit((unsigned char)at[digits]))
            continue;
        if (at == part + 1 || text_starts(part, "/job"))
            return true;
    }
    return false;
}

static bool is_of_job(const struct node *node, const struct rank_rules *rules,
                      const struct process *process)
{
    const struct session_info *info = rules->info;
    const bool has_command = info->command.node && strcmp(info->command.node, node->identity) == 0;
    for (const struct process *at = process; at; at = process_parent(at)) {
        const struct batch_id id = batch_id_of(rules->registry, info->scheduler, at);
        if (has_command && at->pid == info->command.pid)
            return true;
        if (process_is_ranktop(at) &&
            (at == process || batch_is_launcher(rules->registry, process) ||
             ranktop_value(at->facts.variables, "RANKTOP_PROBE")))
            return false;
        if (info->batch_job && *id.text)
            return strcmp(id.text, info->batch_job) == 0;
    }
    return process->is_of_job ||
           (info->batch_job && is_job_cgroup(process->program->cgroup, info->batch_job));
}

/* An MPI program that is run without a launcher may start a helper for itself. */
static bool starts_ranks(const struct registry *registry, const struct process *process)
{
    const struct process *parent = process_parent(process);
    return registry_is_helper(registry, process->facts.name) &&
           !(parent && !batch_is_launcher(registry, parent) && ranks_mpi_library(registry, parent));
}

/* Whether the job has ranks here, or something that will start them. */
static bool is_launched(const struct node *node, const struct rank_rules *rules)
{
    for (size_t i = 0; i < node->process_count; i++) {
        const struct process *process = node->processes[i];
        if (process->is_of_job && (process->rank >= 0 || starts_ranks(rules->registry, process)))
            return true;
    }
    return false;
}

static size_t add_each(struct node *node, const struct rank_rules *rules, struct job_table *jobs,
                       bool must_work)
{
    const size_t before = node->rank_count;
    for (size_t i = 0; i < node->process_count; i++) {
        struct process *process = node->processes[i];
        if (!process->is_of_job || batch_is_launcher(rules->registry, process) ||
            (must_work ? !process->has_worked : process->program->is_shell))
            continue;
        process->rank = (int)node->rank_count;
        *ARRAY_PUSH(node->ranks, node->rank_count) = (struct rank){
            .process = process,
            .job =
                job_acquire_tasks(jobs, rules->info->batch_job ? rules->info->batch_job : "local"),
            .number = process->named_number >= 0 ? process->named_number : 0,
            .size = -1,
            .has_runtime = true,
        };
    }
    return node->rank_count - before;
}

/* Idle processes, such as a pool's parent or `tee`, count only until some process has worked. */
void tasks_add(struct node *node, const struct rank_rules *rules, struct job_table *jobs)
{
    if (rules->process || (!rules->info->batch_job && !rules->info->command.node))
        return;
    bool any = false;
    for (size_t i = 0; i < node->process_count; i++) {
        struct process *process = node->processes[i];
        process->is_of_job = process->thread_count && is_of_job(node, rules, process);
        any = any || process->is_of_job;
    }
    if (!any || is_launched(node, rules))
        return;
    node->has_tasks = true;
    if (!add_each(node, rules, jobs, true))
        add_each(node, rules, jobs, false);
}
