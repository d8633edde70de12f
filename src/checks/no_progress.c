/* no-progress: no rank of a job runs its own code or does I/O; each is blocked, or in one MPI call.
 */
#include <stdlib.h>
#include <string.h>

#include "facts/check.h"
#include "facts/helpers.h"
#include "model/activity.h"
#include "stacks/stack_tree.h"
#include "symbols/module.h"
#include "util/alloc.h"
#include "util/buffer.h"

enum { MAX_PLACES = 64, MAX_PLACES_SHOWN = 3, FRAMES_SHOWN = 2 };

struct place {
    const struct stack *stack;
    char *text;
    struct number_list ranks;
};

static const char *obstacle(const struct cluster *cluster, const struct node *node)
{
    const char *not_sampled = activity_not_sampled(cluster, node);
    if (not_sampled)
        return not_sampled;
    if (!module_is_supported())
        return "this ranktop was built without stacks";
    return node->ranks.are_tasks ? "the job has no launcher" : NULL;
}

/* The others may wait for a rank that is out of sight, and busy. */
static bool is_stuck(const struct check_input *input)
{
    const struct placement *placement = input->placement;
    bool are_all_stopped = true;
    if (!activity_stuck_at(placement_ranks(input->cluster, placement->parts)))
        return false; /* as most are, without a search for the rank */
    for (size_t i = 0; i < placement->rank_count; i++) {
        const struct rank *rank = placement_rank(input->cluster, placement->ranks[i]);
        if (input->cluster->nodes[placement->ranks[i].node].link.state != NODE_UP ||
            !activity_stuck_at(rank))
            return false;
        are_all_stopped = are_all_stopped && rank->stopped;
    }
    return !are_all_stopped && (placement->size == (long)placement->rank_count ||
                                placement->job->was_whole || sees_whole_job(input));
}

static void run(const struct check_input *input, struct facts *facts)
{
    const struct placement *placement = input->placement;
    if (!is_stuck(input))
        return;
    struct fact *fact = facts_add(facts);
    const struct label call =
        stack_call(activity_stuck_at(placement_rank(input->cluster, placement->ranks[0])));
    struct number_list *ranks = fact_add_placement(fact, placement);
    fact->is_mild = true;
    for (size_t i = 0; i < placement->rank_count; i++) {
        const struct rank *rank = placement_rank(input->cluster, placement->ranks[i]);
        number_list_add(ranks, rank->number);
        if (!stack_is_in_mpi(activity_stuck_at(rank)))
            number_list_add(&fact->suspects, rank->number);
        fact->value = fmin(fact->value, (double)activity_quiet_ms(rank) / 1000);
        if (strcmp(stack_call(activity_stuck_at(rank)).text, call.text) != 0)
            fact->is_mild = false;
    }
}

/* A rank outside MPI is more likely the cause. */
static int odd_first(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    if (stack_is_in_mpi(a->stack) != stack_is_in_mpi(b->stack))
        return stack_is_in_mpi(a->stack) ? 1 : -1;
    if (a->ranks.count != b->ranks.count)
        return COMPARE(a->ranks.count, b->ranks.count);
    return COMPARE(a->ranks.ranges->first, b->ranks.ranges->first);
}

static size_t find_places(const struct check_input *input, struct place *places)
{
    size_t count = 0;
    for (size_t i = 0; i < input->placement->rank_count; i++) {
        const struct rank *rank = placement_rank(input->cluster, input->placement->ranks[i]);
        const struct stack *stack = activity_stuck_at(rank);
        AUTO_FREE char *text = stack_text(stack->frames, stack, FRAMES_SHOWN, "");
        size_t at = 0;
        while (at < count && strcmp(places[at].text, text) != 0)
            at++;
        if (at == count && count < MAX_PLACES)
            places[count++] = (struct place){ stack, .text = alloc_string(text) };
        if (at < count)
            number_list_add(&places[at].ranks, rank->number);
    }
    qsort(places, count, sizeof *places, odd_first);
    return count;
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct fact *fact = facts->items[0];
    struct place places[MAX_PLACES];
    const size_t count = find_places(input, places);
    struct buffer message = { 0 };
    buffer_printf(&message, "Job %s has run none of its own code for %s", input->placement->job->id,
                  text_duration(fact->value).text);
    for (size_t i = 0; i < count; i++) {
        const char *text = places[i].text;
        if (i < MAX_PLACES_SHOWN)
            buffer_printf(&message, "%s %s in %s", i ? ";" : ":",
                          ranks_text(input->placement->job, &places[i].ranks).text, text);
        free(places[i].text);
        number_list_clear(&places[i].ranks);
    }
    buffer_printf(&message, "%s.", count > MAX_PLACES_SHOWN ? "; others elsewhere" : "");
    return (struct wording){
        .message = buffer_take(&message),
        .fix = alloc_printf(
            "%s 'ranktop where' shows the whole stacks.",
            fact->is_mild
                ? "All ranks are in the same call. Unless the job is meant to wait there, or to "
                  "repeat that call, it hangs."
                : "The ranks named first are the likely cause: find out what they wait for."),
    };
}

const struct check no_progress_check = {
    .id = "no-progress",
    .scope = SCOPE_JOB,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .is_urgent = true,
    .fault = "the job hangs",
    .obstacle = obstacle,
    .needs_launcher = true,
    .run = run,
    .describe = describe,
};
