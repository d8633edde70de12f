/* All nodes, as the events so far describe them. */
#include "model/cluster.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "hosts/fold.h"
#include "model/activity.h"
#include "model/archive/node_archive.h"
#include "util/alloc.h"
#include "util/numbers.h"

enum { STALE_GRACE_MS = 1000, MAX_LOCATED = 4096, MAX_NAMES_COLS = 60 };

size_t cluster_count_all(const struct cluster *cluster)
{
    return cluster->front_end ? cluster->count + 1 : cluster->count;
}

struct cluster *cluster_create(const struct session_info *info, struct rank_rules rules)
{
    struct cluster *cluster = alloc_zeroed(1, sizeof *cluster);
    cluster->info = info;
    cluster->rules = rules;
    cluster->rules.info = info;
    cluster->count = info->hosts.count;
    cluster->nodes = alloc_zeroed(cluster->count + 1, sizeof *cluster->nodes);
    for (size_t i = 0; i < cluster->count; i++) {
        cluster->nodes[i].name = info->hosts.hosts[i].name;
        cluster->nodes[i].slots = info->hosts.hosts[i].slots;
    }
    if (info->front_end) {
        cluster->front_end = &cluster->nodes[cluster->count];
        cluster->front_end->name = info->front_end;
    }
    cluster_reset(cluster);
    return cluster;
}

void cluster_disconnect(struct cluster *cluster)
{
    for (size_t i = 0; i < cluster_count_all(cluster); i++)
        cluster->nodes[i].state = NODE_CONNECTING;
    cluster->intervals = 0;
    cluster->generation++;
}

void cluster_reset(struct cluster *cluster)
{
    for (size_t i = 0; i < cluster_count_all(cluster); i++)
        node_clear(&cluster->nodes[i]);
    job_sweep(&cluster->jobs);
    while (cluster->topo_count)
        free(cluster->topos[--cluster->topo_count].fingerprint);
    map_clear(&cluster->users, free);
    memset(&cluster->job_history, 0, sizeof cluster->job_history);
    cluster->interval_ms = cluster->info->interval_ms;
    cluster->now = 0;
    cluster->intervals = 0;
    cluster->ranks_seen = -1;
    cluster->batch_job_ended = cluster->command_failed = false;
    cluster->command_end = (struct command_end){ 0 };
    cluster->generation++;
}

void cluster_destroy(struct cluster *cluster)
{
    if (!cluster)
        return;
    cluster_reset(cluster);
    job_table_clear(&cluster->jobs);
    free(cluster->topos);
    free(cluster->nodes);
    free(cluster);
}

static void set_state(struct cluster *cluster, struct node *node, enum node_state state)
{
    if (node->state == state)
        return;
    cluster->generation++;
    node->state = state;
    node->history_intervals = 0;
}

static void bring_up(struct cluster *cluster, struct node *node)
{
    if (node->topo && (node->is_sampling || node == cluster->front_end)) {
        set_state(cluster, node, NODE_UP);
        alloc_replace(&node->error, NULL);
        node->cause = CAUSE_NONE;
    }
}

/* It is noted here, and not by the analysis, so that it does not depend on how often that runs. */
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
    for (size_t i = 0; i < cluster->count; i++) {
        const struct node *node = &cluster->nodes[i];
        for (size_t j = 0; node_has_data(node) && !node->same_as && j < node->job_count; j++) {
            const struct node_job *own = &node->jobs[j];
            counts[own->job->index].ranks += (long)own->count;
            if (own->size > counts[own->job->index].size)
                counts[own->job->index].size = own->size;
        }
    }
    for (size_t j = 0; j < cluster->jobs.count; j++)
        if (counts[j].ranks && counts[j].ranks == counts[j].size)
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
        if (node->state == NODE_UP && cluster->now - node->sampled > max_age)
            set_state(cluster, node, NODE_STALE);
        if (node->state == NODE_UP && node->rank_count)
            cluster->ranks_seen = cluster->now;
        if (node->history_intervals != cluster->intervals + 1)
            add_history(cluster, node);
    }
    cluster_settle(cluster);
    job_sweep(&cluster->jobs);
    job_history_add(&cluster->job_history, cluster->nodes, cluster->count, cluster->intervals++);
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
    node_forget_processes(node);
    node_clear_ranks(node);
    node->rank_hash = 0;
    node->binding_generation++;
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

