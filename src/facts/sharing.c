/* Demands with too few places. */
#include "facts/sharing.h"

#include "facts/helpers.h"
#include "placement/threading.h"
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

bool sharing_is_ruled_out(const struct node *node)
{
    AUTO_FREE bool *is_taken =
        alloc_zeroed((size_t)node->machine.topo->core_count, sizeof *is_taken);
    bool is_apart = !node->ranks.thread_hash && !node->processes.masks_changed;
    for (size_t i = 0; is_apart && i < node->ranks.count; i++) {
        const struct rank *rank = &node->ranks.items[i];
        const int core = topo_core_of(node->machine.topo, hwloc_bitmap_first(rank->cpus));
        is_apart = rank->busy_threads <= 1 && core >= 0 && !is_taken[core] &&
                   rank->process->thread_count && rank->cpus == rank->process->threads->mask;
        if (is_apart)
            is_taken[core] = true;
    }
    return is_apart;
}

struct oversubscriptions sharing_find(const struct node *node, const struct demand *demands,
                                      size_t count, enum place_kind kind)
{
    AUTO_FREE hwloc_const_bitmap_t *places = alloc_zeroed(count, sizeof *places);
    AUTO_FREE hwloc_bitmap_t *cores = alloc_zeroed(count, sizeof *cores);
    for (size_t i = 0; i < count; i++) {
        if (kind == PLACE_CORE)
            topo_cores_of(node->machine.topo, demands[i].cpus, cores[i] = cpus_create());
        places[i] = cores[i] ? cores[i] : demands[i].cpus;
    }
    const struct oversubscriptions found = oversubscriptions_find(places, count);
    for (size_t i = 0; i < count; i++)
        hwloc_bitmap_free(cores[i]);
    return found;
}

void sharing_add_fact(struct facts *facts, const struct demands *demands,
                      const struct oversubscription *group)
{
    struct fact *fact = facts_add(facts);
    const struct rank *last = NULL;
    EACH_BIT (task, group->tasks) {
        const struct demand *demand = &demands->items[task];
        if (demand->rank != last)
            fact_add_rank(fact, demand->rank);
        last = demand->rank;
        fact_add_cpus(fact, demand->cpus);
    }
    fact->value = (double)hwloc_bitmap_weight(group->tasks) / hwloc_bitmap_weight(group->places);
}

struct job_on_node sharing_job_to_move(const struct check_input *input,
                                       const struct demands *demands,
                                       const struct oversubscription *group)
{
    int task = hwloc_bitmap_first(group->tasks);
    while (task != hwloc_bitmap_last(group->tasks) &&
           placements_is_other(input->placements, demands->items[task].rank->job))
        task = hwloc_bitmap_next(group->tasks, task);
    return check_job_on_node(input, demands->items[task].rank->job);
}

const char *sharing_busy_noun(const struct job_on_node *job)
{
    AUTO_CLEAR(demands_clear) struct demands demands = demands_on(job->node);
    const bool has_workers = threading_of(job, &demands).has_workers;
    return has_workers ? "busy processes" : "busy threads";
}

/* What several groups of the same jobs come to. */
struct sharing_total {
    int demands, places;
    hwloc_bitmap_t cpus; /* the caller's */
};

