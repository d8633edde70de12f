/* A finding: the facts of one check about the same jobs, merged over the nodes. */
#ifndef RANKTOP_FINDINGS_FINDING_H
#define RANKTOP_FINDINGS_FINDING_H

#include "facts/check.h"
#include "findings/costs.h"
#include "remedy/remedy.h"

/* A fix as it was before the gate, with the gate's answer. */
struct advice {
    char *text;
    const char *look; /* see struct wording */
    struct promise promise;
    struct gate_answer answer;
};

struct finding {
    unsigned references;
    const struct check *check;
    const char *id; /* the check's */
    enum severity severity;
    struct cost cost;
    size_t order;             /* in which it was found: it decides between equally grave ones */
    char *key;                /* the same in every update, for as long as it is the same finding */
    const struct job *job;    /* the first watched job that is involved, or NULL */
    char *job_id;             /* of `job`, which an episode may outlast */
    struct number_list ranks; /* of that job, on all the nodes */
    struct number_list suspects; /* of the first fact */
    struct index_list nodes;
    hwloc_bitmap_t cpus;      /* on the first node */
    double value;             /* of the first fact, or NAN */
    const struct fact *first; /* borrowed until the finding is complete */
    struct label others;      /* the names of the nodes after the first */
    char *message;            /* whole sentences that name the nodes and the evidence */
    char *headline;           /* see struct wording */
    struct advice advice;
    char *fix;            /* the advice, or why there is none */
    char *script;         /* see struct wording */
    struct remedy remedy; /* no change if there is none */
};

/* Zeroed is empty. */
struct findings {
    struct finding **items;
    size_t count;
};

#define EACH_FINDING(name, all) EACH_POINTER (struct finding, name, (all)->items, (all)->count)

/* A finding's words are those of its first fact. Add that one like the others, in the order of
 * their nodes, and then see findings/complete.h. */
struct finding *finding_create(const struct fact *first, const struct check_settings *settings,
                               struct cost cost);
void finding_add_fact(struct finding *finding, const struct fact *fact);
/* `before` is the same finding of the last update, or NULL. It saves work. */
void finding_name_nodes(struct finding *finding, const struct finding *before,
                        const struct cluster *cluster);
/* A complete finding does not change, so it can be shared. */
struct finding *finding_acquire(struct finding *finding);
void finding_release(struct finding *finding); /* NULL is fine */
/* The state of the verdict that it alone gives. */
enum verdict_state finding_state(const struct finding *finding);
struct label
finding_cost_text(const struct finding *finding); /* " Cost: 12% of the core time.", or "" */
/* One short sentence. The caller frees it. */
char *finding_headline(const struct finding *finding, const struct cluster *cluster);
/* Below 0 if the first is worse: by that state, and then by cost. */
int finding_compare(const struct finding *first, const struct finding *second);
/* The ranks to look at first: its suspects, or else all that it names. */
const struct number_list *finding_suspects(const struct finding *finding);

void findings_add(struct findings *findings,
                  struct finding *finding); /* the finding is taken over */
int findings_position(const struct findings *findings, const char *key); /* or -1 */
size_t findings_warnings(const struct findings *findings);
void findings_clear(struct findings *findings);

#endif
