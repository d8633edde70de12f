/* All that is concluded from the model: placements, accounts, the comparison of nodes, findings and
 * the verdict. */
#ifndef RANKTOP_FINDINGS_ANALYSIS_H
#define RANKTOP_FINDINGS_ANALYSIS_H

#include "arch/cluster_comparison.h"
#include "findings/engine.h"
#include "findings/episodes.h"
#include "findings/verdict.h"

/* The analysis borrows what this points to. */
struct analysis_settings {
    unsigned hold; /* a finding appears once it has held for so many intervals */
    struct check_settings checks;
    bool compares_front_end;
    bool keeps_whole_run;   /* see struct episodes */
    const char *features;   /* of the scheduler's nodes: see struct comparison_options */
    const bool *compatible; /* by node: whether a program will run there; or NULL */
};

/* An analysis's job pointers outlast the end of one more interval; the model's ranks may change
 * sooner. */
struct analysis {
    const struct cluster *cluster;
    struct analysis_settings settings;
    struct placements placements;
    struct cluster_comparison hardware;
    struct accounts accounts;
    struct engine engine;
    struct job_verdict verdict;
    struct episodes episodes;
    bool *odd; /* by node: its instruction set is not the majority's */

    struct placements next_placements; /* the last four are what is prepared */
    struct accounts next_accounts;
    struct job_verdict next_verdict;
    struct cluster_comparison next_hardware;
};

/* There is nothing in it before the first update. */
struct analysis *analysis_create(const struct cluster *cluster, struct analysis_settings settings);
void analysis_destroy(struct analysis *analysis); /* NULL is fine */
/* The cluster must be settled. It is not changed. */
void analysis_update(struct analysis *analysis);
/* The same in two steps. The first takes nearly all the time, and another thread may read the last
 * conclusions meanwhile. The cluster must not change until the second is done. */
void analysis_prepare(struct analysis *analysis);
void analysis_publish(struct analysis *analysis);

#endif
