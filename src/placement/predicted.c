/* A node as it would be if one job were started anew. Other jobs stay as they are. */
#include "placement/predicted.h"

#include <stdlib.h>

#include "util/alloc.h"

/* Threads that outnumber the cores share them in blocks. */
static void pin_thread(const struct topo *topo, hwloc_bitmap_t mask, int thread, int threads)
{
    LOCAL_BITMAP(cores);
    topo_cores_of(topo, mask, cores);
    const int count = hwloc_bitmap_weight(cores);
    int core = hwloc_bitmap_first(cores);
    for (int skip = threads > count ? thread * count / threads : thread; skip > 0; skip--)
        core = hwloc_bitmap_next(cores, core);
    if (core >= 0)
        hwloc_bitmap_and(mask, mask, topo->cores[core]->cpuset);
}

static void restart_rank(const struct topo *topo, struct rank *rank, struct process *process,
                         hwloc_const_bitmap_t mask, const struct prediction_input *input)
{
    *process = *rank->process;
    process->thread_count = (unsigned)input->threads;
    process->threads = alloc_zeroed(process->thread_count, sizeof *process->threads);
    rank->process = process;
    hwloc_bitmap_t cpus = cpus_create(); /* not shared, since this may run in any thread */
    rank->cpus = cpus;
    rank->busy_threads = input->threads;
    rank->stopped = false;
    for (int t = 0; t < input->threads; t++) {
        hwloc_bitmap_t own = alloc_check(hwloc_bitmap_dup(mask));
        if (input->pins_to_cores)
            pin_thread(topo, own, t, input->threads);
        hwloc_bitmap_or(cpus, cpus, own);
        process->threads[t] = (struct thread){ own, .run = 100 };
    }
}

static void restart_job(struct predicted *predicted, const struct job_on_node *job,
                        const struct prediction_input *input)
{
    struct node *node = &predicted->node;
    *node = *job->node;
    node->ranks.items =
        memcpy(alloc_zeroed(node->ranks.count, sizeof *node->ranks.items), job->node->ranks.items,
               node->ranks.count * sizeof *node->ranks.items);
    node->processes.items = NULL;
    node->processes.count = 0;
    for (size_t i = 0; i < job->node->processes.count; i++) {
        struct process *process = job->node->processes.items[i];
        if (process->rank >= 0 && node->ranks.items[process->rank].job != job->job)
            *ARRAY_PUSH(node->processes.items, node->processes.count) = process;
    }
    predicted->processes = alloc_zeroed(job->count, sizeof *predicted->processes);
    for (size_t i = 0; i < job->count; i++) {
        restart_rank(node->machine.topo, &node->ranks.items[job->placement->first + i],
                     &predicted->processes[i], input->masks[i], input);
        *ARRAY_PUSH(node->processes.items, node->processes.count) = &predicted->processes[i];
    }
}

struct predicted *predicted_create(const struct job_on_node *job, struct prediction_input input)
{
    struct predicted *predicted = alloc_zeroed(1, sizeof *predicted);
    restart_job(predicted, job, &input);
    predicted->info = *job->cluster->info;
    predicted->info.hosts.hosts += job->node - job->cluster->nodes;
    predicted->info.hosts.count = 1;
    predicted->cluster = (struct cluster){ .info = &predicted->info,
                                           .rules = job->cluster->rules,
                                           .nodes = &predicted->node,
                                           .count = 1 };
    struct node_placements *on_node = &predicted->on_node;
    size_t own = 0;
    for (size_t j = 0; j < job->node->ranks.job_count; j++) {
        if (job->node->ranks.jobs[j].job == job->job)
            own = j;
        *ARRAY_PUSH(on_node->jobs, on_node->count) =
            node_placement_of(&predicted->node, &job->node->ranks.jobs[j]);
    }
    predicted->job = job_on_node_of(&predicted->cluster, &predicted->node, &on_node->jobs[own]);
    return predicted;
}

void predicted_destroy(struct predicted *predicted)
{
    for (size_t i = 0; i < predicted->job.count; i++) {
        struct process *process = &predicted->processes[i];
        for (size_t t = 0; t < process->thread_count; t++)
            hwloc_bitmap_free((hwloc_bitmap_t)process->threads[t].mask);
        free(process->threads);
        hwloc_bitmap_free((hwloc_bitmap_t)predicted->job.ranks[i].cpus);
    }
    free(predicted->processes);
    free(predicted->on_node.jobs);
    free(predicted->node.processes.items);
    free(predicted->node.ranks.items);
    free(predicted);
}
