/* The placements of all jobs. An update judges again only the nodes whose ranks have changed,
 * and the jobs on those. */
#ifndef RANKTOP_PLACEMENT_PLACEMENTS_H
#define RANKTOP_PLACEMENT_PLACEMENTS_H

#include "placement/placement.h"

struct node_placements {
    struct node_placement *jobs; /* one for each job on the node */
    size_t count;
    unsigned ranks_version; /* the node's, when these were made */
    unsigned version;       /* counts their changes */
};

/* The placements' job pointers outlast the end of one more interval; the model's ranks may change
 * sooner. */
struct placements {
    struct node_placements *nodes;
    size_t node_count;
    struct placement *jobs; /* in the order of their first ranks */
    size_t job_count, rank_count;
    unsigned version; /* counts changes to `jobs` */

    struct placement **by_job; /* by the job's index in the model */
    size_t by_job_count;
    unsigned cluster_version; /* at the last update */
    uint64_t others_hash;     /* of the launches that were judged to be of another batch job */
};

#define EACH_PLACEMENT(name, all) EACH_ITEM (struct placement, name, (all)->jobs, (all)->job_count)

struct placements placements_create(const struct cluster *cluster);
/* The cluster must be settled. The jobs of `old` can be read meanwhile, and until
 * placements_replace(), which must follow. */
struct placements placements_next(const struct placements *old, const struct cluster *cluster);
void placements_replace(struct placements *old, struct placements next);
void placements_clear(struct placements *placements);
/* NULL for a job that has come since the update, or is only on nodes that do not count. */
const struct placement *placements_find(const struct placements *placements, const struct job *job);
/* Whether a job is of another batch job than the watched one. It must have a placement. */
bool placements_is_other(const struct placements *placements, const struct job *job);

#endif
