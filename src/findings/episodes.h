/* The one store of the findings' past: when each was there, and how it was at its worst. */
#ifndef RANKTOP_FINDINGS_EPISODES_H
#define RANKTOP_FINDINGS_EPISODES_H

#include "findings/finding.h"
#include "util/saved.h"

/* One unbroken time of a finding. Times are the cluster's. */
struct finding_span {
    char *key SAVED_BY(archive_lines);
    const struct check *check;
    enum severity severity SAVED_IN(SEVERITY_INFO, SEVERITY_WARNING); /* the worst */
    struct index_list nodes;                                          /* all that it has named */
    int64_t first, last SAVED_IN(0, MAX_EVENT_TIME);
};

/* A finding over the whole run, in the words of its worst state. */
struct episode {
    struct finding *worst;   /* the state; its `job` may have been freed */
    char *job_key;           /* or NULL */
    struct index_list nodes; /* all named at any time */
    loss_set losses;         /* all that it has explained */
    int64_t first, last;
};

/* Zeroed is empty, and keeps only spans. */
struct episodes {
    /* The oldest first, for as long as the history of the figures goes back. */
    struct finding_span **spans;
    size_t span_count;
    struct map present; /* the spans of the present findings, by key */
    uint64_t end;       /* the cluster's intervals at the last update */

    bool keeps_whole_run;   /* as episodes. Checkpoints lack those, so a replay must not seek */
    struct episode **items; /* the oldest first */
    size_t count;
    struct map by_key;
};

/* `hold` is the engine's. */
void episodes_update(struct episodes *episodes, const struct findings *findings,
                     const struct cluster *cluster, unsigned hold);
/* The finding must be of the last update. */
const struct finding_span *episodes_span(const struct episodes *episodes,
                                         const struct finding *finding);
void episodes_clear(struct episodes *episodes); /* `keeps_whole_run` stays */

#endif
