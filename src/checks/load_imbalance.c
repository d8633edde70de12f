/* load-imbalance: some ranks run their own code much longer than the mean, so others wait. */
#include "facts/check.h"
#include "facts/helpers.h"
#include "facts/waiting.h"
#include "model/activity.h"
#include "util/alloc.h"

enum { MIN_BUSIEST_LOAD = 60 };

static double mean_of(const struct job_shares *job)
{
    return job->own_load / (double)job->rank_count;
}

static void run(const struct check_input *input, struct facts *facts)
{
    const struct placement *placement = input->placement;
    const struct job_shares job = input->account->survey.shares;
    const double imbalance = job_shares_imbalance(&job);
    if (isnan(imbalance) || !has_loss(input, LOSS_IMBALANCE))
        return;
    facts_add(facts)->value = imbalance;
    EACH_PART (part, placement) {
        const struct rank *ranks = placement_ranks(input->cluster, part);
        for (size_t i = 0; i < part->placement.count; i++)
            if (2 * activity_shares(&ranks[i]).own_load >= job.highest + mean_of(&job))
                fact_add_rank_on(facts_only(facts), part->node, &ranks[i]);
    }
}

/* The busiest ranks may be slow for another reason than their part of the work. */
static struct label doubt_of(const struct check_input *input, const struct fact *fact,
                             const struct job_shares *job)
{
    const struct placement *placement = input->placement;
    const struct node *first = &input->cluster->nodes[fact->nodes.items[0]];
    const char *model = first->machine.topo->cpu->model;
    size_t on_named_nodes = 0;
    if (job->highest < MIN_BUSIEST_LOAD)
        return text_label("even the busiest rank spends much of its time waiting");
    for (size_t s = 0; s < placement->part_count; s++) {
        const struct node *node = &input->cluster->nodes[placement->parts[s].node];
        if (index_list_has(&fact->nodes, placement->parts[s].node))
            on_named_nodes += placement->parts[s].placement.count;
        else if (model && node->machine.topo->cpu->model &&
                 strcmp(model, node->machine.topo->cpu->model) != 0)
            return text_label("%s has another kind of CPU than %s", first->name, node->name);
    }
    if (on_named_nodes == fact_rank_count(fact) && on_named_nodes > fact->nodes.count &&
        isnan(sample_clock(&first->sample)))
        return text_label("all ranks of %s are slow, and its clock speed is unknown", first->name);
    return (struct label){ "" };
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct fact *fact = facts->items[0];
    const struct job_shares job = input->account->survey.shares;
    return (struct wording){
        .message = alloc_printf(
            "Job %s waits for %s on %s. The busiest rank uses %.0f%% of a CPU for its own "
            "code, the average rank %.0f%%.",
            input->placement->job->name,
            ranks_text(input->placement->job, &fact->jobs[0].ranks).text,
            nodes_text(input, fact).text, job.highest, mean_of(&job)),
        .headline = alloc_printf("The other ranks wait for %s",
                                 ranks_text(input->placement->job, &fact->jobs[0].ranks).text),
        .fix = alloc_string(
            "Share the work more evenly. 'ranktop where' shows what the busy ranks do."),
        .promise = { PROMISE_CHANGE, .doubt = doubt_of(input, fact, &job) },
        .look = "'ranktop where' shows what each rank does.",
    };
}

const struct check load_imbalance_check = {
    .id = "load-imbalance",
    .scope = SCOPE_JOB,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_INFO,
    .obstacle = activity_not_sampled,
    .explains = 1 << LOSS_IMBALANCE,
    .grading = GRADE_OF_LOSS,
    .is_about_time = true,
    .run = run,
    .describe = describe,
};
