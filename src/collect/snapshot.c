/* Takes one interval of every node.
 *
 * Logging in and building topologies take CPU time, on the nodes and on this machine, which may be
 * one of them. Where a rank had to wait, that may have been for us, so the node is measured again
 * once we are quiet. */
#include "collect/snapshot.h"

#include "protocol/request.h"
#include "util/alloc.h"

enum { QUIET_MS = 100, MAX_WAIT_MS = 2000, MANY_NODES = 16 };

/* The first two are also how many samples with figures have come before that measurement. */
enum stage { STAGE_FIRST, STAGE_SECOND, STAGE_TO_ASK, STAGE_DONE };

static bool has_waited(const struct node *node)
{
    EACH_RANK (rank, node)
        if (rank->wait >= MIN_WAIT)
            return true;
    return false;
}

static enum stage advance(const struct cluster *cluster, struct pool *pool, size_t index,
                          enum stage stage, int64_t patience_ms)
{
    const struct node *node = &cluster->nodes[index];
    if (node->link.state == NODE_CONNECTING || node->machine.lacks_topo)
        return stage;
    if (node->link.state == NODE_UP && node != cluster->front_end) {
        if (node->sample.version <= stage)
            return stage;
        if (stage == STAGE_FIRST && has_waited(node)) {
            pool_alive(pool, index);
            if (cluster->now - node->sample.time < patience_ms)
                return stage;
            return STAGE_TO_ASK;
        }
    }
    pool_finish(pool, index);
    return STAGE_DONE;
}

/* srun passes every request to every node, so one for each would take the square of their number.
 * Where no other node is still at work, one request for all does. */
static void ask_again(const struct cluster *cluster, struct pool *pool, enum stage *stages)
{
    size_t counts[STAGE_DONE + 1] = { 0 };
    for (size_t i = 0; i < cluster_count_all(cluster); i++)
        counts[stages[i]]++;
    const bool asks_all =
        counts[STAGE_TO_ASK] >= MANY_NODES && !counts[STAGE_FIRST] && !counts[STAGE_SECOND];
    for (size_t i = 0; counts[STAGE_TO_ASK] && i < cluster->count; i++) {
        if (stages[i] != STAGE_TO_ASK)
            continue;
        stages[i] = STAGE_SECOND;
        AUTO_FREE char *request = request_sample(
            asks_all ? "*" : cluster->nodes[i].machine.identity, cluster->interval_ms);
        if (!asks_all)
            pool_send(pool, i, request);
        else if (!--counts[STAGE_TO_ASK])
            pool_broadcast(pool, request);
    }
}

void snapshot_take(struct collector *collector, struct pool *pool, void (*on_step)(void *context),
                   void *context)
{
    const struct cluster *cluster = collector->cluster;
    const size_t count = cluster_count_all(cluster);
    AUTO_FREE enum stage *stages = alloc_zeroed(count, sizeof *stages);
    int64_t busy_at = 0;
    unsigned cluster_version = cluster->version;
    for (size_t done = 0; done < count && !*collector->settings.interrupted;) {
        collector->source->step(collector->source);
        if (version_is_new(&cluster_version, cluster->version) ||
            topologies_busy(collector->topologies))
            busy_at = cluster->now;
        int64_t patience_ms = cluster->now - busy_at < QUIET_MS ? MAX_WAIT_MS : 0;
        if (cluster->info->batch_job && count >= MANY_NODES && !cluster_has_answered(cluster))
            patience_ms = collector->settings.timeout_ms; /* so that all can be asked at once */
        for (size_t i = 0; i < count; i++) {
            if (stages[i] != STAGE_DONE) {
                stages[i] = advance(cluster, pool, i, stages[i], patience_ms);
                if (stages[i] == STAGE_DONE)
                    done++;
            }
        }
        ask_again(cluster, pool, stages);
        on_step(context);
    }
}
