/* unused-cores: a tenth or more of the cores that a batch job holds on a node are idle. */
#include "facts/check.h"
#include "facts/helpers.h"
#include "model/batch.h"
#include "protocol/runtimes.h"
#include "util/alloc.h"

/* 0 if nothing says that any cores are the job's. */
static int cores_held(const struct check_input *input, const struct rank *rank)
{
    const struct topo *topo = input->node->machine.topo;
    if (confining_cpuset(topo, rank))
        return topo_count_cores(topo, rank_cpuset(rank));
    if (!input->cluster->info->batch_job)
        return 0;
    return batch_fewest_cores(input->cluster->info, (size_t)(input->node - input->cluster->nodes),
                              topo);
}

static int cores_in_masks(const struct check_input *input)
{
    if (input->on_node->count == 1)
        return input->on_node->jobs->cores;
    LOCAL_BITMAP(cpus);
    EACH_RANK (rank, input->node)
        if (!placements_is_other(input->placements, rank->job))
            hwloc_bitmap_or(cpus, cpus, rank->cpus);
    return topo_count_cores(input->node->machine.topo, cpus);
}

/* In a cpuset any work counts, since the job's script may use the cores too; but tasks are all that
 * it runs. Elsewhere the job's cores cannot be told from others', and its ranks' work must do. 0 if
 * no rank is busy. */
static int cores_used(const struct check_input *input, const struct rank *example)
{
    const struct node *node = input->node;
    float run = 0;
    int busy = 0;
    LOCAL_BITMAP(cores);
    EACH_ITEM (struct node_job, own, node->ranks.jobs, node->ranks.job_count) {
        if (!placements_is_other(input->placements, own->job)) {
            run += own->run;
            busy += own->busy_threads;
        }
    }
    /* A script's commands may all be too brief to be seen. */
    const struct account of_tasks = time_spent_recent(&node->ranks.script);
    if (!busy)
        return node->ranks.are_tasks ? (int)roundf(account_running(&of_tasks)) : 0;
    if (example->job->is_tasks || !confining_cpuset(node->machine.topo, example))
        return (int)fmaxf(fminf((float)busy, (float)cores_in_masks(input)), roundf(run / 100));
    int used = 0;
    topo_cores_of(node->machine.topo, rank_cpuset(example), cores);
    EACH_BIT (core, cores)
        if (at_most_or_unknown(MIN_BUSY_PERCENT, node_core_busy(node, core)))
            used++;
    return used;
}

/* The fact is told once on a node, for the first launch that is watched. */
static void run(const struct check_input *input, struct facts *facts)
{
    const struct rank *rank = input->node->ranks.items, *end = rank + input->node->ranks.count;
    while (rank < end && placements_is_other(input->placements, rank->job))
        rank++;
    const int held = rank < end ? cores_held(input, rank) : 0;
    const int used = held > 1 ? cores_used(input, rank) : 0;
    if (!used || 100 * (held - used) < NOTED_LOSS * held)
        return;
    struct fact *fact = facts_add(facts);
    fact->value = held - used;
    fact_add_job(fact, rank->job);
}

/* A count of threads that is set, and is what keeps a lone task from using more. */
static const char *limiting_variable(const struct job_on_node *job, int used)
{
    const struct process *process = job->ranks->process;
    for (enum runtime runtime = 0; job->count == 1 && runtime < RUNTIME_COUNT; runtime++) {
        const char *name = runtimes[runtime].count_variable;
        if (process->program->runtimes >> runtime & 1 && process_number(process, name) == used)
            return name;
    }
    return NULL;
}

static void advise_more_threads(const struct job_on_node *job, const char *variable, int held,
                                struct wording *wording)
{
    const struct rank *rank = job->ranks;
    const long thread_limit = process_number(rank->process, "OMP_THREAD_LIMIT");
    struct promise *promise = &wording->promise;
    wording->fix = alloc_printf("%s=%ld limits its threads: export %s=%d.", variable,
                                process_number(rank->process, variable), variable, held);
    wording->look = "See whether that is meant, before you raise its number of threads.";
    *promise = (struct promise){ PROMISE_CHANGE, .threads = held };
    if (topo_count_cores(job->node->machine.topo, rank->cpus) < held)
        promise->limit =
            text_label("%s may use only %s", rank_text(rank).text, cpus_named(rank->cpus).text);
    else if (thread_limit > 0 && thread_limit < held)
        promise->limit = text_label("OMP_THREAD_LIMIT=%ld is set", thread_limit);
    promise->exceeds_limit = *promise->limit.text;
}

/* Only a whole run shows that cores can be given up, so that is for the summary to say. */
static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const int held = cores_held(input, input->job.ranks), idle = (int)facts->items[0]->value;
    const char *variable =
        input->job.job->is_tasks ? limiting_variable(&input->job, held - idle) : NULL;
    struct wording wording = { alloc_printf("%d of the job's %d cores %s idle.", idle, held,
                                            idle == 1 ? "is" : "are"),
                               .fix = NULL };
    if (job_is_misplaced(input))
        return wording;
    if (variable)
        advise_more_threads(&input->job, variable, held, &wording);
    else
        wording.fix = alloc_printf(
            "%s The summary of 'ranktop run' says how many cores to request.",
            input->job.job->is_tasks ? "This may be a serial phase, or a stage that the others "
                                       "wait for: 'ranktop where' shows what runs."
                                     : "Unless that is for the sake of memory, or a passing phase, "
                                       "the job has room for more ranks or threads.");
    return wording;
}

const struct check unused_cores_check = {
    .id = "unused-cores",
    .scope = SCOPE_NODE,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_INFO,
    .remedy = REMEDY_IF_NO_FIX,
    .headline = "The job's cores are idle",
    .explains = 1 << LOSS_UNUSED,
    .grading = GRADE_OF_LOSS,
    .is_about_time = true,
    .run = run,
    .describe = describe,
};
