/* Sections: how each job is placed and spends its time, with or without its ranks. */
#include <string.h>

#include "findings/node_groups.h"
#include "model/activity.h"
#include "placement/threading.h"
#include "sections/rank_table.h"
#include "sections/section.h"
#include "sections/sentences.h"
#include "summary/job_memory.h"

static json_t *devices_used_by(const struct node *node, const struct rank *rank,
                               enum device_kind kind)
{
    json_t *list = json_array();
    for (size_t i = 0; i < node->machine.devices.count; i++)
        if (node->machine.devices.items[i].kind == kind && (rank->uses | rank->may_use) >> i & 1)
            json_array_append_new(list,
                                  json_pack("{so ss}", "address",
                                            data_text(node->machine.devices.items[i].address),
                                            "evidence", rank->uses >> i & 1 ? "uses" : "may-use"));
    return list;
}

static json_t *percent(float value, bool is_plan)
{
    return data_real(is_plan ? NAN : value);
}

static json_t *busy_threads_of(const struct demands *demands, size_t rank, bool is_plan)
{
    json_t *list = json_array();
    for (size_t i = demands->first[rank]; i < demands->first[rank + 1]; i++) {
        const struct demand *demand = &demands->items[i];
        const struct thread *thread = demand->thread;
        if (demand->rank->busy_threads)
            json_array_append_new(list, json_pack("{so so so so so so so}", "pid",
                                                  data_count(is_plan ? -1 : demand->process->pid),
                                                  "tid", data_count(is_plan ? -1 : thread->tid),
                                                  "name", data_text(is_plan ? NULL : thread->name),
                                                  "cpus", data_cpus(demand->cpus), "last_cpu",
                                                  data_count(is_plan ? -1 : thread->cpu), "cpu",
                                                  percent(thread->run, is_plan), "wait",
                                                  percent(thread->wait, is_plan)));
    }
    return list;
}

static json_t *settings_of(const struct rank *rank)
{
    json_t *object = json_object();
    AUTO_FREE struct ranktop_process *facts = process_facts(rank->process);
    for (const char *const *setting = facts->variables; *setting; setting++) {
        const size_t name = strcspn(*setting, "=");
        if ((*setting)[name] && threading_is_setting(rank, *setting))
            json_object_set_new(object, text_label("%.*s", (int)name, *setting).text,
                                data_text(*setting + name + 1));
    }
    return object;
}

static json_t *numa_memory_of(const struct process_details *details)
{
    if (!details->has_memory)
        return json_null();
    json_t *object = json_object();
    for (size_t i = 0; i < details->memory_count; i++)
        json_object_set_new(object, text_label("%u", details->memory[i].node).text,
                            json_integer((json_int_t)details->memory[i].bytes));
    return object;
}

static json_t *rank_of(const struct node *node, const struct demands *demands,
                       const struct rank *rank, bool is_plan)
{
    const struct process *process = rank->process;
    json_t *object = json_pack(
        "{sI so so so so so sb so so}", "rank", (json_int_t)rank->number, "node",
        data_text(node->name), "pid", data_count(is_plan ? -1 : process->pid), "command",
        data_text(is_plan ? NULL : process->program->command), "cpus", data_cpus(rank->cpus),
        "cpuset", data_cpus(rank_cpuset(rank)), "stopped", rank->stopped, "numa_memory",
        numa_memory_of(process_details(process)), "variable", data_text(rank->job->variable));
    json_object_set_new(object, "busy_threads",
                        busy_threads_of(demands, (size_t)(rank - node->ranks.items), is_plan));
    json_object_set_new(object, "settings", settings_of(rank));
    json_object_set_new(object, "gpus", devices_used_by(node, rank, DEVICE_GPU));
    json_object_set_new(object, "nics", devices_used_by(node, rank, DEVICE_NIC));
    const struct shares shares = activity_shares(rank);
    json_object_set_new(object, "state",
                        data_text(is_plan ? NULL : rank_state_names[activity_state(rank)]));
    json_object_set_new(object, "samples",
                        data_figure(UNIT_NUMBER, activity_is_sampled(rank) ? shares.samples : NAN));
    json_object_set_new(object, "shares", data_shares(&shares));
    const struct account account = activity_account(rank);
    json_object_set_new(object, "account", data_account(&account));
    return data_add_figures(object, OF_RANK, (struct figure_target){ node, .rank = rank }, is_plan);
}

static json_t *memory_of(struct job_memory memory)
{
    return json_pack("{so so so so}", "used", data_figure(UNIT_BYTES, memory.used), "peak",
                     data_figure(UNIT_BYTES, memory.peak), "growth",
                     data_figure(UNIT_BYTES_PER_SECOND, memory.growth), "limit",
                     data_figure(UNIT_BYTES, memory.limit));
}

