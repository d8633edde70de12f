/* What the checks of lost time share: who waits, for what, and where in the code. */
#ifndef RANKTOP_FACTS_WAITING_H
#define RANKTOP_FACTS_WAITING_H

#include "facts/check.h"

/* Whether the job of a SCOPE_JOB check loses enough to that cause to be told. */
bool has_loss(const struct check_input *input, enum loss loss);
/* Add a fact whose value is that rank's percent in the part. It names the ranks that have at least
 * half as much, and that rank is its example. */
struct fact *facts_add_waiters(const struct check_input *input, struct facts *facts,
                               enum account_part part);
bool waits_for_files_on(const struct node *node); /* some rank does, for a tenth of its time */
/* For `obstacle` of struct check. */
const char *obstacle_to_waits(const struct cluster *cluster, const struct node *node);

/* A process of a rank that waits. */
struct waiter {
    const struct node *node;
    const struct rank *rank;
    const struct process *process;
    enum wait_kind kind;
    const struct wait_party *party; /* or NULL */
};

/* In the rank of the job that has most of that part. */
struct waiter waiter_of_job(const struct check_input *input, enum account_part part);
/* The one whose wait in that part says most; in any part for ACCOUNT_PARTS. */
struct waiter waiter_in(const struct cluster *cluster, struct rank_ref ref, enum account_part part);
/* "fsync on /scratch/out.h5", "a read from a pipe that gzip (pid 7) writes". The caller frees both.
 */
char *waiter_text(const struct waiter *waiter);
/* "rank 3 on n1", or "gzip (pid 7) on n1" for a task or a rank's child. */
char *waiter_name(const struct waiter *waiter);
/* ", in write_output > fsync (io.c:12)", by the process's stacks that fit; or "". The caller frees
 * it.
 */
char *place_text(const struct process *process, bool (*fits)(const struct stack *stack));
struct label percent_of_time(double percent); /* "75% of its time ", or "" if that is not known */
bool stack_is_blocked(const struct stack *stack);
bool stack_is_running(const struct stack *stack);

#endif
