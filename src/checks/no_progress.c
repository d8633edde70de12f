/* no-progress: no rank of a job gets anywhere: each is blocked, or spins in one call. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "facts/helpers.h"
#include "facts/waiting.h"
#include "model/activity.h"
#include "stacks/stack_text.h"

enum { MAX_PLACES = 64, MAX_PLACES_SHOWN = 3 };

struct place {
    char *text;
    bool spins;
    struct number_list ranks;
    struct rank_ref first;
};

static const char *obstacle(const struct cluster *cluster, const struct node *node)
{
    const char *not_sampled = activity_not_sampled(cluster, node);
    if (!node_can(node, CAN_READ_WAITS))
        return not_sampled             ? not_sampled
               : node->ranks.are_tasks ? obstacle_to_waits(cluster, node)
                                       : NULL;
    for (size_t i = 0; not_sampled && i < node->ranks.count; i++) {
        const struct rank *rank = &node->ranks.items[i];
        if (activity_of(rank)->may_spin &&
            (!rank->has_mpi || !cluster->info->samples || activity_of(rank)->is_stack_unread ||
             activity_of(rank)->is_in_doubt))
            return not_sampled;
    }
    return NULL;
}

static const struct stack *stack_of(const struct rank *rank)
{
    return stacks_since_progress(&process_details(rank->process)->stacks);
}

/* Where the probe does not tell what threads wait for, only a stack can rule out a timer. The
 * others may wait for a rank that is out of sight, and busy. */
static bool is_stuck(const struct check_input *input)
{
    const struct placement *placement = input->placement;
    if (input->account->survey.quiet_ms < stacks_hang_ms() || input->account->survey.is_in_doubt)
        return false;
    EACH_PART (part, placement) {
        const struct rank *ranks = placement_ranks(input->cluster, part);
        for (size_t i = 0; !node_can(&input->cluster->nodes[part->node], CAN_READ_WAITS) &&
                           i < part->placement.count;
             i++)
            if (!stack_of(&ranks[i]) || strcmp(stack_of(&ranks[i])->call, "sleep") == 0)
                return false;
    }
    if (placement->size < 0)
        return cluster_count_state(input->cluster, NODE_UP) == input->cluster->count;
    return placement->size == (long)placement->rank_count || placement->job->was_whole ||
           sees_whole_job(input);
}

static bool spins(const struct rank *rank)
{
    return stack_of(rank) ? stack_is_in_mpi(stack_of(rank)) || !*stack_of(rank)->call
                          : activity_of(rank)->spin_ms;
}

static void run(const struct check_input *input, struct facts *facts)
{
    const struct placement *placement = input->placement;
    if (!is_stuck(input))
        return;
    struct fact *fact = facts_add_all_ranks(facts, placement);
    fact->value = (double)input->account->survey.quiet_ms / 1000;
    for (size_t i = 0; i < placement->rank_count; i++) {
        const struct rank *rank = placement_rank(input->cluster, placement->ranks[i]);
        if (!spins(rank))
            number_list_add(&fact->suspects, rank->number);
    }
}

/* A blocked rank's stack adds to what it waits for only if it has a line. */
static char *text_of(const struct cluster *cluster, struct rank_ref ref)
{
    const struct waiter waiter = waiter_in(cluster, ref, ACCOUNT_PARTS);
    const struct rank *rank = waiter.rank;
    const struct stack *stack = stack_of(rank);
    if (stack && (spins(rank) || rank->stopped || !node_can(waiter.node, CAN_READ_WAITS))) {
        AUTO_FREE char *calls = stack_brief(stack, true);
        return alloc_printf("in %s", calls);
    }
    if (rank->stopped || spins(rank))
        return alloc_string(rank->stopped   ? "stopped"
                            : rank->has_mpi ? "in MPI"
                                            : "in the OpenMP runtime");
    AUTO_FREE char *what = waiter_text(&waiter),
                   *place = stack && *stack->place ? stack_brief(stack, false) : NULL;
    const struct label name = text_label("(%s) ", rank->process->program->command);
    const char *own = rank->job->is_tasks ? name.text : "";
    const struct process *other =
        waiter.party ? node_process(waiter.node, waiter.party->other) : NULL;
    const struct stack *others = other && other != rank->process
                                     ? stacks_since_progress(&process_details(other)->stacks)
                                     : NULL;
    AUTO_FREE char *others_place = others && *others->place ? stack_brief(others, false) : NULL;
    if (others_place && waiter.process == rank->process)
        return alloc_printf("%swaiting for %s, which is in %s", own, what, others_place);
    if (waiter.process != rank->process)
        return alloc_printf("%s%s%s%swhose child %s waits for %s", own, place ? "in " : "",
                            place ? place : "", place ? ", " : "", waiter.process->program->command,
                            what);
    return alloc_printf("%swaiting for %s%s%s", own, what, place ? ", in " : "",
                        place ? place : "");
}