/* `demands` are by node. */
static json_t *job_of(const struct analysis *analysis, const struct demands *demands, size_t index,
                      bool is_plan)
{
    const struct cluster *cluster = analysis->cluster;
    const struct placement *placement = &analysis->placements.jobs[index];
    json_t *policies = data_policies(placement->policies), *ranks = json_array();
    for (size_t i = 0; i < placement->rank_count; i++) {
        const struct node *node = &cluster->nodes[placement->ranks[i].node];
        json_array_append_new(ranks,
                              rank_of(node, &demands[placement->ranks[i].node],
                                      placement_rank(cluster, placement->ranks[i]), is_plan));
    }
    const struct job_shares job = placement_job_shares(placement, cluster);
    const struct shares shares = shares_of(&job.counts);
    return json_pack("{so so so so so s{ss ss? so ss so so} sb so so so so so}", "id",
                     data_text(placement->job->id), "launcher",
                     data_text(job_launcher_name(placement->job)), "size",
                     data_count(is_plan ? (int64_t)placement->rank_count : placement->size),
                     "batch_job", data_text(placement->batch_job), "other_batch_job",
                     placement->may_be_other ? json_null() : json_boolean(placement->is_other),
                     "placement", "binding", binding_name(placement->width.binding), "level",
                     placement->level == LEVEL_NONE ? NULL : level_names[placement->level].id,
                     "policies", policies, "distribution", placement->distribution.text,
                     "differing", data_nodes(cluster, &placement->differing), "summary",
                     data_text(placement->verdict), "tasks", placement->job->is_tasks, "memory",
                     memory_of(job_memory_of(placement, cluster)), "shares", data_shares(&shares),
                     "account", data_account(&analysis->accounts.jobs[index].recent), "imbalance",
                     data_figure(UNIT_PERCENT, job_shares_imbalance(&job)), "ranks", ranks);
}

static json_t *data(const struct subject *subject)
{
    const struct analysis *analysis = subject->analysis;
    struct demands *demands = demands_on_each(analysis->cluster);
    json_t *jobs = json_array();
    for (size_t j = 0; j < analysis->placements.job_count; j++)
        json_array_append_new(jobs, job_of(analysis, demands, j, subject->plan));
    demands_destroy_each(demands, analysis->cluster);
    return json_pack("{so}", "jobs", jobs);
}

/* `said` is the last reason that was given why shares are unknown. */
static void show_job(struct page *page, const struct cluster *cluster,
                     const struct placement *placement, const char **said)
{
    const struct job_shares job = placement_job_shares(placement, cluster);
    const struct label time = cpu_time_text(
        &job, !placement->job->is_tasks && placement_ranks(cluster, placement->parts)->has_mpi);
    const char *reason = placement_not_sampled(placement, cluster);
    page_sentence(page, 0, ROLE_TEXT, placement_line(placement));
    if (*time.text)
        page_line(page, 2, "%s", time.text);
    if (reason && reason != *said)
        page_line(page, 2, "time in MPI is unknown%s: %s",
                  *job_shares_text(&job).text ? " for some ranks" : "", reason);
    *said = reason ? reason : *said;
}

static void show(struct page *page, const struct subject *subject)
{
    const struct placements *placements = &subject->analysis->placements;
    const char *said = subject->analysis->verdict.not_split;
    EACH_PLACEMENT (placement, placements)
        show_job(page, subject->analysis->cluster, placement, &said);
}

static void show_with_ranks(struct page *page, const struct subject *subject)
{
    const struct cluster *cluster = subject->analysis->cluster;
    const struct placements *placements = &subject->analysis->placements;
    struct demands *demands = demands_on_each(cluster);
    const char *said = subject->analysis->verdict.not_split;
    AUTO_CLEAR(node_groups_clear)
    struct node_groups groups = node_groups_worst_first(subject->analysis, !subject->all_rows);
    AUTO_FREE bool *is_shown = alloc_zeroed(cluster->count, sizeof *is_shown);
    EACH_ITEM (struct node_group, group, groups.items, groups.count)
        is_shown[groups.nodes[group->first]] = true;
    EACH_PLACEMENT (job, placements) {
        const struct job_memory memory = job_memory_of(job, cluster);
        show_job(page, cluster, job, &said);
        if (!isnan(memory.used))
            page_line(page, 2, "memory: %s", job_memory_text(&memory).text);
        rank_table_show(page, cluster, demands, job, is_shown);
    }
    demands_destroy_each(demands, cluster);
    if (!placements->job_count && cluster_count_state(cluster, NODE_UP))
        page_line(page, 0, "%s", no_ranks_reason_text(cluster));
}

const struct section jobs_section = { data, show };
const struct section ranks_section = { .show = show_with_ranks };
