/* rank-died: a rank was killed, or has ended long before the others that need it. */
#include "facts/ending_text.h"
#include "facts/helpers.h"
#include "facts/waiting.h"

enum { WAITS_PER_HANG = 3 };

/* Ranks that end well do so together, and the last ones then wait in MPI for nobody. */
static bool misses_ranks(const struct check_input *input)
{
    const struct placement *placement = input->placement;
    const struct survey *survey = &input->account->survey;
    return placement->job->was_whole && placement->size > (long)placement->rank_count &&
           survey->has_mpi && survey->quiet_ms >= stacks_hang_ms() / WAITS_PER_HANG &&
           cluster_count_state(input->cluster, NODE_UP) == input->cluster->count;
}

static bool ran_out_of_memory(const struct cluster *cluster, const struct job *job)
{
    EACH_NODE (node, cluster)
        EACH_ITEM (struct oom_kill, kill, node->sample.oom.items, node->sample.oom.count)
            if (kill->job == job)
                return true;
    return false;
}

static void add_running_job(const struct check_input *input, struct facts *facts)
{
    const struct job *job = input->placement->job;
    AUTO_CLEAR(number_list_clear) struct number_list ranks = { 0 };
    if (job->killed_by)
        number_list_add(&ranks, job->killed_rank);
    else if (misses_ranks(input))
        list_missing_ranks(input, &ranks);
    if (!ranks.count)
        return;
    struct fact *fact = facts_add(facts);
    number_list_add_all(fact_add_placement(fact, input->placement), &ranks);
    fact->value = (double)input->account->survey.quiet_ms / 1000;
}

/* The first death of what is watched outlasts its job. A kill for memory has a finding of its own.
 */
static const struct death *lasting_death(const struct cluster *cluster)
{
    const struct death *first = ending_culprit(cluster);
    return first && death_is_failure(first) && !cluster->nodes[first->node].sample.oom.count ? first
                                                                                             : NULL;
}

static void run(const struct check_input *all, struct facts *facts)
{
    const struct death *first = lasting_death(all->cluster);
    struct check_input input = *all;
    if (first) {
        const struct job_account *account =
            accounts_find(all->accounts, all->placements, first->job);
        struct fact *fact = facts_add(facts);
        number_list_add(fact_add_job(fact, first->job), first->rank);
        index_list_add(&fact->nodes, first->node);
        fact->value = account ? (double)account->survey.quiet_ms / 1000 : 0;
    }
    EACH_PLACEMENT (placement, all->placements) {
        input.placement = placement;
        input.account = &all->accounts->jobs[placement - all->placements->jobs];
        if (!placement->job->is_tasks && !(first && first->job == placement->job) &&
            (placement->job->killed_by || placement->size > (long)placement->rank_count) &&
            placement_is_watched(placement, all->cluster) &&
            !ran_out_of_memory(all->cluster, placement->job))
            add_running_job(&input, facts);
    }
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct fact *fact = facts->items[0];
    const struct job *job = fact->jobs->job;
    const struct death *first = lasting_death(input->cluster);
    const bool is_first = first && first->job == job;
    const int signal = is_first ? first->signal : job->killed_by;
    const struct label who = is_first && job->is_tasks ? text_label("%s", first->command)
                                                       : ranks_text(job, &fact->jobs->ranks);
    const struct label how =
        signal     ? text_label("%s %s%s%s", signal_is_crash(signal) ? "died of" : "was killed by",
                                signal_name(signal).text, is_first ? " on " : "",
                            is_first ? input->cluster->nodes[first->node].name : "")
        : is_first ? text_label("failed with status %d on %s", first->status,
                                input->cluster->nodes[first->node].name)
                   : text_label("ended while the others still wait for %s",
                                fact->jobs->ranks.count > 1 ? "them" : "it");
    return (struct wording){
        .message = alloc_printf("In job %s, %s %s.", job->name, who.text, how.text),
        .headline = alloc_printf("%s %s", who.text, how.text),
        .fix = is_first
                   ? ending_advice(input->cluster)
                   : alloc_printf("Look in the job's output for the last words of %s.", who.text),
    };
}

const struct check rank_died_check = {
    .id = "rank-died",
    .scope = SCOPE_CLUSTER,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .explains = ALL_LOSSES,
    .ends_job = true,
    .is_event = true,
    .is_urgent = true,
    .fault = "a rank has died",
    .run = run,
    .describe = describe,
};
