/* All nodes, as the events so far describe them. */
#include "model/cluster.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "hosts/fold.h"
#include "util/alloc.h"
#include "util/numbers.h"

enum { MAX_NAMES_COLS = 60 };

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
        cluster->nodes[i].link.state = NODE_CONNECTING;
    cluster->intervals = 0;
    cluster->version++;
}

void cluster_reset(struct cluster *cluster)
{
    ending_clear(&cluster->ending);
    for (size_t i = 0; i < cluster_count_all(cluster); i++)
        node_clear(&cluster->nodes[i]);
    job_sweep(&cluster->jobs);
    while (cluster->topo_count)
        free(cluster->topos[--cluster->topo_count].fingerprint);
    map_clear(&cluster->users, free);
    history_ring_clear(&cluster->job_history);
    cluster->interval_ms = cluster->info->interval_ms;
    cluster->now = 0;
    cluster->intervals = 0;
    cluster->ranks_seen = -1;
    cluster->batch_job_ended = cluster->command_failed = false;
    cluster->command_end = (struct command_end){ 0 };
    profile_clear(&cluster->profile);
    cluster->version++;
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

static int by_identity(const void *left, const void *right)
{
    const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
    const int order = strcmp(a->machine.identity, b->machine.identity);
    if (order)
        return order;
    return a->link.state != b->link.state ? COMPARE(a->link.state, b->link.state) : COMPARE(a, b);
}

/* Of two names for one node, the first that is up counts. */
static void find_aliases(struct cluster *cluster)
{
    AUTO_FREE struct node **sorted = alloc_zeroed(cluster->count, sizeof *sorted);
    size_t count = 0;
    for (size_t i = 0; i < cluster->count; i++) {
        struct node *node = &cluster->nodes[i];
        node->same_as = NULL;
        if (node_has_data(node) && identity_is_unique(node->machine.identity))
            sorted[count++] = node;
    }
    qsort(sorted, count, sizeof *sorted, by_identity);
    for (size_t i = 1; i < count; i++)
        if (strcmp(sorted[i]->machine.identity, sorted[i - 1]->machine.identity) == 0)
            sorted[i]->same_as = sorted[i - 1]->same_as ? sorted[i - 1]->same_as : sorted[i - 1];
}

static void number_ranks(struct node *node, const struct node_job *own, long *next)
{
    for (size_t r = own->first; r < own->first + own->count; r++) {
        struct rank *rank = &node->ranks.items[r];
        if (*next != rank->number)
            node->ranks.version++;
        rank->number = rank->process->named_number = (int)(*next)++;
    }
}

static void number_processes(struct cluster *cluster)
{
    long next = cluster->rules.base;
    for (size_t i = 0; i < cluster->count; i++) {
        struct node *node = &cluster->nodes[i];
        long alias_next = cluster->rules.base;
        for (size_t j = 0; j < node->ranks.job_count; j++)
            if (!node->ranks.jobs[j].job->plugin)
                number_ranks(node, &node->ranks.jobs[j], node->same_as ? &alias_next : &next);
    }
}

void cluster_settle(struct cluster *cluster)
{
    if (version_is_new(&cluster->settled, cluster->version))
        find_aliases(cluster);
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
    EACH_NODE (node, cluster)
        most = node->machine.devices.gpu_count > most ? node->machine.devices.gpu_count : most;
    return most;
}

size_t cluster_count_state(const struct cluster *cluster, enum node_state state)
{
    size_t count = 0;
    EACH_NODE (node, cluster)
        if (node->link.state == state)
            count++;
    return count;
}

char *cluster_fold(const struct cluster *cluster, const size_t *nodes, size_t count)
{
    AUTO_FREE const char **names = alloc_zeroed(count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = cluster->nodes[nodes[i]].name;
    return fold_hosts_shortest(names, count);
}

struct label cluster_names(const struct cluster *cluster, const size_t *nodes, size_t count)
{
    AUTO_FREE char *names = cluster_fold(cluster, nodes, count);
    return text_shorten(names, MAX_NAMES_COLS);
}

bool cluster_has_answered(const struct cluster *cluster)
{
    for (size_t i = 0; i < cluster_count_all(cluster); i++) {
        const struct node *node = &cluster->nodes[i];
        if ((node->link.state != NODE_UP && !node->link.error) ||
            (node->link.state == NODE_UP && !node->sample.version && node != cluster->front_end))
            return false;
    }
    return true;
}
