/* spans-domains: a bound rank straddles sockets, though all ranks would fit without. */
#include <stdlib.h>

#include "facts/check.h"
#include "facts/helpers.h"
#include "util/alloc.h"

static int descending(const void *a, const void *b)
{
    return *(const int *)b - *(const int *)a;
}

/* The number of cores of each rank, the widest first. The caller frees them. */
static int *widths_of(const struct job_on_node *job)
{
    int *widths = alloc_zeroed(job->count, sizeof *widths);
    for (size_t i = 0; i < job->count; i++)
        widths[i] = topo_count_cores(job->node->machine.topo, job->ranks[i].cpus);
    qsort(widths, job->count, sizeof *widths, descending);
    return widths;
}

/* Pack the ranks into the sockets, widest first. */
static bool fit_in_sockets(const struct job_on_node *job, hwloc_const_bitmap_t open)
{
    const struct domains *sockets = &job->node->machine.topo->levels[LEVEL_SOCKET];
    AUTO_FREE int *room = alloc_zeroed((size_t)sockets->count, sizeof *room),
                  *widths = widths_of(job);
    LOCAL_BITMAP(cores);
    topo_cores_of(job->node->machine.topo, open, cores);
    EACH_BIT (core, cores)
        if (sockets->of_core[core] >= 0)
            room[sockets->of_core[core]]++;
    bool fits = true;
    for (size_t i = 0; fits && i < job->count; i++) {
        int socket = 0;
        while (socket < sockets->count && room[socket] < widths[i])
            socket++;
        fits = socket < sockets->count;
        if (fits)
            room[socket] -= widths[i];
    }
    return fits;
}

static void run(const struct check_input *input, struct facts *facts)
{
    const struct job_on_node *job = &input->job;
    const struct topo *topo = job->node->machine.topo;
    if (topo->levels[LEVEL_SOCKET].count < 2)
        return;
    LOCAL_BITMAP(open);
    LOCAL_BITMAP(used);
    node_placement_open_cpus(job->node, job->placement, open);
    EACH_ITEM (struct rank, rank, job->ranks, job->count) {
        hwloc_bitmap_or(used, used, rank->cpus);
        if (rank->stopped || hwloc_bitmap_weight(rank->cpus) < 2 ||
            topo_domain_of(topo, LEVEL_SOCKET, rank->cpus) >= 0 ||
            hwloc_bitmap_isincluded(open, rank->cpus))
            continue;
        fact_add_rank(facts_only(facts), rank);
        fact_add_cpus(facts_only(facts), rank->cpus);
    }
    if (facts->count && !fit_in_sockets(job, job_on_node_may_be_shared(job) ? used : open))
        facts_clear(facts);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct number_list *ranks = &facts->items[0]->jobs[0].ranks;
    const struct rank *rank = example_rank(input, facts->items[0]);
    return (struct wording){
        .message = alloc_printf(
            "%s straddle%s sockets (rank %ld has %s), though all ranks would fit without.",
            ranks_text(facts->items[0]->jobs->job, ranks).text, ranks->count == 1 ? "s" : "",
            rank->number, cpus_named(rank->cpus).text),
        .fix = alloc_string("Keep each rank within one socket."),
    };
}

const struct check spans_domains_check = {
    .id = "spans-domains",
    .scope = SCOPE_JOB_ON_NODE,
    .trigger = ON_BINDING,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .remedy = REMEDY_OF_PLACEMENT,
    .needs_launcher = true,
    .headline = "Ranks straddle sockets",

    .run = run,
    .describe = describe,
};
