/* unbound: every rank of a job may run on all its CPUs. */
#include "findings/check.h"
#include "findings/helpers.h"
#include "placement/advice.h"
#include "util/alloc.h"

static void run(const struct check_input *input, struct facts *facts)
{
    const struct placement *placement = input->placement;
    if (placement->policies != 1 << POLICY_UNBOUND)
        return;
    struct number_list *ranks = fact_add_placement(facts_add(facts), placement);
    for (size_t i = 0; i < placement->rank_count; i++)
        number_list_add(ranks, placement->ranks[i].number);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    (void)facts;
    const struct node_share *share = &input->placement->shares[input->placement->reference];
    const struct job_on_node job =
        job_on_node_of(input->cluster, &input->cluster->nodes[share->node], &share->placement);
    return (struct wording){
        alloc_printf("Job %s is not bound: the kernel may move its ranks between all its CPUs.",
                     job.job->id),
        job.job->plugin
            ? advice_for_goal(&job, RANKTOP_OWN_CORES, job.ranks->busy_threads,
                              "If that is not meant, bind them")
            : alloc_string("If that is not meant, set OMP_PLACES=cores and OMP_PROC_BIND=close."),
    };
}

const struct check unbound_check = {
    .id = "unbound",
    .scope = SCOPE_JOB,
    .trigger = ON_BINDING,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_INFO,
    .run = run,
    .describe = describe,
};
