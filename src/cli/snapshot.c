/* Takes one interval of every node.
 *
 * Logging in and building topologies take CPU time, on the nodes and on this machine, which may be
 * one of them. Where a rank had to wait, that may have been for us, so the node is measured again
 * once we are quiet. */
#include "cli/snapshot.h"

#include <stdlib.h>

#include "cli/topologies.h"
#include "model/other_load.h"
#include "util/alloc.h"

enum { QUIET_MS = 100, MAX_WAIT_MS = 2000 };

enum stage { STAGE_FIRST, STAGE_SECOND, STAGE_DONE };

static bool has_waited(const struct node *node)
{
    for (size_t i = 0; i < node->rank_count; i++)
        if (node->ranks[i].wait >= MIN_WAIT)
            return true;
    return false;
}

static enum stage advance(struct session *session, size_t index, enum stage stage, bool quiet)
{
    const struct cluster *cluster = session->cluster;
    const struct node *node = &cluster->nodes[index];
    if (node->state == NODE_CONNECTING || node->lacks_topo)
        return stage;
    if (node->state == NODE_UP && node != cluster->front_end) {
        if (node->samples <= stage)
            return stage;
        if (stage == STAGE_FIRST && has_waited(node)) {
            pool_alive(session->pool, index);
            if (!quiet && cluster->now - node->sampled < MAX_WAIT_MS)
                return stage;
            char *request =
                alloc_printf("%s watch %d 1\n", node->identity, cluster->info->interval_ms);
            pool_send(session->pool, index, request);
            free(request);
            return STAGE_SECOND;
        }
    }
    pool_finish(session->pool, index);
    return STAGE_DONE;
}

void snapshot_take(struct session *session)
{
    const struct cluster *cluster = session->cluster;
    const size_t count = cluster->count + (cluster->front_end != NULL);
    enum stage *stages = alloc_zeroed(count, sizeof *stages);
    int64_t busy_at = 0;
    for (size_t done = 0; done < count && !session_interrupted;) {
        const unsigned generation = cluster->generation;
        session_poll(session, INT32_MAX);
        if (generation != cluster->generation || topologies_busy(session->topologies))
            busy_at = cluster->now;
        for (size_t i = 0; i < count; i++) {
            if (stages[i] != STAGE_DONE) {
                stages[i] = advance(session, i, stages[i], cluster->now - busy_at >= QUIET_MS);
                done += stages[i] == STAGE_DONE;
            }
        }
    }
    free(stages);
}
