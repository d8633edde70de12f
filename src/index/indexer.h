/* Writes a recording with its checkpoints.
 *
 * For those it keeps a model and an analysis of its own, which get exactly what a replay will. The
 * session's would not do: a pause holds samples back from it, and it is analysed at other times. */
#ifndef RANKTOP_INDEX_INDEXER_H
#define RANKTOP_INDEX_INDEXER_H

#include "collect/collector.h"
#include "findings/analysis.h"
#include "recording/recording.h"
#include "util/worker.h"

/* The indexer borrows what this points to, but takes the recorder over. */
struct indexer_settings {
    struct recorder *recorder;
    const struct session_info *info;
    struct rank_rules rules;
    struct analysis_settings analysis; /* as in the view of a replay */
    struct background background;
    void (*failed)(void *context, const char *reason); /* nothing more will be written */
    void *context;
};

struct indexer;

struct indexer *indexer_create(const struct indexer_settings *settings);
struct event_tap indexer_tap(struct indexer *indexer);
/* Finish the recording, while the collector's trees are still there. */
void indexer_destroy(struct indexer *indexer);

#endif
