/* threads-confined: a rank, with its children, has more busy threads than PUs for them. */
#include <stdlib.h>

#include "findings/check.h"
#include "findings/helpers.h"
#include "placement/advice.h"
#include "placement/oversubscription.h"
#include "util/alloc.h"

/* Returns how many of the rank's busy threads are short of PUs, and sets `pus` to those
 * they have. */
static int find_confined(const struct node *node, const struct rank *rank, hwloc_bitmap_t pus)
{
    hwloc_const_bitmap_t *masks = NULL;
    size_t count = 0;
    for (size_t p = 0; p < node->process_count; p++) {
        const struct process *process = node->processes[p];
        for (size_t t = 0; process->rank == rank - node->ranks && t < process->thread_count; t++)
            if (thread_is_busy(&process->threads[t]))
                *ARRAY_PUSH(masks, count) = process->threads[t].mask;
    }
    struct oversubscriptions found = oversubscriptions_find(masks, count);
    int threads = 0;
    hwloc_bitmap_zero(pus);
    for (size_t i = 0; i < found.count; i++) {
        threads += hwloc_bitmap_weight(found.groups[i].tasks);
        hwloc_bitmap_or(pus, pus, found.groups[i].places);
    }
    hwloc_bitmap_and(pus, pus, node->topo->pus);
    oversubscriptions_clear(&found);
    free(masks);
    return threads;
}

static void run(const struct check_input *input, struct facts *facts)
{
    const struct job_on_node *job = &input->job;
    LOCAL_BITMAP(pus);
    for (const struct rank *rank = job->ranks; rank < job->ranks + job->count; rank++) {
        const int threads = rank->busy_threads > 1 ? find_confined(job->node, rank, pus) : 0;
        if (!threads)
            continue;
        if (!facts->count)
            facts_add(facts)->value = threads;
        fact_add_rank(facts_only(facts), rank);
        fact_add_cpus(facts_only(facts), pus);
    }
}

static char *fix_text(const struct job_on_node *job, const struct rank *rank)
{
    const int pus = hwloc_bitmap_weight(rank->cpus);
    if (pus >= rank->busy_threads)
        return alloc_string("The mask is wide enough, but threads are pinned onto each other: set "
                            "OMP_PLACES=cores and OMP_PROC_BIND=close.");
    LOCAL_BITMAP(cores);
    job_on_node_free_cores(job, cores);
    const int spare_each = hwloc_bitmap_weight(cores) / (int)job->count;
    if (!spare_each)
        return alloc_printf("Run at most %s per rank (OMP_NUM_THREADS=%d), or ask for more CPUs.",
                            text_count((size_t)pus, "thread").text, pus);
    topo_cores_of(job->node->topo, rank->cpus, cores);
    const int each = hwloc_bitmap_weight(cores) + spare_each;
    const int threads = each < rank->busy_threads ? each : rank->busy_threads;
    struct buffer what = { 0 };
    buffer_printf(&what, "The job has more CPUs than the mask. ");
    if (threads < rank->busy_threads)
        buffer_printf(&what, "Set OMP_NUM_THREADS=%d. ", threads);
    if (job->count == 1)
        buffer_printf(&what, "Turn the binding to cores off");
    else
        buffer_printf(&what, "Give each rank %d cores", threads);
    char *fix = advice_for_goal(job, job->count == 1 ? RANKTOP_UNBIND : RANKTOP_OWN_CORES, threads,
                                what.data);
    buffer_clear(&what);
    return fix;
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct fact *fact = facts->items[0];
    const struct rank *rank = example_rank(input, fact);
    LOCAL_BITMAP(pus);
    find_confined(input->node, rank, pus);
    return (struct wording){
        alloc_printf("rank %ld has %.0f busy threads on %s (P#%s).%s", rank->number, fact->value,
                     text_count((size_t)hwloc_bitmap_weight(pus), "PU").text,
                     cpus_label(pus, 30).text, other_ranks_text(fact).text),
        fix_text(&input->job, rank),
    };
}

const struct check threads_confined_check = {
    .id = "threads-confined",
    .scope = SCOPE_JOB_ON_NODE,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .run = run,
    .describe = describe,
};
