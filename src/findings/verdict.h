/* The one verdict on what is watched, which every command and view gives. */
#ifndef RANKTOP_FINDINGS_VERDICT_H
#define RANKTOP_FINDINGS_VERDICT_H

#include "findings/finding.h"

extern const char *const verdict_state_names[];

/* What a verdict rests on: the present, or a whole run. Texts are clauses, or empty. */
struct verdict_grounds {
    const struct cluster *cluster;
    const struct finding *worst; /* or NULL */
    struct account account;      /* of all that is watched */
    double untold;         /* percent of that which is lost, and of which no finding tells yet */
    struct label gap;      /* why not all of the job was seen */
    int64_t still_ms;      /* for which a job has stood still, if it may yet be hung; or 0 */
    const char *not_split; /* why work cannot be told from spinning, or NULL */
    struct label unusual;  /* a sentence, if the time that was watched is not typical */
    struct label phase;    /* of a run that has several: the one that `worst` is charged to */
    bool has_recovered;    /* from the hang that is `worst` */
    bool is_of_placement;  /* only that was judged */
};

/* Zeroed has none. */
struct job_verdict {
    enum verdict_state state;
    char *message;
    const char *finding;   /* the id of the one that gives the state, or NULL */
    const char *not_split; /* of the grounds, if the message gives that reason */
};

struct job_verdict verdict_of(const struct verdict_grounds *grounds);
void verdict_clear(struct job_verdict *verdict);
struct label verdict_word(const struct job_verdict *verdict); /* "AT RISK" */

/* The grounds of the present. */
struct verdict_grounds verdict_grounds_of(const struct check_input *input,
                                          const struct findings *findings);
/* Why a check that is wanted, or that --expect leaves out, did not run on some node; or NULL. */
const char *verdict_not_checked(const struct cluster *cluster,
                                const struct check_settings *settings, const struct check *check);

#endif
