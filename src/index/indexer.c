/* Writes a recording with its checkpoints. */
#include "index/indexer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "checkpoint/cluster_archive.h"
#include "collect/update.h"
#include "findings/analysis_archive.h"
#include "util/alloc.h"

struct indexer {
    struct indexer_settings settings;
    struct cluster *cluster;
    struct analysis *analysis;
    bool has_figures; /* of some node */
    bool has_failed, has_said_so;
    struct error err;
};

struct indexer *indexer_create(const struct indexer_settings *settings)
{
    struct indexer *indexer = alloc_zeroed(1, sizeof *indexer);
    indexer->settings = *settings;
    indexer->cluster = cluster_create(settings->info, settings->rules);
    indexer->cluster->keeps_no_history = true;
    indexer->analysis = analysis_create(indexer->cluster, settings->analysis);
    return indexer;
}

static void note_result(struct indexer *indexer, int result)
{
    if (result < 0)
        indexer->has_failed = true;
}

/* The owner is told once, and never from the background thread. */
static void tell_failure(struct indexer *indexer)
{
    if (indexer->has_failed && !indexer->has_said_so)
        indexer->settings.failed(indexer->settings.context, indexer->err.text);
    indexer->has_said_so = indexer->has_failed;
}

static void write_event(struct indexer *indexer, const struct event *event)
{
    note_result(indexer, recorder_write(indexer->settings.recorder, event, &indexer->err));
}

static void write_line(struct indexer *indexer, int kind, char *text)
{
    write_event(indexer, &(struct event){ (enum event_kind)kind, 0, indexer->cluster->now, text,
                                          strlen(text), CAUSE_NONE });
}

static void write_state(void *indexer, char *line)
{
    write_line(indexer, RECORDING_STATE, line);
}

static void write_checkpoint(struct indexer *indexer)
{
    struct cluster *cluster = indexer->cluster;
    struct archive archive = { .put = write_state, .context = indexer };
    note_result(indexer, recorder_mark(indexer->settings.recorder, MARK_CHECKPOINT, &indexer->err));
    write_line(indexer, RECORDING_CHECKPOINT,
               text_label("%" PRIx64, cluster_rules_hash(cluster)).text);
    cluster_archive_start(&archive, cluster);
    for (size_t i = 0; i < cluster_count_all(cluster); i++)
        node_archive(&archive, cluster, &cluster->nodes[i]);
    cluster_archive_end(&archive, cluster);
    analysis_archive(&archive, indexer->analysis);
}

static void end_interval(void *context)
{
    struct indexer *indexer = context;
    analysis_update(indexer->analysis);
    if (indexer->has_figures)
        note_result(indexer, recorder_keep(indexer->settings.recorder, &indexer->err));
    if (indexer->cluster->intervals % CHECKPOINT_EVERY == 0)
        write_checkpoint(indexer);
}

/* If a message is of no use, the node's loss follows as an event. */
static void on_event(void *context, const struct event *event, const struct message *message)
{
    struct indexer *indexer = context;
    struct cluster *cluster = indexer->cluster;
    struct event copy = *event;
    struct error err;
    if (indexer->has_failed)
        return;
    write_event(indexer, event);
    cluster->now = event->time;
    if (message)
        update_with_message(cluster, &cluster->nodes[event->node], message, &err);
    else
        update_with_event(cluster, &copy);
    if (message && message->type == MESSAGE_SAMPLE && message->sample.ms)
        indexer->has_figures = true;
    if (event->kind == EVENT_INTERVAL)
        background_run(indexer->settings.background, end_interval, indexer);
    tell_failure(indexer);
}

static void on_topo(void *context, const struct event *event, const char *fingerprint,
                    const struct topo *topo)
{
    struct indexer *indexer = context;
    note_result(indexer, recorder_mark(indexer->settings.recorder, MARK_TOPOLOGY, &indexer->err));
    write_event(indexer, event);
    update_with_topo(indexer->cluster, fingerprint, topo);
    tell_failure(indexer);
}

struct event_tap indexer_tap(struct indexer *indexer)
{
    return (struct event_tap){ on_event, on_topo, indexer };
}

void indexer_destroy(struct indexer *indexer)
{
    note_result(indexer, recorder_close(indexer->settings.recorder, &indexer->err));
    tell_failure(indexer);
    analysis_destroy(indexer->analysis);
    cluster_destroy(indexer->cluster);
    free(indexer);
}
