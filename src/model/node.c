/* One node, as its last messages describe it. */
#include "model/node.h"

#include <stdlib.h>

const char *const node_state_names[] = { "connecting", "up", "stale", "down" };

struct process *node_process(const struct node *node, int64_t pid)
{
    return process_list_find(&node->processes, pid);
}

const struct rank *node_rank_of(const struct node *node, int pid)
{
    const int index = process_list_rank_of(&node->processes, pid);
    return index < 0 ? NULL : &node->ranks.items[index];
}

void node_clear_ranks(struct node *node)
{
    for (size_t i = 0; i < node->ranks.count; i++) {
        node->ranks.items[i].job->references--;
        mask_release(node->ranks.items[i].cpus);
    }
    for (size_t i = 0; i < node->processes.count; i++)
        node->processes.items[i]->rank = -1;
    free(node->ranks.items);
    free(node->ranks.jobs);
    node->ranks.items = NULL;
    node->ranks.jobs = NULL;
    node->ranks.count = node->ranks.job_count = 0;
}

void node_list_jobs(struct node *node)
{
    for (size_t i = 0; i < node->ranks.count; i++) {
        const struct rank *rank = &node->ranks.items[i];
        if (!i || rank->job != rank[-1].job)
            *ARRAY_PUSH(node->ranks.jobs, node->ranks.job_count) =
                (struct node_job){ rank->job, i, .size = -1 };
        struct node_job *own = &node->ranks.jobs[node->ranks.job_count - 1];
        own->count++;
        own->size = rank->size > own->size ? rank->size : own->size;
    }
}

static void apply_states(struct node *node, const struct message_sample *sample)
{
    for (size_t i = 0, near = 0, thread = 0; i < sample->waits.count; i++) {
        const int64_t *row = sample->waits.values + i * WAITS_COLUMNS;
        struct process *process = process_list_find_near(&node->processes, row[WAITS_PID], &near);
        if (process)
            process_apply_waits(process, row, &thread);
    }
    for (size_t i = 0; i < sample->blocked.count; i++) {
        struct process *process = node_process(node, sample->blocked.values[i]);
        if (process)
            process->is_blocked = true;
    }
}

static void apply_usage(struct node *node, const struct message_sample *sample)
{
    for (size_t i = 0; i < sample->rss.count; i++) {
        const int64_t *row = sample->rss.values + i * 2;
        struct process *process = node_process(node, row[0]);
        if (process)
            process_apply_rss(process, row[1], sample->ms);
    }
    for (size_t i = 0; i < sample->usage.count; i++) {
        const int64_t *row = sample->usage.values + i * USAGE_COLUMNS;
        struct process *process = node_process(node, row[USAGE_PID]);
        if (process)
            process_apply_usage(process, row);
    }
}

static inline void prefetch(const void *start, size_t size)
{
    enum { CACHE_LINE = 64 };
    for (size_t offset = 0; offset < size; offset += CACHE_LINE)
        __builtin_prefetch((const char *)start + offset);
}

void node_prefetch(const struct node *node)
{
    EACH_PROCESS (process, node)
        prefetch(process, sizeof *process);
    EACH_PROCESS (process, node) {
        __builtin_prefetch(process->threads);
        if (process->activity)
            prefetch(process->activity, sizeof *process->activity);
    }
}

int node_apply_sample(struct node *node, const struct message_sample *sample, struct error *err)
{
    if (readings_apply(&node->sample.readings, &sample->metrics, err) < 0)
        return -1;
    if (node->processes.has_changed) {
        node_clear_ranks(node);
        process_list_drop_gone(&node->processes);
    }
    /* After a pause, the time of the children that ended has come and gone unseen. */
    const bool missed_samples =
        (sample->node.values[NODE_UPTIME] - node->sample.uptime) * (1000 / TICKS_PER_SECOND) >
        2 * sample->ms;
    for (size_t i = 0; missed_samples && i < node->processes.count; i++)
        node->processes.items[i]->counted_ticks = 0;
    sample_apply(&node->sample, sample);
    node->sample.busy =
        node->machine.topo ? node_cores_busy(node, 0, node->machine.topo->core_count) : NAN;
    const float growth_kept = process_growth_kept(sample->ms);
    for (size_t i = 0; i < node->processes.count; i++)
        process_begin_sample(node->processes.items[i], growth_kept);
    for (size_t i = 0, near = 0, thread = 0; i < sample->threads.count; i++) {
        const int64_t *row = sample->threads.values + i * ROW_COLUMNS;
        struct process *process = process_list_find_near(&node->processes, row[ROW_PID], &near);
        if (process)
            process_apply_row(process, row, sample->ms, &thread);
    }
    for (size_t i = 0; i < sample->unlisted.count; i++) {
        const int64_t *row = sample->unlisted.values + i * UNLISTED_COLUMNS;
        struct process *process = node_process(node, row[UNLISTED_PID]);
        if (process)
            process_apply_unlisted(process, row, sample->ms, node->sample.load_count);
    }
    apply_states(node, sample);
    apply_usage(node, sample);
    for (size_t i = 0; i < node->processes.count; i++) {
        const bool had_worked = node->processes.items[i]->has_worked;
        if (process_end_sample(node->processes.items[i]))
            node->processes.masks_changed = true;
        if (node->ranks.are_tasks && node->processes.items[i]->has_worked != had_worked)
            node->processes.has_changed = true;
    }
    return 0;
}

