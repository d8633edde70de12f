/* What a check found, before anything is filtered, held, merged or worded. */
#ifndef RANKTOP_FINDINGS_FACT_H
#define RANKTOP_FINDINGS_FACT_H

#include "model/cluster.h"
#include "util/numbers.h"

struct check;

/* A job that is involved, and which of its ranks. */
struct fact_job {
    const struct job *job;
    struct number_list ranks;
};

struct fact {
    const struct check *check;
    uint64_t serial;       /* no other fact has the same */
    struct fact_job *jobs; /* none for a fact about machines; several if they collide */
    size_t job_count;
    struct index_list nodes;
    hwloc_bitmap_t cpus;         /* on the first of the nodes; may be empty */
    double value;                /* the figure measured, or NAN */
    bool is_mild;                /* its finding is only info */
    int pid;                     /* of the first rank that was added, as an example; or 0 */
    struct number_list suspects; /* those of its ranks that are the likely cause, if it can tell */
};

/* Zeroed is empty. */
struct facts {
    struct fact **items;
    size_t count;
};

struct fact *facts_add(struct facts *facts); /* an empty one */
/* The first fact, which is added if there is none: for a check that gathers ranks into one. */
struct fact *facts_only(struct facts *facts);
void facts_clear(struct facts *facts);

/* Returns the list of that job's ranks, which lasts until another job is added. */
struct number_list *fact_add_job(struct fact *fact, const struct job *job);
void fact_add_rank(struct fact *fact, const struct rank *rank);
void fact_add_cpus(struct fact *fact, hwloc_const_bitmap_t cpus);
size_t fact_rank_count(const struct fact *fact); /* of all its jobs */

bool fact_has_job(const struct fact *fact, const struct job *job);

#endif
