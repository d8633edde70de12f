/* Ranks with too few places. */
#include "findings/sharing.h"

#include <stdlib.h>

#include "findings/helpers.h"
#include "placement/advice.h"
#include "util/alloc.h"

enum { MAX_JOBS_NAMED = 6 };

static void places_of(const struct topo *topo, hwloc_const_bitmap_t cpus, enum place_kind kind,
                      hwloc_bitmap_t places)
{
    if (kind == PLACE_CORE)
        topo_cores_of(topo, cpus, places);
    else
        hwloc_bitmap_copy(places, cpus);
}

struct oversubscriptions sharing_find(const struct node *node, enum place_kind kind)
{
    hwloc_bitmap_t *places = alloc_zeroed(node->rank_count, sizeof *places);
    for (size_t i = 0; i < node->rank_count; i++) {
        places[i] = cpus_create();
        if (!node->ranks[i].stopped)
            places_of(node->topo, node->ranks[i].cpus, kind, places[i]);
    }
    const struct oversubscriptions found =
        oversubscriptions_find((const hwloc_const_bitmap_t *)places, node->rank_count);
    for (size_t i = 0; i < node->rank_count; i++)
        hwloc_bitmap_free(places[i]);
    free(places);
    return found;
}

void sharing_add_fact(struct facts *facts, const struct node *node,
                      const struct oversubscription *group)
{
    struct fact *fact = facts_add(facts);
    EACH_BIT (task, group->tasks) {
        fact_add_rank(fact, &node->ranks[task]);
        fact_add_cpus(fact, node->ranks[task].cpus);
    }
    fact->value = (double)hwloc_bitmap_weight(group->tasks) / hwloc_bitmap_weight(group->places);
}

static bool is_ours(const struct check_input *input, const struct job *job)
{
    return !placements_find(input->placements, job)->is_other;
}

struct job_on_node sharing_job_to_move(const struct check_input *input,
                                       const struct oversubscription *group)
{
    const struct rank *ranks = input->node->ranks;
    const struct job *job = ranks[hwloc_bitmap_last(group->tasks)].job;
    EACH_BIT (task, group->tasks)
        if (is_ours(input, ranks[task].job))
            job = ranks[task].job;
    return check_job_on_node(input, job);
}

/* What several groups of the same jobs come to. */
struct sharing_total {
    int ranks, places;
    hwloc_bitmap_t cpus; /* the caller's */
};

static struct sharing_total add_up(const struct topo *topo, const struct facts *facts,
                                   enum place_kind kind, hwloc_bitmap_t cpus)
{
    struct sharing_total total = { .cpus = cpus };
    LOCAL_BITMAP(places);
    for (size_t i = 0; i < facts->count; i++) {
        total.ranks += (int)fact_rank_count(facts->items[i]);
        hwloc_bitmap_or(cpus, cpus, facts->items[i]->cpus);
    }
    places_of(topo, cpus, kind, places);
    total.places = hwloc_bitmap_weight(places);
    return total;
}

static struct label free_cores_text(hwloc_const_bitmap_t cores)
{
    const int count = hwloc_bitmap_weight(cores);
    if (count == 1)
        return text_label(" while core %d is free", hwloc_bitmap_first(cores));
    return count ? text_label(" while %d cores are free", count) : text_label("%s", "");
}

static struct label places_text(int count, enum place_kind kind)
{
    return text_count((size_t)count, kind == PLACE_CORE ? "core" : "PU");
}

/* "A and B", "A, B and C". */
static char *jobs_text(const struct fact *fact)
{
    struct buffer text = { 0 };
    for (size_t i = 0; i < fact->job_count && i < MAX_JOBS_NAMED; i++) {
        buffer_separate(&text, i + 1 == fact->job_count ? " and " : ", ");
        buffer_printf(&text, "%s", fact->jobs[i].job->id);
    }
    if (fact->job_count > MAX_JOBS_NAMED)
        buffer_printf(&text, " and %zu more", fact->job_count - MAX_JOBS_NAMED);
    return buffer_take(&text);
}

static struct wording describe_collision(const struct check_input *input, const struct fact *fact,
                                         struct sharing_total total, enum place_kind kind)
{
    struct job_on_node moved = input->job;
    size_t ours = 0;
    for (size_t i = 0; i < fact->job_count; i++) {
        if (is_ours(input, fact->jobs[i].job)) {
            moved = check_job_on_node(input, fact->jobs[i].job);
            ours++;
        }
    }
    LOCAL_BITMAP(free_cores);
    job_on_node_free_cores(&moved, free_cores);
    char *jobs = jobs_text(fact);
    char *what = alloc_printf("Give the jobs disjoint CPU sets, with job %s", moved.job->id);
    /* Flags for one job are a fix only if no job of the user's is left in a collision. */
    const bool moving_helps = (fact->job_count == 2 || ours == 1) &&
                              (size_t)hwloc_bitmap_weight(free_cores) >= moved.count;
    const struct wording wording = {
        alloc_printf("jobs %s have %d ranks on %s (P#%s)%s.", jobs, total.ranks,
                     places_text(total.places, kind).text, cpus_label(total.cpus, 30).text,
                     free_cores_text(free_cores).text),
        moving_helps ? advice_keep_to(&moved, free_cores, what)
                     : alloc_string("Give the jobs disjoint CPU sets, or run one after the other."),
    };
    free(jobs);
    free(what);
    return wording;
}

static struct wording describe_one_job(const struct check_input *input, const struct facts *facts,
                                       struct sharing_total total, enum place_kind kind)
{
    const struct fact *first = facts->items[0];
    LOCAL_BITMAP(free_cores);
    LOCAL_BITMAP(places);
    job_on_node_free_cores(&input->job, free_cores);
    places_of(input->node->topo, first->cpus, kind, places);
    struct buffer message = { 0 };
    buffer_printf(&message, "%s %s%s%s.", ranks_text(&first->jobs[0].ranks).text,
                  kind == PLACE_CORE ? "are on the hardware threads of core " : "share P#",
                  cpus_label(places, 30).text, free_cores_text(free_cores).text);
    if (facts->count > 1)
        buffer_printf(&message, " In all, %d ranks have %s.", total.ranks,
                      places_text(total.places, kind).text);
    const int excess = total.ranks - total.places;
    if (kind == PLACE_CORE || hwloc_bitmap_weight(free_cores) >= excess)
        return (struct wording){ buffer_take(&message),
                                 advice_for_goal(&input->job, RANKTOP_OWN_CORES, 1,
                                                 "Give each rank a core of its own") };
    return (struct wording){ buffer_take(&message),
                             alloc_printf("Start %s fewer on the node, or give the job more CPUs.",
                                          text_count((size_t)excess, "rank").text) };
}

struct wording sharing_describe(const struct check_input *input, const struct facts *facts,
                                enum place_kind kind)
{
    LOCAL_BITMAP(cpus);
    const struct sharing_total total = add_up(input->node->topo, facts, kind, cpus);
    if (facts->items[0]->job_count > 1)
        return describe_collision(input, facts->items[0], total, kind);
    return describe_one_job(input, facts, total, kind);
}