bool node_follow(struct node *node, struct node *leader)
{
    if (node == leader || node->link.leader || node->link.first_follower || leader->link.leader)
        return false;
    node->link.leader = leader;
    node->link.next_follower = leader->link.first_follower;
    leader->link.first_follower = node;
    return true;
}

void node_unfollow(struct node *node)
{
    if (!node->link.leader)
        return;
    struct node **link = &node->link.leader->link.first_follower;
    while (*link != node)
        link = &(*link)->link.next_follower;
    *link = node->link.next_follower;
    node->link.leader = node->link.next_follower = NULL;
}

void node_release_followers(struct node *node)
{
    while (node->link.first_follower)
        node_unfollow(node->link.first_follower);
}

void node_set_topo(struct node *node, const struct topo *topo)
{
    node->machine.topo = topo;
    node->sample.busy = node_cores_busy(node, 0, topo->core_count);
    node->processes.masks_changed = true;
    node->ranks.version++;
    LOCAL_BITMAP(online);
    for (size_t i = 0; i < node->ranks.count;
         i++) { /* the ranks may not be found again for a while */
        hwloc_bitmap_and(online, node->ranks.items[i].cpus, topo->pus);
        mask_replace(&node->ranks.items[i].cpus, online);
    }
    free(node->history.cores);
    node->history.cores = NULL;
}

bool node_can(const struct node *node, enum capability capability)
{
    return node->link.capabilities >> capability & 1;
}

bool node_has_data(const struct node *node)
{
    return node->link.state == NODE_UP || node->link.state == NODE_STALE;
}

bool node_counts(const struct node *node)
{
    return node_has_data(node) && !node->same_as;
}

bool node_has_figures(const struct node *node)
{
    return node->link.state == NODE_UP && node->link.is_sampling && node->sample.interval_ms;
}

float node_core_busy(const struct node *node, int core)
{
    const struct topo *topo = node->machine.topo;
    float most = NAN;
    for (int i = topo->core_start[core]; i < topo->core_start[core + 1]; i++) {
        const float busy = sample_pu_busy(&node->sample, topo->pu_order[i]);
        most = isnan(most) || busy > most ? busy : most;
    }
    return most;
}

float node_cores_busy(const struct node *node, int first, int count)
{
    float sum = 0;
    int known = 0;
    for (int core = first; core < first + count; core++) {
        const float busy = node_core_busy(node, core);
        if (isnan(busy))
            continue;
        sum += busy;
        known++;
    }
    return known ? sum / (float)known : NAN;
}

void node_clear(struct node *node)
{
    node_unfollow(node);
    node_release_followers(node);
    free(node->link.error);
    free(node->link.transport);
    free(node->link.probe);
    node->link = (struct node_link){ 0 };
    node_clear_ranks(node);
    node->ranks = (struct node_ranks){ .version = node->ranks.version + 1 };
    process_list_clear(&node->processes);
    sample_clear(&node->sample);
    machine_clear(&node->machine);
    free(node->history.own);
    free(node->history.cores);
    free(node->history.ranks);
    node->history = (struct node_history){ 0 };
    node->same_as = NULL;
}

const char *node_down_reason(const struct node *node)
{
    if (node->link.error)
        return node->link.error;
    return node->link.state == NODE_STALE ? "no sample has come" : "it has not answered";
}
