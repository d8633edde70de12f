/* idle-node: a node has no rank of the watched jobs, while others have. */
#include "facts/check.h"
#include "facts/helpers.h"
#include "model/hidden.h"
#include "model/other_load.h"
#include "util/alloc.h"

static bool may_hide_ranks(const struct cluster *cluster, const struct node *node)
{
    EACH_PROCESS (process, node)
        if (process_is_other_work(process) && !process->program->readable)
            return true;
    return hidden_is_own(hidden_on(cluster, node).cause);
}

static void run(const struct check_input *input, struct facts *facts)
{
    if (!any_node_has_watched_ranks(input))
        return;
    for (size_t i = 0; i < input->cluster->count; i++) {
        const struct node *node = &input->cluster->nodes[i];
        if (!node_has_watched_ranks(input, i) && node->link.state == NODE_UP && !node->same_as &&
            !may_hide_ranks(input->cluster, node))
            index_list_add(&facts_only(facts)->nodes, i);
    }
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct placement *watched = input->placements->jobs;
    while (watched->is_other) /* run() has found one that is not */
        watched++;
    const struct job *job = watched->job;
    return (struct wording){
        .message = alloc_printf("No %s runs on %s.", job_noun(job),
                                nodes_text(input, facts->items[0]).text),
        .fix = alloc_string(job->is_tasks
                                ? "Without a launcher such as mpirun or srun, a program stays "
                                  "on the first node. Only the summary of 'ranktop run' tells "
                                  "whether fewer nodes will do."
                                : "If the job should use them all, check its rank count, and "
                                  "that the launcher is given the hostfile."),
    };
}

const struct check idle_node_check = {
    .id = "idle-node",
    .scope = SCOPE_CLUSTER,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_INFO,
    .headline = "Nothing of the job runs",
    .explains = 1 << LOSS_EMPTY_NODES,
    .grading = GRADE_BY_COST,
    .is_about_time = true,
    .run = run,
    .describe = describe,
};
