/* The findings that take a look at a whole job, or at all nodes. */
#include "findings/job_checks.h"

#include <stdlib.h>

#include "findings/software.h"
#include "model/other_load.h"
#include "placement/advice.h"
#include "util/alloc.h"
#include "util/numbers.h"

enum { START_UP_SECONDS = 5, IDLE_BELOW = 3, BUSY_FROM = 50 };

/* Nodes in ascending order, each once. Zeroed is empty. */
struct node_set {
    size_t *nodes;
    size_t count;
};

static void add_node(struct node_set *set, size_t node)
{
    if (!set->count || set->nodes[set->count - 1] != node)
        *ARRAY_PUSH(set->nodes, set->count) = node;
}

static struct label name_nodes(const struct cluster *cluster, const struct node_set *set)
{
    char *names = cluster_fold(cluster, set->nodes, set->count);
    const struct label label = text_shorten(names, 60);
    free(names);
    return label;
}

/* The finding takes over the nodes. */
static void add(struct findings *findings, const char *id, enum severity severity,
                struct node_set set, char *message, char *fix)
{
    struct finding *finding = findings_add(findings, id, severity, message, fix);
    finding->nodes = set.nodes;
    finding->node_count = set.count;
}

static struct node_set nodes_of(const struct placement *placement)
{
    struct node_set set = { 0 };
    for (size_t p = 0; p < placement->share_count; p++)
        add_node(&set, placement->shares[p].node);
    return set;
}

static const struct rank *ranks_of(const struct cluster *cluster, const struct node_share *share)
{
    return cluster->nodes[share->node].ranks + share->placement.first;
}

void job_check_setup(struct findings *findings, const struct cluster *cluster,
                     const struct placement *placement)
{
    struct software_mismatch mismatch;
    if (software_compare(cluster, placement, &mismatch)) {
        const struct node_set set = { mismatch.nodes, mismatch.node_count };
        add(findings, "software-mismatch", SEVERITY_WARNING, set,
            alloc_printf("Job %s has %s on %s, but %s on %s.", placement->job->id, mismatch.odd,
                         name_nodes(cluster, &set).text, mismatch.usual, mismatch.usual_node),
            alloc_string("Load the same modules on all nodes, and have the launcher pass "
                         "LD_LIBRARY_PATH on."));
    }
    if (placement->policies != 1 << POLICY_UNBOUND)
        return;
    const struct node_share *reference = &placement->shares[placement->reference];
    const struct ranktop_placement_request request =
        advice_request(cluster->nodes[reference->node].topo, RANKTOP_OWN_CORES, LEVEL_NONE,
                       reference->placement.count, ranks_of(cluster, reference)->busy_threads);
    add(findings, "unbound", SEVERITY_INFO, nodes_of(placement),
        alloc_printf("Job %s is not bound: the kernel may move its ranks between all its CPUs.",
                     placement->job->id),
        placement->job->plugin
            ? advice_sentence(placement->job, &request, "If that is not meant, bind them")
            : alloc_string("If that is not meant, set OMP_PLACES=cores and OMP_PROC_BIND=close."));
}

/* Only then is a rank that is not seen known not to be there. */
static bool sees_all(const struct cluster *cluster, const struct placement *placement)
{
    if (!cluster->info->scheduler || !placement->job->plugin ||
        cluster_count_state(cluster, NODE_UP) != cluster->count)
        return false;
    for (const struct node_share *share = placement->shares;
         share < placement->shares + placement->share_count; share++)
        for (size_t i = 0; i < share->placement.count; i++)
            if (cluster->nodes[share->node].uptime - ranks_of(cluster, share)[i].process->start <
                START_UP_SECONDS * TICKS_PER_SECOND)
                return false;
    return true;
}

