/* Decides when to ask the nodes for stacks, and for how many. */
#include "collect/stack_requests.h"

#include <stdlib.h>

#include "protocol/request.h"
#include "symbols/module.h"
#include "util/alloc.h"

enum { MAX_PER_SECOND = 2000 }; /* of all ranks, but each sends at least one in an interval */
enum { HANGS_PER_PAUSE = 4 };

char *stack_requests_extend(struct stack_requests *requests, const struct cluster *cluster,
                            int64_t ms, int per_second)
{
    if (!cluster->info->samples || !module_is_supported() || cluster->now + ms <= requests->until)
        return NULL;
    int64_t ranks = 1;
    EACH_NODE (node, cluster)
        ranks += (int64_t)node->ranks.count;
    const double each = fmin(MAX_PER_SECOND / (double)ranks, per_second);
    requests->until = cluster->now + ms;
    return request_stacks((int)fmax(each * cluster->interval_ms / 1000, 1), ms);
}

/* Bursts come ever more rarely, so that their number grows only with the logarithm of the run's
 * time. */
char *stack_requests_profile(struct stack_requests *requests, const struct cluster *cluster)
{
    enum { BURSTS_PER_AGE = 64, MS_PER_RANK = 30, STACKS_PER_SECOND = 20, MOST_PER_SECOND = 100 };
    const int64_t burst = (int64_t)PROFILE_BURST_INTERVALS * cluster->interval_ms;
    int64_t ranks = 0;
    if (cluster->now < requests->next_burst)
        return NULL;
    EACH_NODE (node, cluster)
        ranks += (int64_t)node->ranks.count;
    const int64_t gap =
        (int64_t)fmax((double)cluster->now / BURSTS_PER_AGE, (double)(ranks * MS_PER_RANK));
    requests->next_burst = gap > burst ? cluster->now + gap : 0;
    return stack_requests_extend(
        requests, cluster, burst,
        (int)fmax(fmin(STACKS_PER_SECOND, MOST_PER_SECOND / fmax((double)ranks, 1)), 1));
}

static bool has_quiet_job(const struct cluster *cluster)
{
    enum job_state {
        UNSEEN,
        QUIET,
        ACTIVE
    } *states = alloc_zeroed(cluster->jobs.count, sizeof *states);
    const int64_t quiet_ms = stacks_hang_ms() - stacks_window_ms();
    EACH_NODE (node, cluster)
        for (size_t i = 0; node->link.state == NODE_UP && i < node->ranks.job_count; i++) {
            const struct node_job *own = &node->ranks.jobs[i];
            enum job_state *state = &states[own->job->index];
            if (*state != ACTIVE)
                *state = own->quiet_ms >= quiet_ms ? QUIET : ACTIVE;
        }
    bool found = false;
    for (size_t i = 0; i < cluster->jobs.count; i++)
        found = found || states[i] == QUIET;
    free(states);
    return found;
}

char *stack_requests_check(struct stack_requests *requests, const struct cluster *cluster)
{
    if (!has_quiet_job(cluster)) {
        requests->next_check = 0;
        return NULL;
    }
    if (cluster->now < requests->next_check)
        return NULL;
    const int64_t ms = stacks_window_ms() + 2 * (int64_t)cluster->interval_ms;
    requests->next_check = cluster->now + ms + HANGS_PER_PAUSE * stacks_hang_ms();
    return stack_requests_extend(requests, cluster, ms, USUAL_STACKS_PER_SECOND);
}
