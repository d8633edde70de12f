/* shared-core: ranks sit on sibling hardware threads while cores are free. */
#include "findings/check.h"
#include "findings/sharing.h"

/* Whether shared-cpu already tells each job of the group that it is short of places there. */
static bool is_shared_cpu(const struct node *node, const struct oversubscription *group,
                          hwloc_const_bitmap_t sharing_pus)
{
    const struct job *job = NULL;
    bool job_is_told = true;
    EACH_BIT (task, group->tasks) { /* they come job by job */
        if (node->ranks[task].job != job) {
            if (!job_is_told)
                return false;
            job = node->ranks[task].job;
            job_is_told = false;
        }
        if (hwloc_bitmap_isset(sharing_pus, (unsigned)task))
            job_is_told = true;
    }
    return job_is_told;
}

static bool has_free_core(const struct check_input *input, const struct oversubscription *group)
{
    const struct job_on_node job = sharing_job_to_move(input, group);
    LOCAL_BITMAP(cores);
    job_on_node_free_cores(&job, cores);
    return !hwloc_bitmap_iszero(cores);
}

static void run(const struct check_input *input, struct facts *facts)
{
    const struct node *node = input->node;
    if (node->topo->smt < 2)
        return;
    struct oversubscriptions on_cores = sharing_find(node, PLACE_CORE);
    if (!on_cores.count)
        return;
    struct oversubscriptions on_pus = sharing_find(node, PLACE_PU);
    LOCAL_BITMAP(sharing_pus);
    for (size_t i = 0; i < on_pus.count; i++)
        hwloc_bitmap_or(sharing_pus, sharing_pus, on_pus.groups[i].tasks);
    for (size_t i = 0; i < on_cores.count; i++)
        if (!is_shared_cpu(node, &on_cores.groups[i], sharing_pus) &&
            has_free_core(input, &on_cores.groups[i]))
            sharing_add_fact(facts, node, &on_cores.groups[i]);
    oversubscriptions_clear(&on_pus);
    oversubscriptions_clear(&on_cores);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    return sharing_describe(input, facts, PLACE_CORE);
}

const struct check shared_core_check = {
    .id = "shared-core",
    .scope = SCOPE_NODE,
    .trigger = ON_BINDING,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .run = run,
    .describe = describe,
};
