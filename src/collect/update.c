/* Brings the model up to date with an event. */
#include "collect/update.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "checkpoint/node_archive.h"
#include "figures/job_history.h"
#include "model/activity.h"
#include "model/device_use.h"
#include "model/oom_kills.h"
#include "model/ranks.h"
#include "util/alloc.h"
#include "util/numbers.h"

enum { STALE_GRACE_MS = 1000 };

static void set_state(struct cluster *cluster, struct node *node, enum node_state state)
{
    if (node->link.state == state)
        return;
    cluster->version++;
    node->link.state = state;
    node->history.is_current = false;
}

static void bring_up(struct cluster *cluster, struct node *node)
{
    if (node->machine.topo && (node->link.is_sampling || node == cluster->front_end)) {
        set_state(cluster, node, NODE_UP);
        alloc_replace(&node->link.error, NULL);
        node->link.cause = CAUSE_NONE;
    }
}

/* A whole job is noted here, and not by the analysis, so that it does not depend on how often that
 * runs. */
static void mark_whole_jobs(struct cluster *cluster)
{
    bool all_whole = true;
    for (size_t j = 0; j < cluster->jobs.count; j++)
        if (cluster->jobs.jobs[j] && cluster->jobs.jobs[j]->references)
            all_whole = all_whole && cluster->jobs.jobs[j]->was_whole;
    if (all_whole)
        return;
    struct {
        long ranks, size;
    } *counts = alloc_zeroed(cluster->jobs.count, sizeof *counts);
    EACH_NODE (node, cluster) {
        for (size_t j = 0; node_counts(node) && j < node->ranks.job_count; j++) {
            const struct node_job *own = &node->ranks.jobs[j];
            counts[own->job->index].ranks += (long)own->count;
            if (own->size > counts[own->job->index].size)
                counts[own->job->index].size = own->size;
        }
    }
    for (size_t j = 0; j < cluster->jobs.count; j++)
        if (cluster->jobs.jobs[j] && counts[j].ranks && counts[j].ranks == counts[j].size)
            cluster->jobs.jobs[j]->was_whole = true;
    free(counts);
}

static void add_history(const struct cluster *cluster, struct node *node)
{
    if (!cluster->keeps_no_history)
        history_add(node, cluster->intervals);
}

static void end_interval(struct cluster *cluster)
{
    const int64_t max_age = cluster->interval_ms * INT64_C(5) / 2 + STALE_GRACE_MS;
    cluster->interval_ends[cluster->intervals % HISTORY_LENGTH] = cluster->now;
    for (size_t i = 0; i < cluster->count; i++) {
        struct node *node = &cluster->nodes[i];
        if (node->link.state == NODE_UP && cluster->now - node->sample.time > max_age)
            set_state(cluster, node, NODE_STALE);
        if (node->link.state == NODE_UP && node->ranks.count)
            cluster->ranks_seen = cluster->now;
        if (!node->history.is_current)
            add_history(cluster, node);
    }
    cluster_settle(cluster);
    job_sweep(&cluster->jobs);
    job_history_add(cluster);
    cluster->intervals++;
    mark_whole_jobs(cluster);
}

static void add_user(struct cluster *cluster, char *text)
{
    const int64_t uid = strtoll(text, &text, 10);
    if (*text == ' ' && !cluster_user(cluster, uid))
        map_set(&cluster->users, text_label("%" PRId64, uid).text, alloc_string(text + 1));
}

static void end_batch_job(struct cluster *cluster, struct node *node)
{
    process_list_forget(&node->processes);
    node_clear_ranks(node);
    node->ranks.rank_hash = 0;
    node->ranks.version++;
    cluster->batch_job_ended = true;
}

static void follow(struct cluster *cluster, struct node *node, const char *text)
{
    long index;
    node_unfollow(node);
    if (!text_to_long(text, 0, (long)cluster->count - 1, &index) || node == cluster->front_end ||
        !node_follow(node, &cluster->nodes[index]))
        return;
    node_copy(cluster, node, &cluster->nodes[index]);
    node_follow(node, &cluster->nodes[index]); /* again, since copying clears the node */
}

void update_with_event(struct cluster *cluster, struct event *event)
{
    struct node *node = &cluster->nodes[event->node];
    long ms;
    cluster->now = event->time;
    text_clean(event->text);
    if (event->kind == EVENT_OPEN) {
        alloc_replace(&node->link.transport, event->text);
    } else if (event->kind == EVENT_DOWN) {
        alloc_replace(&node->link.error, event->text);
        node->link.cause = event->cause;
        node_unfollow(node);
        node_release_followers(node);
        node->link.is_sampling = node->machine.lacks_topo = false;
        if (node->sample.version && event->cause == CAUSE_JOB_ENDED)
            end_batch_job(cluster, node);
        set_state(cluster, node,
                  node->machine.topo && node->sample.version ? NODE_STALE : NODE_DOWN);
    } else if (event->kind == EVENT_USER) {
        add_user(cluster, event->text);
    } else if (event->kind == EVENT_FOLLOW) {
        follow(cluster, node, event->text);
    } else if (event->kind == EVENT_PACE && text_to_long(event->text, 1, MAX_INTERVAL_MS, &ms)) {
        cluster->interval_ms = (int)ms;
    } else if (event->kind == EVENT_FAILED) {
        cluster->command_failed = true;
    } else if (event->kind == EVENT_CAUSE) {
        ending_read_cause(&cluster->ending, event->text);
    } else if (event->kind == EVENT_ENDED) {
        cluster->command_end = command_end_read(event->text);
    } else if (event->kind == EVENT_INTERVAL) {
        end_interval(cluster);
    }
}

