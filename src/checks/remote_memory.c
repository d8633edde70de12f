/* remote-memory: most of a bound rank's own memory is on other sockets, or on one of its several
 * NUMA nodes. */
#include "facts/check.h"
#include "facts/helpers.h"
#include "util/alloc.h"

/* Less is not worth a warning, wherever it is. */
enum { MIN_FAR_BYTES = 8 << 20 };

struct memory_split {
    int socket; /* the one that the rank is bound within, or -1 */
    uint64_t total, far;
};

/* NUMA nodes within a socket are near each other. */
static bool is_far(const struct topo *topo, int socket, unsigned numa)
{
    hwloc_obj_t node = hwloc_get_numanode_obj_by_os_index(topo->tree, numa);
    return node && !hwloc_bitmap_iszero(node->cpuset) &&
           !hwloc_bitmap_intersects(node->cpuset,
                                    topo->levels[LEVEL_SOCKET].objects[socket]->cpuset);
}

static struct memory_split split_memory(const struct topo *topo, const struct rank *rank)
{
    const struct process *process = rank->process;
    struct memory_split split = { .socket = topo_domain_of(topo, LEVEL_SOCKET, rank->cpus) };
    for (size_t i = 0; split.socket >= 0 && i < process_details(process)->memory_count; i++) {
        split.total += process_details(process)->memory[i].bytes;
        if (is_far(topo, split.socket, process_details(process)->memory[i].node))
            split.far += process_details(process)->memory[i].bytes;
    }
    return split;
}

/* A rank's threads on several NUMA nodes, which all have their memory on one. */
struct crowding {
    int nodes; /* with busy threads of the rank; 0 if its memory is spread out */
    struct numa_bytes fullest;
    uint64_t total;
};

static struct crowding crowding_of(const struct topo *topo, const struct rank *rank)
{
    enum { MIN_BYTES = 256 << 20, MOST_PERCENT_ON_ONE = 90 };
    const struct process_details *details = process_details(rank->process);
    struct crowding crowding = { 0 };
    LOCAL_BITMAP(cpus);
    EACH_ITEM (struct numa_bytes, share, details->memory, details->memory_count) {
        crowding.total += share->bytes;
        crowding.fullest = share->bytes > crowding.fullest.bytes ? *share : crowding.fullest;
    }
    if (crowding.total < MIN_BYTES ||
        crowding.fullest.bytes / MOST_PERCENT_ON_ONE < crowding.total / 100)
        return crowding;
    EACH_ITEM (struct thread, thread, rank->process->threads, rank->process->thread_count)
        if (thread_is_busy(thread) && thread->cpu >= 0)
            hwloc_bitmap_set(cpus, (unsigned)thread->cpu);
    const struct domains *numa = &topo->levels[LEVEL_NUMA];
    int cores = 0;
    for (int i = 0; i < numa->count; i++) {
        if (hwloc_bitmap_intersects(numa->objects[i]->cpuset, cpus)) {
            crowding.nodes++;
            cores += topo_count_cores(topo, numa->objects[i]->cpuset);
        }
    }
    /* A few threads do not fill one node's bandwidth, and the kernel may move them there. */
    if (crowding.nodes < 2 || 2 * rank->busy_threads <= cores)
        crowding.nodes = 0;
    return crowding;
}

static bool is_far_from_memory(struct memory_split split)
{
    return split.far >= MIN_FAR_BYTES && split.far * 2 > split.total;
}

static const char *obstacle(const struct cluster *cluster, const struct node *node)
{
    (void)cluster;
    if (!node->ranks.count || !node->machine.topo || node->machine.topo->numa_count < 2)
        return NULL;
    for (size_t i = 0; node->processes.has_memory && i < node->ranks.count; i++)
        if (process_details(node->ranks.items[i].process)->memory)
            return NULL;
    return "where the ranks' memory is has not been read";
}

static void run(const struct check_input *input, struct facts *facts)
{
    const struct job_on_node *job = &input->job;
    EACH_ITEM (struct rank, rank, job->ranks, job->count) {
        if (rank->stopped || !process_details(rank->process)->memory_count)
            continue;
        const struct memory_split split = split_memory(job->node->machine.topo, rank);
        const struct crowding crowding = crowding_of(job->node->machine.topo, rank);
        if (!is_far_from_memory(split) && !crowding.nodes)
            continue;
        if (!facts->count)
            facts_add(facts)->value =
                (double)(is_far_from_memory(split) ? split.far : crowding.fullest.bytes);
        fact_add_rank(facts_only(facts), rank);
        fact_add_cpus(facts_only(facts), rank->cpus);
    }
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct rank *rank = example_rank(input, facts->items[0]);
    const struct memory_split split = split_memory(input->node->machine.topo, rank);
    const struct crowding crowding = crowding_of(input->node->machine.topo, rank);
    if (!is_far_from_memory(split))
        return (struct wording){
            .message = alloc_printf(
                "%s runs on %d NUMA nodes, but %s of its %s are on NUMA node %u.%s",
                rank_text(rank).text, crowding.nodes, text_bytes(crowding.fullest.bytes).text,
                text_bytes(crowding.total).text, crowding.fullest.node,
                other_ranks_text(facts->items[0]).text),
            .fix = alloc_string("Have each thread be the first to touch its own data, or give each "
                                "NUMA node a rank of its own."),
        };
    return (struct wording){
        .message =
            alloc_printf("%s runs on socket %d, but %s of its %s are on other sockets.%s",
                         rank_text(rank).text, split.socket, text_bytes(split.far).text,
                         text_bytes(split.total).text, other_ranks_text(facts->items[0]).text),
        .fix = alloc_string(
            "Drop any numactl --membind, see that the socket's memory is not full, and "
            "bind ranks before they first touch theirs."),
    };
}

const struct check remote_memory_check = {
    .id = "remote-memory",
    .scope = SCOPE_JOB_ON_NODE,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .slows_ranks = true,
    .obstacle = obstacle,
    .headline = "Ranks are far from their memory",
    .explains = 1 << LOSS_IMBALANCE,
    .run = run,
    .describe = describe,
};
