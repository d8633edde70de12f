/* Runs the checks, and makes findings of their facts, for every command and view alike. */
#ifndef RANKTOP_FINDINGS_ENGINE_H
#define RANKTOP_FINDINGS_ENGINE_H

#include "findings/finding.h"
#include "util/map.h"
#include "util/saved.h"

/* What the findings say about one node. */
struct node_findings {
    size_t warnings;       /* how many name the node */
    hwloc_bitmap_t marked; /* the PUs that warnings point at, or NULL */
};

/* Since when a fact has been there. */
struct held_fact {
    long node SAVED_IN(-1, MAX_HOSTS); /* or -1 for a fact about a job or the cluster */
    /* Both count the node's samples, or else the cluster's intervals. */
    uint64_t since, last SAVED_IN(0, MAX_EVENT_TIME);
};

struct engine {
    struct findings findings; /* the worst first */
    struct findings failures; /* of the expectation */
    struct node_findings *nodes;

    struct engine_pass *prepared; /* the next results, or NULL */
    unsigned hold;
    size_t node_count;
    struct fact_cache *node_facts; /* by node */
    struct fact_cache *job_facts;  /* of the checks of jobs and of the cluster */
    struct map held;               /* of struct held_fact */
    struct map by_key;             /* the findings and failures */
    struct map fixes;              /* of the jobs, until their placements change */
};

/* A finding appears once its fact has been there for `hold` intervals. */
struct engine engine_create(size_t node_count, unsigned hold);
/* The input has the members that every check gets. `hardware_version` counts the changes of its
 * comparison. The results can be read meanwhile, and stay as they are until engine_publish(). */
void engine_prepare(struct engine *engine, const struct check_input *input,
                    unsigned hardware_version);
/* The worst first, with the failures of the expectation among them. */
const struct findings *engine_prepared_findings(const struct engine *engine);
void engine_publish(struct engine *engine); /* what was prepared */
void engine_clear(struct engine *engine);

#endif
