/* remote-memory: most of a bound rank's own memory is on other sockets. */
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

static const char *obstacle(const struct cluster *cluster, const struct node *node)
{
    (void)cluster;
    if (!node->ranks.count || !node->machine.topo ||
        node->machine.topo->levels[LEVEL_SOCKET].count < 2)
        return NULL;
    EACH_RANK (rank, node)
        if (process_details(rank->process)->memory)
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
        if (split.far < MIN_FAR_BYTES || split.far * 2 <= split.total)
            continue;
        if (!facts->count)
            facts_add(facts)->value = (double)split.far;
        fact_add_rank(facts_only(facts), rank);
        fact_add_cpus(facts_only(facts), rank->cpus);
    }
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct rank *rank = example_rank(input, facts->items[0]);
    const struct memory_split split = split_memory(input->node->machine.topo, rank);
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
    .run = run,
    .describe = describe,
};
