/* All that is concluded from the model, kept up to date by looking only at what has changed. */
#ifndef RANKTOP_FINDINGS_ANALYSIS_H
#define RANKTOP_FINDINGS_ANALYSIS_H

#include "arch/comparison.h"
#include "findings/fault.h"
#include "placement/placement.h"

struct node_analysis {
    struct node_placement *patterns; /* one per job on it */
    size_t pattern_count;
    struct faults of_binding, of_load;
    uint64_t key;               /* what the patterns were made from */
    unsigned samples;           /* the node's, when last looked at */
    unsigned held[FAULT_KINDS]; /* for so many samples */
    size_t warnings;            /* findings that name it */
    bool odd;                   /* its instruction set is not the majority's */
};

struct verdict_on_job {
    char *words;
    struct findings setup;
};

/* Its job pointers last until the next update; the model's ranks may change sooner. */
struct analysis {
    struct cluster *cluster;
    unsigned hold; /* a finding appears once it has held for so many samples */
    struct comparison_options comparing;
    bool compares_front_end;

    struct node_analysis *nodes;
    struct placement *placements;    /* of the jobs, in the order of their first ranks */
    struct verdict_on_job *verdicts; /* likewise */
    size_t job_count;
    size_t rank_count;
    struct comparison *comparison;
    size_t *compared; /* the node behind each of its profiles */
    size_t compared_count;
    struct findings findings; /* warnings first */

    unsigned generation;
    struct json_t *first_seen; /* the tick at which each finding on a whole job was */
};

struct analysis *analysis_create(struct cluster *cluster, unsigned hold);
void analysis_destroy(struct analysis *analysis); /* NULL is fine */
void analysis_update(struct analysis *analysis);

/* Set `pus` to those that the node's shown faults point at. */
void analysis_marked_pus(const struct analysis *analysis, size_t node, hwloc_bitmap_t pus);
const struct placement *analysis_placement_of(const struct analysis *analysis,
                                              const struct job *job); /* or NULL */
/* "job 4714 (Open MPI 4, 5 ranks): scatter over sockets...". The caller frees it. */
char *analysis_job_line(const struct analysis *analysis, const struct placement *placement);

#endif
