/* What several checks need, to state their facts and to word them. */
#ifndef RANKTOP_FACTS_HELPERS_H
#define RANKTOP_FACTS_HELPERS_H

#include "facts/check.h"

/* The rank that a fact about one node gives as its example. */
const struct rank *example_rank(const struct check_input *input, const struct fact *fact);
/* "rank 3", "ranks 3 and 5", "processes 0-7,9" */
struct label ranks_text(const struct job *job, const struct number_list *ranks);
struct label rank_text(const struct rank *rank); /* "rank 3", "process 3" */
/* " The same goes for 3 other ranks.", or "" if the example is the fact's only rank. */
struct label other_ranks_text(const struct fact *fact);
struct label nodes_text(const struct check_input *input, const struct fact *fact);

/* Add the job and all its nodes, but no ranks. Returns the list for those. */
struct number_list *fact_add_placement(struct fact *fact, const struct placement *placement);
/* Add a fact about the job with all its nodes and ranks. */
struct fact *facts_add_all_ranks(struct facts *facts, const struct placement *placement);
/* Add one of the job's ranks and its node. On the fact's first node, add where it last ran too. */
void fact_add_rank_on(struct fact *fact, size_t node, const struct rank *rank);
/* Add a fact about the compared nodes whose marks are set, if there are any. Frees the marks. */
void facts_add_marked(struct facts *facts, const struct comparison *comparison, bool *marks);
bool *marks_create(const struct comparison *comparison); /* one for each compared node */
/* Add the numbers that `input->placement` should have, and lacks. */
void list_missing_ranks(const struct check_input *input, struct number_list *missing);
/* Whether all ranks of `input->placement` must be in sight, so that one not seen does not exist. */
bool sees_whole_job(const struct check_input *input);

/* Whether `input->job` is misplaced on its node, so that its fix is the one for that. */
bool job_is_misplaced(const struct check_input *input);

/* Both are for `obstacle` of struct check. */
const char *obstacle_to_gpu_use(const struct cluster *cluster, const struct node *node);
const char *obstacle_to_queue_times(const struct cluster *cluster, const struct node *node);

bool node_has_watched_ranks(const struct check_input *input, size_t node);
bool any_node_has_watched_ranks(const struct check_input *input);

const char *memory_advice(bool is_of_node); /* for a job that is short of it */

#endif