/* A rank outside MPI is more likely the cause. */
static int odd_first(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    if (a->spins != b->spins)
        return a->spins ? 1 : -1;
    if (a->ranks.count != b->ranks.count)
        return COMPARE(a->ranks.count, b->ranks.count);
    return COMPARE(a->ranks.ranges->first, b->ranks.ranges->first);
}

static size_t find_places(const struct check_input *input, struct place *places)
{
    size_t count = 0;
    EACH_ITEM (struct rank_ref, ref, input->placement->ranks, input->placement->rank_count) {
        AUTO_FREE char *text = text_of(input->cluster, *ref);
        size_t at = 0;
        while (at < count && strcmp(places[at].text, text) != 0)
            at++;
        if (at == count && count < MAX_PLACES)
            places[count++] =
                (struct place){ alloc_string(text), .first = *ref,
                                .spins = spins(placement_rank(input->cluster, *ref)) };
        if (at < count)
            number_list_add(&places[at].ranks, ref->number);
    }
    qsort(places, count, sizeof *places, odd_first);
    return count;
}

static char *look_at(const struct cluster *cluster, const struct place *places, size_t count)
{
    if (places->spins)
        return alloc_string(
            count > 1 ? "The ranks are in calls that do not match, or wait for each other."
                      : "All ranks are in the same call: see whether any of them can end it, as "
                        "when each sends before it receives.");
    const struct waiter waiter = waiter_in(cluster, places->first, ACCOUNT_PARTS);
    AUTO_FREE char *who = waiter_name(&waiter);
    if (waiter.kind == WAIT_FILE && waiter.party && *waiter.party->file)
        return alloc_printf("Start with %s: check that the file system of %s responds there.", who,
                            waiter.party->file);
    return places[count - 1].spins
               ? alloc_printf("Start with %s: find out what it waits for.", who)
               : alloc_string(
                     "Nothing in the job is about to end these waits: find out what they are for.");
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct job *job = input->placement->job;
    const struct label time = text_duration(facts->items[0]->value);
    struct place places[MAX_PLACES];
    const size_t count = find_places(input, places);
    struct buffer message = { 0 };
    AUTO_FREE char *look = look_at(input->cluster, places, count);
    const size_t others = input->placement->rank_count - places->ranks.count;
    struct wording wording = {
        .headline = alloc_printf("Nothing has moved for %s, with %s %s%s", time.text,
                                 ranks_text(job, &places->ranks).text, places->text,
                                 others && !places->spins && places[count - 1].spins
                                     ? "; the others wait for that"
                                     : ""),
        .fix = alloc_printf("%s 'ranktop where' shows the whole stacks.", look),
    };
    buffer_printf(&message, "Job %s has stood still for %s", job->name, time.text);
    for (size_t i = 0; i < count; i++) {
        if (i < MAX_PLACES_SHOWN)
            buffer_printf(&message, "%s %s %s", i ? ";" : ":",
                          ranks_text(job, &places[i].ranks).text, places[i].text);
        free(places[i].text);
        number_list_clear(&places[i].ranks);
    }
    buffer_printf(&message, "%s.", count > MAX_PLACES_SHOWN ? "; others elsewhere" : "");
    wording.message = buffer_take(&message);
    return wording;
}

const struct check no_progress_check = {
    .id = "no-progress",
    .scope = SCOPE_JOB,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .explains = ALL_LOSSES,
    .is_about_time = true,
    .stops_job = true,
    .is_urgent = true,
    .fault = "the job hangs",
    .obstacle = obstacle,
    .run = run,
    .describe = describe,
};
