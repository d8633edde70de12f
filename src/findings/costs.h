/* Charges each loss of a job to the check that explains it, and grades findings by that. */
#ifndef RANKTOP_FINDINGS_COSTS_H
#define RANKTOP_FINDINGS_COSTS_H

#include "facts/check.h"

/* What a check's findings about one job cost. */
struct cost {
    loss_set losses;
    double percent;         /* of the job's core time; NAN for a check that explains no loss */
    const char *words;      /* for the largest of the losses; NULL without one */
    enum severity severity; /* by the cost */
};

/* Let the facts' checks claim their losses. */
void costs_claim(const struct check_input *input, const struct facts *facts);
/* Once all have: leave what is too little for a finding of its own to the check that comes last. */
void costs_release_small(const struct accounts *accounts);
struct cost cost_of_fact(const struct check_input *input, const struct fact *fact);
/* `explained_by` has the check of each loss. Losses that are `meant` make no warning. */
struct cost cost_of(const struct check *check, const float losses[LOSS_COUNT],
                    const struct check *const explained_by[LOSS_COUNT], loss_set meant);
bool check_comes_before(const struct check *check,
                        const struct check *other); /* which may be NULL */

#endif
