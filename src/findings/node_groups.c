/* Orders and groups nodes. */
#include "findings/node_groups.h"

#include <math.h>
#include <stdlib.h>

#include "figures/figures.h"
#include "util/alloc.h"
#include "util/hash.h"

enum { MOST_CULPRITS = 20, ALIKE_WITHIN_PERCENT = 10, BUSY_CORE = 60, ODD_CORE_IN = 32 };

float node_waiting(const struct node *node)
{
    return (float)figure_value(figure_named(OF_NODE, "waiting"),
                               (struct figure_target){ .node = node });
}

float node_work(const struct node *node)
{
    return node->sample.busy - (isnan(node_waiting(node)) ? 0 : node_waiting(node));
}

size_t node_groups_culprit(const struct analysis *analysis, const struct finding *finding,
                           const struct rank_ref **suspect)
{
    const struct placement *placement = finding->job && finding->check->scope == SCOPE_JOB
                                            ? placements_find(&analysis->placements, finding->job)
                                            : NULL;
    const struct number_list *suspects = finding_suspects(finding);
    for (size_t i = 0; placement && suspects->count &&
                       2 * suspects->count <= placement->rank_count && i < placement->rank_count;
         i++) {
        if (number_list_has(suspects, placement->ranks[i].number)) {
            *suspect = &placement->ranks[i];
            return placement->ranks[i].node;
        }
    }
    return finding->nodes.items[0];
}

/* Warnings, then nodes that are lost, then notes on jobs, then nodes with ranks. */
size_t *node_groups_trouble(const struct analysis *analysis)
{
    const struct cluster *cluster = analysis->cluster;
    const struct findings *findings = &analysis->engine.findings;
    const size_t lost = 2 * findings_warnings(findings), fine = 2 * findings->count + 1;
    size_t *trouble = alloc_zeroed(cluster->count, sizeof *trouble);
    for (size_t i = 0; i < cluster->count; i++)
        trouble[i] =
            cluster->nodes[i].link.state > NODE_UP ? lost : fine + !cluster->nodes[i].ranks.count;
    for (size_t f = 0; f < findings->count; f++) {
        const struct finding *finding = findings->items[f];
        const bool warns = finding->severity == SEVERITY_WARNING;
        const struct rank_ref *suspect = NULL;
        if (!finding->nodes.count || (!warns && !finding->job))
            continue;
        const size_t culprit =
            f < MOST_CULPRITS ? node_groups_culprit(analysis, finding, &suspect) : 0;
        EACH_ITEM (size_t, node, finding->nodes.items, finding->nodes.count) {
            const size_t own = 2 * f + !warns + !(suspect && *node == culprit);
            trouble[*node] = own < trouble[*node] ? own : trouble[*node];
        }
    }
    return trouble;
}

struct likeness {
    uint64_t key; /* of what must be the same */
    size_t position;
    size_t leader; /* the position of the first that it is like */
    float work, busy;
    int busy_cores;
};

static struct likeness likeness_of(const struct analysis *analysis, size_t index, size_t position,
                                   size_t trouble)
{
    const struct node *node = &analysis->cluster->nodes[index];
    const struct node_placements *jobs = &analysis->placements.nodes[index];
    struct likeness like = { hash_add(1, position), position, .leader = position };
    if (node->link.state != NODE_UP || node->same_as || !node->machine.topo ||
        isnan(node->sample.busy))
        return like;
    like.key = hash_add(hash_add(hash_add(trouble + 2, (uintptr_t)node->machine.topo),
                                 analysis->engine.nodes[index].warnings),
                        node->machine.devices.count);
    EACH_ITEM (struct node_placement, job, jobs->jobs, jobs->count) {
        const uint64_t parts[] = { job->job_index, job->count, job->policies, job->level,
                                   (uint64_t)job->cores };
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            like.key = hash_add(like.key, parts[i]);
    }
    like.work =
        node->sample.busy - node->history.rank_load.waiting / (float)node->machine.topo->core_count;
    like.busy = node->sample.busy;
    for (int core = 0; core < node->machine.topo->core_count; core++)
        like.busy_cores += node_core_busy(node, core) >= BUSY_CORE;
    return like;
}

static bool is_like(const struct likeness *a, const struct likeness *b)
{
    return fabsf(a->work - b->work) <= ALIKE_WITHIN_PERCENT &&
           fabsf(a->busy - b->busy) <= ALIKE_WITHIN_PERCENT &&
           ODD_CORE_IN * abs(a->busy_cores - b->busy_cores) <= a->busy_cores;
}

static int by_key(const void *left, const void *right)
{
    const struct likeness *a = left, *b = right;
    return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->position, b->position);
}

static int by_leader(const void *left, const void *right)
{
    const struct likeness *a = left, *b = right;
    return a->leader != b->leader ? COMPARE(a->leader, b->leader)
                                  : COMPARE(a->position, b->position);
}

static void find_leaders(struct likeness *all, size_t count)
{
    AUTO_FREE const struct likeness **leaders = alloc_zeroed(count, sizeof *leaders);
    AUTO_FREE size_t *sizes = alloc_zeroed(count, sizeof *sizes);
    qsort(all, count, sizeof *all, by_key);
    for (size_t i = 0, leader_count = 0; i < count; i++) {
        size_t at = 0;
        if (i && all[i].key != all[i - 1].key)
            leader_count = 0;
        while (at < leader_count && !is_like(leaders[at], &all[i]))
            at++;
        if (at == leader_count)
            leaders[leader_count++] = &all[i];
        sizes[all[i].leader = leaders[at]->position]++;
    }
    for (size_t i = 0; i < count; i++)
        if (sizes[all[i].leader] < LEAST_ALIKE)
            all[i].leader = all[i].position;
    qsort(all, count, sizeof *all, by_leader);
}

struct node_groups node_groups_of(const struct analysis *analysis, const size_t *nodes,
                                  size_t count, const size_t *trouble)
{
    struct node_groups groups = { alloc_zeroed(count, sizeof *groups.nodes),
                                  .items = alloc_zeroed(count, sizeof *groups.items) };
    AUTO_FREE struct likeness *all = alloc_zeroed(count, sizeof *all);
    for (size_t i = 0; i < count; i++)
        all[i] = trouble ? likeness_of(analysis, nodes[i], i, trouble[nodes[i]])
                         : (struct likeness){ .position = i, .leader = i };
    if (trouble)
        find_leaders(all, count);
    for (size_t i = 0; i < count; i++) {
        groups.nodes[i] = nodes[all[i].position];
        if (all[i].leader == all[i].position)
            groups.items[groups.count++].first = i;
        groups.items[groups.count - 1].count++;
    }
    return groups;
}

static int worst_first(const void *left, const void *right, void *context)
{
    const size_t *trouble = context, a = *(const size_t *)left, b = *(const size_t *)right;
    return trouble[a] != trouble[b] ? COMPARE(trouble[a], trouble[b]) : COMPARE(a, b);
}

struct node_groups node_groups_worst_first(const struct analysis *analysis, bool folds)
{
    const size_t count = analysis->cluster->count;
    AUTO_FREE size_t *trouble = node_groups_trouble(analysis),
                     *nodes = alloc_zeroed(count, sizeof *nodes);
    for (size_t i = 0; i < count; i++)
        nodes[i] = i;
    qsort_r(nodes, count, sizeof *nodes, worst_first, trouble);
    return node_groups_of(analysis, nodes, count, folds ? trouble : NULL);
}

void node_groups_clear(struct node_groups *groups)
{
    free(groups->nodes);
    free(groups->items);
    *groups = (struct node_groups){ 0 };
}