static struct sharing_total add_up(const struct topo *topo, const struct facts *facts,
                                   enum place_kind kind, hwloc_bitmap_t cpus)
{
    struct sharing_total total = { .cpus = cpus };
    LOCAL_BITMAP(places);
    for (size_t i = 0; i < facts->count; i++) {
        places_of(topo, facts->items[i]->cpus, kind, places);
        total.demands += (int)lround(facts->items[i]->value * hwloc_bitmap_weight(places));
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
    return text_count((size_t)count, kind == PLACE_CORE ? "core" : "CPU");
}

/* "jobs A and B", "jobs A, B and C", "2 launches of job A". */
static char *jobs_text(const struct fact *fact)
{
    struct buffer text = { 0 };
    size_t alike = 1;
    while (alike < fact->job_count &&
           strcmp(fact->jobs[alike].job->name, fact->jobs->job->name) == 0)
        alike++;
    if (alike == fact->job_count)
        return alloc_printf("%zu launches of job %s", alike, fact->jobs->job->name);
    for (size_t i = 0; i < fact->job_count && i < MAX_JOBS_NAMED; i++) {
        buffer_append(&text, i + 1 == fact->job_count ? " and " : ", ", "%s%s", i ? "" : "jobs ",
                      fact->jobs[i].job->name);
    }
    if (fact->job_count > MAX_JOBS_NAMED)
        buffer_printf(&text, " and %zu more", fact->job_count - MAX_JOBS_NAMED);
    return buffer_take(&text);
}

static bool has_threads(const struct node *node)
{
    EACH_RANK (rank, node)
        if (rank->busy_threads > 1)
            return true;
    return false;
}

/* "4 ranks", or "8 busy threads" where ranks have several. */
static struct label demands_text(const struct check_input *input, struct sharing_total total)
{
    return text_label("%d %s", total.demands,
                      has_threads(input->node) ? sharing_busy_noun(&input->job)
                                               : text_plural(2, job_noun(input->job.job)).text);
}

static struct wording describe_collision(const struct check_input *input, const struct fact *fact,
                                         struct sharing_total total, enum place_kind kind)
{
    LOCAL_BITMAP(free_cores);
    job_on_node_free_cores(&input->job, free_cores);
    AUTO_FREE char *jobs = jobs_text(fact);
    return (struct wording){
        .message = alloc_printf("%s have %s on %s%s%s.", jobs, demands_text(input, total).text,
                                cpus_named(total.cpus).text,
                                kind == PLACE_CORE
                                    ? text_label(" (%s)", places_text(total.places, kind).text).text
                                    : "",
                                free_cores_text(free_cores).text),
        .fix = alloc_string(COLLISION_FIX),
    };
}

static struct wording describe_one_job(const struct check_input *input, const struct facts *facts,
                                       struct sharing_total total, enum place_kind kind)
{
    const struct number_list *ranks = &facts->items[0]->jobs[0].ranks;
    LOCAL_BITMAP(free_cores);
    LOCAL_BITMAP(cpus);
    LOCAL_BITMAP(places);
    job_on_node_free_cores(&input->job, free_cores);
    const struct sharing_total first =
        add_up(input->node->machine.topo, &(struct facts){ facts->items, 1 }, kind, cpus);
    places_of(input->node->machine.topo, cpus, kind, places);
    struct buffer message = { 0 };
    if (facts->count > 1 && kind == PLACE_PU) {
        AUTO_CLEAR(number_list_clear) struct number_list all = { 0 };
        EACH_POINTER (struct fact, fact, facts->items, facts->count)
            number_list_add_all(&all, &fact->jobs[0].ranks);
        return (struct wording){
            .message =
                alloc_printf("%s crowd onto %s%s: %s on %s.", demands_text(input, total).text,
                             places_text(total.places, kind).text, free_cores_text(free_cores).text,
                             ranks_text(input->job.job, &all).text, cpus_named(total.cpus).text)
        };
    }
    buffer_printf(&message, "%s ", ranks_text(input->job.job, ranks).text);
    if (has_threads(input->node))
        buffer_printf(&message, "%s %s on ", ranks->count == 1 ? "has" : "have",
                      demands_text(input, first).text);
    else
        buffer_printf(&message, "%s", kind == PLACE_CORE ? "are on " : "share ");
    if (kind == PLACE_CORE)
        buffer_printf(&message, "the hardware threads of core%s %s", first.places > 1 ? "s" : "",
                      cpus_label(places, 30).text);
    else
        buffer_printf(&message, "%s", cpus_named(places).text);
    buffer_printf(&message, "%s.", free_cores_text(free_cores).text);
    if (facts->count > 1)
        buffer_printf(&message, " In all, %s share %s.", demands_text(input, total).text,
                      places_text(total.places, kind).text);
    return (struct wording){ .message = buffer_take(&message) };
}

struct wording sharing_describe(const struct check_input *input, const struct facts *facts,
                                enum place_kind kind)
{
    LOCAL_BITMAP(cpus);
    const struct sharing_total total = add_up(input->node->machine.topo, facts, kind, cpus);
    if (facts->items[0]->job_count > 1)
        return describe_collision(input, facts->items[0], total, kind);
    return describe_one_job(input, facts, total, kind);
}
