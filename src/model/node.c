/* One node, as its last messages describe it. */
#include "model/node.h"

#include <stdlib.h>

#include "model/process_sample.h"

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

void node_sum_jobs(struct node *node)
{
    bool may_queue = false;
    for (size_t j = 0; j < node->ranks.job_count; j++) {
        struct node_job *own = &node->ranks.jobs[j];
        float run = 0;
        int busy = 0;
        EACH_ITEM (struct rank, rank, node->ranks.items + own->first, own->count) {
            run += isnan(rank->run) ? 100 : rank->run;
            busy += !rank->busy_threads && rank->run >= MIN_BUSY_PERCENT ? 1 : rank->busy_threads;
            may_queue |= !(rank->wait < MIN_WAIT);
        }
        own->run = run;
        own->busy_threads = busy;
    }
    node->ranks.may_queue = may_queue;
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
    sample_sum_cores(&node->sample, node->machine.topo);
    if (process_list_take_sample(&node->processes, sample, node->sample.load_count) &&
        node->ranks.are_tasks)
        node->processes.has_changed = true;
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
    sample_sum_cores(&node->sample, topo);
    node->processes.masks_changed = true;
    node->ranks.version++;
    LOCAL_BITMAP(online);
    for (size_t i = 0; i < node->ranks.count;
         i++) { /* the ranks may not be found again for a while */
        hwloc_bitmap_and(online, node->ranks.items[i].cpus, topo->pus);
        mask_replace(&node->ranks.items[i].cpus, online);
    }
    history_ring_clear(&node->history.cores);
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
    history_ring_clear(&node->history.own);
    history_ring_clear(&node->history.cores);
    history_ring_clear(&node->history.ranks);
    node->history = (struct node_history){ 0 };
    node->same_as = NULL;
}

const char *node_down_reason(const struct node *node)
{
    if (node->link.error)
        return node->link.error;
    return node->link.state == NODE_STALE ? "no sample has come" : "it has not answered";
}