static void check_numbers(struct findings *findings, const struct cluster *cluster,
                          const struct placement *placement)
{
    struct number_list missing = { 0 }, twice = { 0 };
    const struct rank_ref *example = NULL;
    const long end = placement->size + cluster->rules.base;
    long next = cluster->rules.base;
    for (const struct rank_ref *ref = placement->ranks;
         ref < placement->ranks + placement->rank_count; ref++) {
        if (ref->number < next) {
            number_list_add(&twice, ref->number);
            example = example ? example : ref;
        } else if (ref->number > next && next < end) {
            number_list_add_range(&missing, next, (ref->number < end ? ref->number : end) - 1);
        }
        next = ref->number + 1;
    }
    if (next < end)
        number_list_add_range(&missing, next, end - 1);
    if ((!missing.count && !example) || !sees_all(cluster, placement))
        return;
    if (missing.count && !placement->job->was_whole) /* else they have ended, as ranks do */
        add(findings, "missing-rank", SEVERITY_WARNING, nodes_of(placement),
            alloc_printf("Job %s should have %ld ranks, but none of its nodes has rank %s.",
                         placement->job->id, placement->size,
                         number_list_finish(&missing, 40).text),
            alloc_string("Look in the job's output for a rank that ended early, and check that the "
                         "launcher uses the scheduler's nodes."));
    if (example)
        add(findings, "duplicate-rank", SEVERITY_WARNING, nodes_of(placement),
            alloc_printf(
                "Job %s has rank %s more than once: rank %ld is pid %d on %s and pid %d on %s.",
                placement->job->id, number_list_finish(&twice, 40).text, example->number,
                example[-1].pid, cluster->nodes[example[-1].node].name, example->pid,
                cluster->nodes[example->node].name),
            alloc_string("Start the program with the launcher of its own MPI library, and look for "
                         "processes left from an earlier run."));
}

static bool is_idle(const struct rank *rank)
{
    return !rank->stopped && rank->run < IDLE_BELOW && !(rank->wait >= IDLE_BELOW);
}

static void check_idle_ranks(struct findings *findings, const struct cluster *cluster,
                             const struct placement *placement)
{
    struct node_set set = { 0 };
    size_t busy = 0;
    int pu = -1;
    for (const struct node_share *share = placement->shares;
         share < placement->shares + placement->share_count; share++) {
        const struct rank *ranks = ranks_of(cluster, share);
        for (size_t i = 0;
             cluster->nodes[share->node].state == NODE_UP && i < share->placement.count; i++) {
            busy += ranks[i].run >= BUSY_FROM;
            pu = !set.count && is_idle(&ranks[i]) ? ranks[i].process->last_cpu : pu;
            if (is_idle(&ranks[i]))
                add_node(&set, share->node);
        }
    }
    if (!set.count || busy * 2 < placement->rank_count) {
        free(set.nodes);
        return;
    }
    struct number_list idle = { 0 };
    for (const struct rank_ref *ref = placement->ranks;
         ref < placement->ranks + placement->rank_count; ref++) {
        const struct rank *rank = node_rank_of(&cluster->nodes[ref->node], ref->pid);
        if (rank && is_idle(rank) && cluster->nodes[ref->node].state == NODE_UP)
            number_list_add(&idle, ref->number);
    }
    add(findings, "idle-rank", SEVERITY_INFO, set,
        alloc_printf("%s %s of job %s %s idle on %s, while %zu %s busy.",
                     idle.count == 1 ? "Rank" : "Ranks", number_list_finish(&idle, 40).text,
                     placement->job->id, idle.count == 1 ? "is" : "are",
                     name_nodes(cluster, &set).text, busy, busy == 1 ? "is" : "are"),
        alloc_string("Ranks that wait in MPI look busy, so this may be what they wait for: look "
                     "for slow input or output."));
    findings->items[findings->count - 1].pu = pu;
}

void job_check_progress(struct findings *findings, const struct cluster *cluster,
                        const struct placement *placement)
{
    check_numbers(findings, cluster, placement);
    check_idle_ranks(findings, cluster, placement);
}

static bool may_hide_ranks(const struct node *node)
{
    for (size_t i = 0; i < node->process_count; i++)
        if (process_is_other_work(node->processes[i]) && !node->processes[i]->readable)
            return true;
    return false;
}

void job_check_nodes(struct findings *findings, const struct cluster *cluster,
                     const struct placement *placements, size_t count)
{
    bool *used = alloc_zeroed(cluster->count, sizeof *used), any = false;
    for (size_t j = 0; j < count; j++)
        for (size_t p = 0; !placements[j].is_other && p < placements[j].share_count; p++)
            any = used[placements[j].shares[p].node] = true;
    struct node_set set = { 0 };
    for (size_t i = 0; any && i < cluster->count; i++) {
        const struct node *node = &cluster->nodes[i];
        if (!used[i] && node->state == NODE_UP && !node->same_as && !may_hide_ranks(node))
            add_node(&set, i);
    }
    if (set.count)
        add(findings, "idle-node", SEVERITY_INFO, set,
            alloc_printf("No rank runs on %s.", name_nodes(cluster, &set).text),
            alloc_string("If the job should use them all, check its rank count, and that the "
                         "launcher is given the hostfile."));
    free(used);
}
