/* A whole run's account, and what its findings have cost. */
#ifndef RANKTOP_SUMMARY_RUN_ACCOUNT_H
#define RANKTOP_SUMMARY_RUN_ACCOUNT_H

#include "findings/analysis.h"

/* In core seconds. Zeroed is empty. */
struct run_losses {
    double losses[LOSS_COUNT];
    double meant[LOSS_COUNT]; /* of those */
};

/* Add a job's last interval to the run's account, and to the job's own losses. */
void run_account_add(struct account *run, struct run_losses *own, const struct job_account *account,
                     double seconds);

/* An episode, as the whole run shows it. */
struct run_finding {
    const struct episode *episode;
    const struct run_losses *losses; /* of its job, or of the run for one without a job */
    struct finding
        finding; /* borrows from the episode's worst state, but has the run's cost and severity */
};

/* Set each finding's cost and severity, leave out those that cost too little, and put the worst
 * first. `rest` has the run's times. It gets a finding, and is added, if a loss is left that none
 * tells of; `findings` must have room for that. Returns how many there are then. */
size_t run_account_charge(struct run_finding *findings, size_t count, const struct account *run,
                          const struct run_losses *all, struct episode *rest);

#endif