void cluster_apply_event(struct cluster *cluster, struct event *event)
{
    struct node *node = &cluster->nodes[event->node];
    long ms;
    cluster->now = event->time;
    text_clean(event->text);
    if (event->kind == EVENT_OPEN) {
        alloc_replace(&node->transport, event->text);
    } else if (event->kind == EVENT_DOWN) {
        alloc_replace(&node->error, event->text);
        node->cause = event->cause;
        node_unfollow(node);
        node_release_followers(node);
        node->is_sampling = node->lacks_topo = false;
        if (node->samples && event->cause == CAUSE_JOB_ENDED)
            end_batch_job(cluster, node);
        set_state(cluster, node, node->topo && node->samples ? NODE_STALE : NODE_DOWN);
    } else if (event->kind == EVENT_USER) {
        add_user(cluster, event->text);
    } else if (event->kind == EVENT_FOLLOW) {
        follow(cluster, node, event->text);
    } else if (event->kind == EVENT_PACE && text_to_long(event->text, 1, MAX_INTERVAL_MS, &ms)) {
        cluster->interval_ms = (int)ms;
    } else if (event->kind == EVENT_FAILED) {
        cluster->command_failed = true;
    } else if (event->kind == EVENT_ENDED) {
        cluster->command_end = command_end_read(event->text);
    } else if (event->kind == EVENT_INTERVAL) {
        end_interval(cluster);
    }
}

static void adopt_topo(struct cluster *cluster, struct node *node, const struct topo *topo)
{
    node->lacks_topo = false;
    node->history_intervals = 0;
    if (node->topo != topo) {
        node_set_topo(node, topo);
        if (!node->processes_changed)
            ranks_update(node, &cluster->rules, &cluster->jobs);
    }
    cluster->generation++;
    bring_up(cluster, node);
}

static void apply_hello(struct cluster *cluster, struct node *node,
                        const struct message_hello *hello)
{
    if (!hello->again) {
        node_forget_processes(node);
        readings_clear(&node->readings);
        node->is_sampling = false;
    }
    alloc_replace(&node->probe, hello->probe);
    alloc_replace(&node->identity, hello->id);
    alloc_replace(&node->fingerprint, hello->fingerprint);
    node->uid = hello->uid;
    node->gid = hello->gid;
    node->capabilities = hello->capabilities;
    node->lacks_topo = true;
    node->hellos++;
    system_info_set(&node->system, hello);
    devices_set(&node->devices, &hello->devices);
    device_use_clear(&node->device_use);
    for (size_t i = 0; i < node->rank_count; i++)
        node->ranks[i].uses = node->ranks[i].may_use = 0;
    cluster->generation++;
    const struct topo *topo = cluster_topo(cluster, hello->fingerprint);
    if (topo)
        adopt_topo(cluster, node, topo);
}

static int apply_message(struct cluster *cluster, struct node *node, const struct message *message,
                         struct error *err)
{
    if (message->type == MESSAGE_HELLO) {
        apply_hello(cluster, node, &message->hello);
    } else if (!node->identity && message->type != MESSAGE_UNKNOWN) {
        return error_set(err, "the probe did not say hello");
    } else if (message->type == MESSAGE_SAMPLE) {
        oom_kills_note_ended(node, &cluster->rules, cluster->now);
        if (node_apply_sample(node, &message->sample, err) < 0)
            return -1;
        ranks_update(node, &cluster->rules, &cluster->jobs);
        if (!node->is_sampling)
            activity_note_gap(node, cluster->now - node->sampled);
        activity_update(node, &message->sample.samples);
        if (device_use_update(node, &message->sample))
            cluster->generation++;
        memory_limits_update(&node->limits, &node->readings, node->memory, node->available,
                             cluster->now);
        oom_kills_update(node, &cluster->rules, cluster->now);
        node->sampled = cluster->now;
        node->is_sampling = true;
        bring_up(cluster, node);
        add_history(cluster, node); /* now, so that the end of the interval is brief */
    } else if (message->type == MESSAGE_LOCATED) {
        const struct message_located *found = &message->located;
        if (node->located_count < MAX_LOCATED)
            *ARRAY_PUSH(node->located, node->located_count) =
                (struct located){ alloc_string(found->name), alloc_string(found->file),
                                  found->size };
    } else if (message->type == MESSAGE_FRAMES && node_process(node, message->pid)) {
        stacks_add(&process_own_details(node_process(node, message->pid))->stacks, &message->stack,
                   cluster->keeps_all_stacks ? 0 : stacks_window_ms());
    } else if (message->type >= MESSAGE_PROCESS && message->type <= MESSAGE_MEMORY) {
        return node_apply_process(node, message, err);
    }
    return 0;
}

int cluster_apply_message(struct cluster *cluster, struct node *node, const struct message *message,
                          struct error *err)
{
    node_unfollow(node); /* it has a probe of its own */
    for (struct node *other = node->first_follower; other; other = other->next_follower)
        apply_message(cluster, other, message, err); /* it fails as the leader does */
    return apply_message(cluster, node, message, err);
}

