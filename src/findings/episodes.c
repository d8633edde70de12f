/* The one store of the findings' past. */
#include "findings/episodes.h"

#include <stdlib.h>

#include "util/alloc.h"

static void span_destroy(struct finding_span *span)
{
    index_list_clear(&span->nodes);
    free(span->key);
    free(span);
}

static struct finding_span *add_span(struct episodes *episodes, const struct finding *finding,
                                     const struct cluster *cluster, unsigned hold)
{
    struct finding_span *span = alloc_zeroed(1, sizeof *span);
    const int64_t held = finding->check->is_urgent ? 0 : (int64_t)hold * cluster->interval_ms;
    *span = (struct finding_span){ alloc_string(finding->key), finding->check, finding->severity,
                                   .first = cluster->now > held ? cluster->now - held : 0,
                                   .last = cluster->now };
    *ARRAY_PUSH(episodes->spans, episodes->span_count) = span;
    return span;
}

static void forget_old(struct episodes *episodes, const struct cluster *cluster)
{
    if (cluster->intervals < HISTORY_LENGTH)
        return;
    const int64_t oldest = cluster->interval_ends[cluster->intervals % HISTORY_LENGTH];
    size_t kept = 0;
    for (size_t i = 0; i < episodes->span_count; i++) {
        struct finding_span *span = episodes->spans[i];
        if (span->last >= oldest || map_get(&episodes->present, span->key) == span)
            episodes->spans[kept++] = span;
        else
            span_destroy(span);
    }
    episodes->span_count = kept;
}

static void episode_destroy(void *value)
{
    struct episode *episode = value;
    finding_release(episode->worst);
    index_list_clear(&episode->nodes);
    free(episode->job_key);
    free(episode);
}

/* Advice that was made for more working CPUs is kept, since it also suits the job's serial parts.
 */
static bool is_worse(const struct finding *finding, const struct finding *worst)
{
    const struct advice *now = &finding->advice, *before = &worst->advice;
    const int orders[] = { COMPARE(finding->severity, worst->severity),
                           COMPARE(now->answer.result, before->answer.result),
                           COMPARE(now->promise.cpus, before->promise.cpus),
                           COMPARE(finding->nodes.count, worst->nodes.count),
                           COMPARE(finding->ranks.count, worst->ranks.count),
                           COMPARE(finding->value, worst->value) *
                               (finding->check->less_is_worse ? -1 : 1) };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i] > 0;
    return false;
}

/* A finding that comes back goes on. */
static void add_to_episode(struct episodes *episodes, struct finding *finding,
                           const struct finding_span *span)
{
    struct episode *episode = map_get(&episodes->by_key, finding->key);
    if (!episode) {
        episode = *ARRAY_PUSH(episodes->items, episodes->count) = alloc_zeroed(1, sizeof *episode);
        episode->job_key = finding->job ? job_key(finding->job) : NULL;
        episode->first = span->first;
        map_set(&episodes->by_key, finding->key, episode);
    }
    if (!episode->worst || is_worse(finding, episode->worst)) {
        finding_release(episode->worst);
        episode->worst = finding_acquire(finding);
    }
    index_list_merge(&episode->nodes, &finding->nodes);
    episode->losses |= finding->cost.losses;
    episode->last = span->last;
}

void episodes_update(struct episodes *episodes, const struct findings *findings,
                     const struct cluster *cluster, unsigned hold)
{
    if (cluster->intervals < episodes->end || cluster->intervals > episodes->end + 1)
        episodes_clear(episodes); /* a replay has jumped */
    episodes->end = cluster->intervals;
    struct map present = { 0 };
    for (size_t i = 0; i < findings->count; i++) {
        struct finding *finding = findings->items[i];
        struct finding_span *span = map_get(&episodes->present, finding->key);
        if (!span)
            span = add_span(episodes, finding, cluster, hold);
        if (!finding->check->is_event)
            span->last = cluster->now;
        if (finding->severity > span->severity)
            span->severity = finding->severity;
        index_list_merge(&span->nodes, &finding->nodes);
        map_set(&present, span->key, span);
        if (episodes->keeps_whole_run)
            add_to_episode(episodes, finding, span);
    }
    map_clear(&episodes->present, NULL);
    episodes->present = present;
    forget_old(episodes, cluster);
}

const struct finding_span *episodes_span(const struct episodes *episodes,
                                         const struct finding *finding)
{
    return map_get(&episodes->present, finding->key);
}

void episodes_clear(struct episodes *episodes)
{
    for (size_t i = 0; i < episodes->span_count; i++)
        span_destroy(episodes->spans[i]);
    free(episodes->spans);
    map_clear(&episodes->present, NULL);
    map_clear(&episodes->by_key, episode_destroy);
    free(episodes->items);
    *episodes = (struct episodes){ .keeps_whole_run = episodes->keeps_whole_run };
}
