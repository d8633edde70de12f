/* The verdict on a job: how its ranks are bound, and laid over its nodes. */
#ifndef RANKTOP_PLACEMENT_PLACEMENT_H
#define RANKTOP_PLACEMENT_PLACEMENT_H

#include "model/cluster.h"
#include "placement/node_placement.h"
#include "util/numbers.h"

/* A rank by name, which stays safe to look up when its node has moved on. */
struct rank_ref {
    uint32_t node;
    int pid;
    uint32_t number;
};

/* A job's part of one node. */
struct node_part {
    size_t node;
    struct node_placement placement;
};

struct placement {
    const struct job *job;
    size_t job_index;        /* in the model. It is kept here too, since it may outlast the job */
    struct node_part *parts; /* in the order of the nodes */
    size_t part_count;
    struct rank_ref *ranks; /* by number */
    size_t rank_count;
    struct number_list numbers; /* of those; `is_unordered` if one comes twice */
    long size;                  /* as the launcher gives it, or -1 */
    char *batch_job;            /* the scheduler's id, or NULL */
    bool is_other; /* the job is not of the batch job that is watched, or of the command of `run` */
    bool may_be_other;  /* whose job it is cannot be told, so it is judged like the watched one's */
    bool is_by_command; /* the two flags above are about the command, and not about the batch job */
    size_t reference;   /* the part that the verdict goes by */
    struct width width;
    enum level level;
    policy_set policies;
    struct label distribution;
    bool is_cyclic;              /* ranks are dealt to the nodes one at a time */
    struct index_list differing; /* nodes that do not agree */
    char *verdict;               /* all this in words */
};

#define EACH_PART(name, placement)                                                                 \
    EACH_ITEM (struct node_part, name, (placement)->parts, (placement)->part_count)

struct expectation {
    enum policy policy;
    enum level level; /* or LEVEL_NONE */
};

/* Fill in the rest from `job` and `parts`. `before`, the job's last placement or NULL, saves work.
 */
void placement_judge(struct placement *placement, const struct placement *before,
                     const struct cluster *cluster);
void placement_clear(struct placement *placement);

struct label
placement_owner_text(const struct placement *placement); /* ", another batch job", or "" */
/* "job 4714 (relax), 5 ranks (Open MPI 4)", and the same with its verdict. The caller frees them.
 */
char *placement_name(const struct placement *placement);
char *placement_line(const struct placement *placement);

/* The rest need the nodes to be as they were when it was judged. */
const struct rank *placement_ranks(const struct cluster *cluster, const struct node_part *part);
const struct rank *placement_rank(const struct cluster *cluster, struct rank_ref ref);
struct job_shares placement_job_shares(const struct placement *placement,
                                       const struct cluster *cluster);
/* Why some of its ranks are not sampled, or NULL. */
const char *placement_not_sampled(const struct placement *placement, const struct cluster *cluster);
/* Whether it is of the watched batch job, and on some node that is up. What a lost node last showed
 * may have ended long ago. */
bool placement_is_watched(const struct placement *placement, const struct cluster *cluster);

enum expectation_result {
    EXPECTATION_MET,
    EXPECTATION_NO_LEVEL, /* the machine has no such level to judge by */
    EXPECTATION_OTHER_POLICY,
    EXPECTATION_SOME_NODES, /* the expectation is met but for the nodes that were added to
                               `differing` */
};
enum expectation_result placement_meets(const struct placement *placement,
                                        const struct cluster *cluster, struct expectation expected,
                                        struct index_list *differing);
/* "scatter over sockets", "one rank per socket", "unbound". */
struct label placement_policy_text(const struct placement *placement,
                                   const struct cluster *cluster);

#endif
