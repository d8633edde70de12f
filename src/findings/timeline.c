/* When each finding was there. */
#include "findings/timeline.h"

#include <stdlib.h>

#include "util/alloc.h"

static void span_destroy(struct finding_span *span)
{
    index_list_clear(&span->nodes);
    free(span->key);
    free(span);
}

static struct finding_span *add_span(struct timeline *timeline, const struct finding *finding,
                                     const struct cluster *cluster, unsigned hold)
{
    struct finding_span *span = alloc_zeroed(1, sizeof *span);
    const int64_t held = finding->check->is_urgent ? 0 : (int64_t)hold * cluster->interval_ms;
    *span = (struct finding_span){ alloc_string(finding->key), finding->check, finding->severity,
                                   .first = cluster->now > held ? cluster->now - held : 0,
                                   .last = cluster->now };
    *ARRAY_PUSH(timeline->spans, timeline->count) = span;
    return span;
}

static void forget_old(struct timeline *timeline, const struct cluster *cluster)
{
    if (cluster->intervals < HISTORY_LENGTH)
        return;
    const int64_t oldest = cluster->interval_ends[cluster->intervals % HISTORY_LENGTH];
    size_t kept = 0;
    for (size_t i = 0; i < timeline->count; i++) {
        struct finding_span *span = timeline->spans[i];
        if (span->last >= oldest || map_get(&timeline->present, span->key) == span)
            timeline->spans[kept++] = span;
        else
            span_destroy(span);
    }
    timeline->count = kept;
}

void timeline_update(struct timeline *timeline, const struct findings *findings,
                     const struct cluster *cluster, unsigned hold)
{
    if (cluster->intervals < timeline->end || cluster->intervals > timeline->end + 1)
        timeline_clear(timeline); /* a replay has jumped */
    timeline->end = cluster->intervals;
    struct map present = { 0 };
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = findings->items[i];
        struct finding_span *span = map_get(&timeline->present, finding->key);
        if (!span)
            span = add_span(timeline, finding, cluster, hold);
        if (!finding->check->is_event)
            span->last = cluster->now;
        index_list_clear(&span->nodes);
        index_list_add_all(&span->nodes, &finding->nodes);
        map_set(&present, span->key, span);
    }
    map_clear(&timeline->present, NULL);
    timeline->present = present;
    forget_old(timeline, cluster);
}

const struct finding_span *timeline_span(const struct timeline *timeline,
                                         const struct finding *finding)
{
    return map_get(&timeline->present, finding->key);
}

void timeline_clear(struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->count; i++)
        span_destroy(timeline->spans[i]);
    free(timeline->spans);
    map_clear(&timeline->present, NULL);
    *timeline = (struct timeline){ 0 };
}
