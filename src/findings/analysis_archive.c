/* What an analysis remembers, in a checkpoint. */
#include "findings/analysis_archive.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "checkpoint/fields.h"
#include "checks/table.h"
#include "util/alloc.h"

static void save_held_fact(void *archive, const char *key, void *held)
{
    archive_borrowed_text(archive, key);
    held_fact_fields_archive(archive, held);
}

static void held_archive(struct archive *archive, struct engine *engine)
{
    struct map *all = &engine->held;
    int64_t count = archive_number(archive, (int64_t)all->count, 0, INT_MAX);
    if (!archive->is_loading)
        map_each(all, save_held_fact, archive);
    for (; archive->is_loading && !archive->has_failed && count > 0; count--) {
        struct held_fact *held = alloc_zeroed(1, sizeof *held);
        AUTO_FREE char *key = NULL;
        archive_known_text(archive, &key);
        held_fact_fields_archive(archive, held);
        archive_require(archive,
                        held->node < (long)engine->node_count && held->since <= held->last);
        free(map_get(all, key));
        map_set(all, key, held);
    }
}

static void check_archive(struct archive *archive, struct finding_span *span)
{
    const char *id = archive_borrowed_text(archive, span->check ? span->check->id : NULL);
    const struct check *const *check = checks;
    while (*check && (!id || strcmp((*check)->id, id) != 0))
        check++;
    archive_require(archive, *check != NULL);
    span->check = *check ? *check : checks[0];
}

static void span_archive(struct archive *archive, struct analysis *analysis,
                         struct finding_span *span)
{
    struct index_list *nodes = &span->nodes;
    struct map *present = &analysis->episodes.present;
    finding_span_fields_archive(archive, span);
    check_archive(archive, span);
    ARCHIVE_EACH (archive, i, nodes->items, nodes->count, (int64_t)analysis->cluster->count)
        ARCHIVE_NUMBER(archive, nodes->items[i], 0, (int64_t)analysis->cluster->count - 1);
    if (archive_number(archive, map_get(present, span->key) == span, 0, 1))
        map_set(present, span->key, span);
}

void analysis_archive(struct archive *archive, struct analysis *analysis)
{
    struct episodes *episodes = &analysis->episodes;
    if (archive->is_loading) {
        map_clear(&analysis->engine.held, free);
        episodes_clear(episodes);
        episodes->end = analysis->cluster->intervals;
    }
    held_archive(archive, &analysis->engine);
    ARCHIVE_EACH (archive, i, episodes->spans, episodes->span_count, INT_MAX) {
        if (archive->is_loading)
            episodes->spans[i] = alloc_zeroed(1, sizeof(struct finding_span));
        span_archive(archive, analysis, episodes->spans[i]);
    }
    archive_end_line(archive);
}