static void adopt_topo(struct cluster *cluster, struct node *node, const struct topo *topo)
{
    node->machine.lacks_topo = false;
    node->history.is_current = false;
    if (node->machine.topo != topo) {
        node_set_topo(node, topo);
        if (!node->processes.has_changed)
            ranks_update(node, &cluster->rules, &cluster->jobs);
    }
    cluster->version++;
    bring_up(cluster, node);
}

static void apply_hello(struct cluster *cluster, struct node *node,
                        const struct message_hello *hello)
{
    if (!hello->again) {
        process_list_forget(&node->processes);
        readings_clear(&node->sample.readings);
        node->link.is_sampling = false;
    }
    alloc_replace(&node->link.probe, hello->probe);
    node->link.uid = hello->uid;
    node->link.gid = hello->gid;
    node->link.capabilities = hello->capabilities;
    machine_set(&node->machine, hello);
    device_use_clear(&node->sample.device_use);
    for (size_t i = 0; i < node->ranks.count; i++)
        node->ranks.items[i].uses = node->ranks.items[i].may_use = 0;
    cluster->version++;
    const struct topo *topo = cluster_topo(cluster, hello->fingerprint);
    if (topo)
        adopt_topo(cluster, node, topo);
}

/* A pipeline's first stage is meant to end by SIGPIPE. */
static void note_death(const struct node *node, const struct message *gone)
{
    const struct rank *rank =
        gone->exit.signal && gone->exit.signal != SIGPIPE ? node_rank_of(node, gone->pid) : NULL;
    if (rank && rank->process->pid == gone->pid && !rank->job->is_tasks && !rank->job->killed_by) {
        rank->job->killed_rank = rank->number;
        rank->job->killed_by = gone->exit.signal;
    }
}

/* A wrapper, or a parent that only waits for its workers, is left out. */
static void add_to_profile(struct cluster *cluster, const struct node *node,
                           const struct process *process, const struct message_stack *frames)
{
    const struct rank *rank =
        process->rank >= 0 && (size_t)process->rank < node->ranks.count && !node->same_as
            ? &node->ranks.items[process->rank]
            : NULL;
    if (!rank || process->program->is_shell || !process_is_watched(cluster->info, node, process))
        return;
    if (process->run >= IDLE_BELOW ||
        (process == rank->process && (rank->has_mpi || !activity_of(rank)->has_children ||
                                      less_or_unknown(rank->run, IDLE_BELOW))))
        profile_add(&cluster->profile, rank,
                    (rank->job->is_tasks ? process : rank->process)->program->command, frames,
                    cluster->now, cluster->interval_ms);
}

static int apply_message(struct cluster *cluster, struct node *node, const struct message *message,
                         struct error *err)
{
    if (message->type == MESSAGE_HELLO) {
        apply_hello(cluster, node, &message->hello);
    } else if (!node->machine.identity && message->type != MESSAGE_UNKNOWN) {
        return error_set(err, "the probe did not say hello");
    } else if (message->type == MESSAGE_SAMPLE) {
        oom_kills_note_ended(node, &cluster->rules, cluster->now);
        if (node_apply_sample(node, &message->sample, err) < 0)
            return -1;
        ranks_update(node, &cluster->rules, &cluster->jobs);
        if (node != cluster->front_end)
            ending_note_ranks(&cluster->ending, node, (size_t)(node - cluster->nodes),
                              cluster->now);
        if (!node->link.is_sampling)
            activity_note_gap(node, cluster->now - node->sample.time);
        if (device_use_update(node, &message->sample))
            cluster->version++;
        activity_update(cluster, node, &message->sample);
        memory_limits_update(&node->sample.limits, &node->sample.readings, node->sample.memory,
                             node->sample.available, cluster->now);
        oom_kills_update(node, &cluster->rules, cluster->now);
        node->sample.time = cluster->now;
        node->link.is_sampling = true;
        bring_up(cluster, node);
        add_history(cluster, node); /* now, so that the end of the interval is brief */
    } else if (message->type == MESSAGE_LOCATED) {
        library_copies_add(&node->machine.libraries, &message->located);
    } else if (message->type == MESSAGE_FRAMES && node_process(node, message->pid)) {
        stacks_add(&process_own_details(node_process(node, message->pid))->stacks, &message->stack,
                   cluster->watch_length == WATCH_BRIEF ? 0 : stacks_window_ms());
        if (cluster->sums_up)
            add_to_profile(cluster, node, node_process(node, message->pid), &message->stack);
    } else if (message->type >= MESSAGE_PROCESS && message->type <= MESSAGE_WAIT) {
        if (message->type == MESSAGE_GONE && node != cluster->front_end) {
            note_death(node, message);
            ending_note_exit(&cluster->ending, cluster->info, node, (size_t)(node - cluster->nodes),
                             message, cluster->now);
        }
        return process_list_apply(&node->processes, message, !node->link.is_sampling, err);
    }
    return 0;
}

int update_with_message(struct cluster *cluster, struct node *node, const struct message *message,
                        struct error *err)
{
    alloc_grow_by_huge_pages();
    node_unfollow(node); /* the node has a probe of its own */
    for (struct node *other = node->link.first_follower; other; other = other->link.next_follower)
        apply_message(cluster, other, message, err); /* a follower fails as the leader does */
    return apply_message(cluster, node, message, err);
}

void update_with_topo(struct cluster *cluster, const char *fingerprint, const struct topo *topo)
{
    *ARRAY_PUSH(cluster->topos, cluster->topo_count) =
        (struct known_topo){ alloc_string(fingerprint), topo };
    for (size_t i = 0; i < cluster_count_all(cluster); i++) {
        struct node *node = &cluster->nodes[i];
        if (node->machine.lacks_topo && strcmp(node->machine.fingerprint, fingerprint) == 0)
            adopt_topo(cluster, node, topo);
    }
}