void cluster_add_topo(struct cluster *cluster, const char *fingerprint, const struct topo *topo)
{
    *ARRAY_PUSH(cluster->topos, cluster->topo_count) =
        (struct known_topo){ alloc_string(fingerprint), topo };
    for (size_t i = 0; i < cluster_count_all(cluster); i++) {
        struct node *node = &cluster->nodes[i];
        if (node->lacks_topo && strcmp(node->fingerprint, fingerprint) == 0)
            adopt_topo(cluster, node, topo);
    }
}

static int by_identity(const void *left, const void *right)
{
    const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
    const int order = strcmp(a->identity, b->identity);
    if (order)
        return order;
    return a->state != b->state ? COMPARE(a->state, b->state) : COMPARE(a, b);
}

/* Of two names for one node, the first that is up counts. An identity without a boot id, which
 * starts with its dot, proves nothing. */
static void find_aliases(struct cluster *cluster)
{
    struct node **sorted = alloc_zeroed(cluster->count, sizeof *sorted);
    size_t count = 0;
    for (size_t i = 0; i < cluster->count; i++) {
        struct node *node = &cluster->nodes[i];
        node->same_as = NULL;
        if (node_has_data(node) && *node->identity != '.')
            sorted[count++] = node;
    }
    qsort(sorted, count, sizeof *sorted, by_identity);
    for (size_t i = 1; i < count; i++)
        if (strcmp(sorted[i]->identity, sorted[i - 1]->identity) == 0)
            sorted[i]->same_as = sorted[i - 1]->same_as ? sorted[i - 1]->same_as : sorted[i - 1];
    free(sorted);
}

static void number_ranks(struct node *node, const struct node_job *own, long *next)
{
    for (size_t r = own->first; r < own->first + own->count; r++) {
        struct rank *rank = &node->ranks[r];
        if (*next != rank->number)
            node->binding_generation++;
        rank->number = rank->process->named_number = (int)(*next)++;
    }
}

static void number_processes(struct cluster *cluster)
{
    long next = cluster->rules.base;
    for (size_t i = 0; i < cluster->count; i++) {
        struct node *node = &cluster->nodes[i];
        long alias_next = cluster->rules.base;
        for (size_t j = 0; j < node->job_count; j++)
            if (!node->jobs[j].job->plugin)
                number_ranks(node, &node->jobs[j], node->same_as ? &alias_next : &next);
    }
}

void cluster_settle(struct cluster *cluster)
{
    if (cluster->settled != cluster->generation)
        find_aliases(cluster);
    cluster->settled = cluster->generation;
    if (cluster->rules.process || cluster->info->batch_job || cluster->info->command.node)
        number_processes(cluster);
}

const struct topo *cluster_topo(const struct cluster *cluster, const char *fingerprint)
{
    for (size_t i = 0; i < cluster->topo_count; i++)
        if (strcmp(cluster->topos[i].fingerprint, fingerprint) == 0)
            return cluster->topos[i].topo;
    return NULL;
}

const char *cluster_user(const struct cluster *cluster, int64_t uid)
{
    return map_get(&cluster->users, text_label("%" PRId64, uid).text);
}

size_t cluster_most_gpus(const struct cluster *cluster)
{
    size_t most = 0;
    for (size_t i = 0; i < cluster->count; i++)
        most =
            cluster->nodes[i].devices.gpu_count > most ? cluster->nodes[i].devices.gpu_count : most;
    return most;
}

size_t cluster_count_state(const struct cluster *cluster, enum node_state state)
{
    size_t count = 0;
    for (size_t i = 0; i < cluster->count; i++)
        if (cluster->nodes[i].state == state)
            count++;
    return count;
}

char *cluster_fold(const struct cluster *cluster, const size_t *nodes, size_t count)
{
    const char **names = alloc_zeroed(count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = cluster->nodes[nodes[i]].name;
    char *folded = fold_hosts_shortest(names, count);
    free(names);
    return folded;
}

struct label cluster_names(const struct cluster *cluster, const size_t *nodes, size_t count)
{
    char *names = cluster_fold(cluster, nodes, count);
    const struct label label = text_shorten(names, MAX_NAMES_COLS);
    free(names);
    return label;
}

bool cluster_has_answered(const struct cluster *cluster)
{
    for (size_t i = 0; i < cluster_count_all(cluster); i++) {
        const struct node *node = &cluster->nodes[i];
        if ((node->state != NODE_UP && !node->error) ||
            (node->state == NODE_UP && !node->samples && node != cluster->front_end))
            return false;
    }
    return true;
}
