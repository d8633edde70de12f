/* oom-kill: the kernel has killed a process of the job for memory. */
#include "facts/check.h"
#include "facts/helpers.h"
#include "figures/figures.h"
#include "util/alloc.h"

static struct fact *fact_for(struct facts *facts, const struct oom_kill *kill)
{
    for (size_t i = 0; i < facts->count; i++)
        if (fact_has_job(facts->items[i], kill->job))
            return facts->items[i];
    struct fact *fact = facts_add(facts);
    fact->value = kill->rank < 0 ? NAN : kill->peak;
    return fact;
}

static void run(const struct check_input *input, struct facts *facts)
{
    for (size_t n = 0; n < input->cluster->count; n++) {
        const struct node *node = &input->cluster->nodes[n];
        for (size_t i = 0; !node->same_as && i < node->sample.oom.count; i++) {
            const struct oom_kill *kill = &node->sample.oom.items[i];
            struct fact *fact = fact_for(facts, kill);
            struct number_list *ranks = fact_add_job(fact, kill->job);
            if (kill->rank >= 0)
                number_list_add(ranks, kill->rank);
            index_list_add(&fact->nodes, n);
        }
    }
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct fact *fact = facts->items[0];
    const struct node *node = &input->cluster->nodes[fact->nodes.items[0]];
    const struct oom_kill *kill = node->sample.oom.items;
    while (kill->job != fact->jobs->job)
        kill++;
    const struct label who = kill->rank < 0
                                 ? text_label("a brief process")
                                 : text_label("%s %ld (%.20s, pid %d, last seen with %s)",
                                              job_noun(kill->job), kill->rank, kill->command.text,
                                              kill->pid, figure_text(UNIT_BYTES, kill->peak).text);
    return (struct wording){
        .message = alloc_printf(
            "Job %s ran out of memory on %s: the kernel killed %s at the %s's limit of %s.%s",
            kill->job->name, node->name, who.text, kill->is_of_node ? "node" : "job",
            figure_text(UNIT_BYTES, kill->limit).text, other_ranks_text(fact).text),
        .fix = alloc_printf("Next time, %s.", memory_advice(kill->is_of_node)),
    };
}

const struct check oom_kill_check = {
    .id = "oom-kill",
    .scope = SCOPE_CLUSTER,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .is_event = true,
    .is_urgent = true,
    .fault = "the job ran out of memory",
    .headline = "The job ran out of memory",
    .ends_job = true,
    .run = run,
    .describe = describe,
};
