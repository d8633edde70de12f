/* Looks for the smallest change to a job that passes its trial. */
#ifndef RANKTOP_REMEDY_SEARCH_H
#define RANKTOP_REMEDY_SEARCH_H

#include "remedy/remedy.h"
#include "remedy/trial.h"

struct search_result {
    struct remedy remedy; /* no change if none was found */
    struct change change;
    bool repins;         /* the remedy changes the variables that pin threads */
    hwloc_bitmap_t used; /* the job's CPUs on the first node, if the flags change */
};

/* With `must_bind`, an unbound job may not stay so. The caller clears the result. */
struct search_result search_remedy(struct trial *trial, bool must_bind);
void search_result_clear(struct search_result *result);
/* Whether a change to this job alone would leave another watched one in a collision. */
bool search_needs_all_launches(const struct trial *trial);
/* The most cores that each rank can have on every node. */
int search_cores_per_rank(const struct trial *trial);

#endif
