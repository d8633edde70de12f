/* What a check found. The engine words a fact as soon as it is found, so that a fact can be kept
 * while the model changes. */
#ifndef RANKTOP_FACTS_FACT_H
#define RANKTOP_FACTS_FACT_H

#include "facts/gate.h"
#include "model/cluster.h"
#include "util/numbers.h"

struct check;

/* A job that is involved, and which of its ranks. */
struct fact_job {
    const struct job *job;
    struct number_list ranks;
};

/* A fact in words. A check's message about one node neither names the node nor starts with a
 * capital: the engine puts "On n1, " before it. */
struct wording {
    char *message;
    char *fix;              /* for a check with a remedy: what to say if none is found, or NULL */
    char *headline;         /* the cause in a few words, for the verdict; or NULL */
    char *script;           /* the end of the fix, if that is a script to copy */
    struct promise promise; /* what the fix would do */
    const char *look;       /* a constant: what to look at if the gate withholds the fix; or NULL */
};

struct fact {
    struct fact_job *jobs; /* none for a fact about machines; several if they collide */
    size_t job_count;
    struct index_list nodes;
    hwloc_bitmap_t cpus;         /* on the first of the nodes; may be empty */
    double value;                /* the figure measured, or NAN */
    bool is_mild;                /* the finding is only info */
    int pid;                     /* of the first rank that was added, as an example; or 0 */
    struct number_list suspects; /* the ranks that are the likely cause, if it can tell */

    /* The engine fills in the rest. */
    const struct check *check;
    char *key;             /* of the finding that the fact belongs to */
    const struct job *job; /* the first watched one of `jobs`, or NULL */
    struct wording wording;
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
/* Make one fact of several about the same jobs. The list is left empty. */
struct fact *facts_join(struct facts *facts);

/* Returns the list of that job's ranks, which lasts until another job is added. */
struct number_list *fact_add_job(struct fact *fact, const struct job *job);
void fact_add_rank(struct fact *fact, const struct rank *rank);
void fact_add_cpus(struct fact *fact, hwloc_const_bitmap_t cpus);
size_t fact_rank_count(const struct fact *fact); /* of all its jobs */

bool fact_has_job(const struct fact *fact, const struct job *job);

#endif
