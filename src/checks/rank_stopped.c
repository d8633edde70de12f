/* rank-stopped: a rank is stopped while others run. */
#include "facts/helpers.h"
#include "facts/waiting.h"
#include "model/thresholds.h"

/* Under a debugger or strace, a rank that runs is often caught in a stop. */
static void run(const struct check_input *input, struct facts *facts)
{
    const size_t stopped = input->account->survey.stopped_count;
    if (!stopped || stopped == input->placement->rank_count)
        return;
    EACH_PART (part, input->placement) {
        const struct rank *ranks = placement_ranks(input->cluster, part);
        for (size_t i = 0;
             input->cluster->nodes[part->node].link.state == NODE_UP && i < part->placement.count;
             i++)
            if (ranks[i].stopped && ranks[i].run < IDLE_BELOW)
                fact_add_rank_on(facts_only(facts), part->node, &ranks[i]);
    }
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct fact *fact = facts->items[0];
    const struct rank *rank = example_rank(input, fact);
    const char *node = input->cluster->nodes[fact->nodes.items[0]].name;
    return (struct wording){
        .message = alloc_printf("In job %s, %s (pid %d on %s) is stopped, by a signal or a "
                                "debugger, while others run.%s",
                                rank->job->name, rank_text(rank).text, fact->pid, node,
                                other_ranks_text(fact).text),
        .headline = alloc_printf("%s on %s is stopped", rank_text(rank).text, node),
        .fix = alloc_printf("Unless a debugger holds it, let it go on: run kill -CONT %d on %s.",
                            fact->pid, node),
    };
}

const struct check rank_stopped_check = {
    .id = "rank-stopped",
    .scope = SCOPE_JOB,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .explains = 1 << LOSS_STOPPED,
    .is_about_time = true,
    .slows_ranks = true,
    .fault = "a rank is stopped",
    .run = run,
    .describe = describe,
};
