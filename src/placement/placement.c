/* The verdict on a job. Of its nodes with the most ranks, one with the commonest verdict is the
 * reference. The job gets that verdict, and the nodes that do not agree with it are listed. */
#include "placement/placement.h"

#include <assert.h>
#include <stdlib.h>

#include "model/activity.h"
#include "model/batch.h"
#include "util/alloc.h"
#include "util/numbers.h"

static int by_number(const void *left, const void *right)
{
    const struct rank_ref *a = left, *b = right;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return a->node != b->node ? COMPARE(a->node, b->node) : a->pid - b->pid;
}

/* A rank that has lost its variables is of the batch job of the process that it took them from. */
static char *batch_job_of(const struct cluster *cluster, const struct rank *rank)
{
    if (rank->job->is_tasks)
        return alloc_string(cluster->info->batch_job);
    for (const struct process *at = rank->process; at && at->rank == rank->process->rank;
         at = at->parent) {
        const struct batch_id id =
            batch_id_of(cluster->rules.registry, cluster->info->scheduler, at);
        if (*id.text)
            return alloc_string(id.text);
    }
    return NULL;
}

/* Marks the nodes whose ranks are as they were `before`. The caller frees the result. */
static bool *find_unchanged(const struct placement *placement, const struct placement *before)
{
    const size_t nodes = before ? before->parts[before->part_count - 1].node + 1 : 0;
    bool *is_same = alloc_zeroed(nodes, sizeof *is_same);
    for (size_t now = 0, then = 0;
         before && now < placement->part_count && then < before->part_count;) {
        const struct node_part *a = &placement->parts[now], *b = &before->parts[then];
        if (a->node == b->node)
            is_same[a->node] = a->placement.ranks_version == b->placement.ranks_version;
        now += a->node <= b->node;
        then += b->node <= a->node;
    }
    return is_same;
}

static void add_ranks(struct placement *placement, const struct cluster *cluster,
                      const struct node_part *part)
{
    const struct rank *ranks = placement_ranks(cluster, part);
    EACH_ITEM (struct rank, rank, ranks, part->placement.count)
        placement->ranks[placement->rank_count++] =
            (struct rank_ref){ (uint32_t)part->node, rank->process->pid, (uint32_t)rank->number };
}

/* Only the nodes that have changed are looked at. The others' ranks are merged in from the end. */
static void list_ranks(struct placement *placement, const struct placement *before,
                       const struct cluster *cluster)
{
    AUTO_FREE bool *is_same = find_unchanged(placement, before);
    size_t count = 0;
    for (size_t s = 0; s < placement->part_count; s++)
        count += placement->parts[s].placement.count;
    struct rank_ref *ranks = placement->ranks = alloc_resize(NULL, count, sizeof *ranks);
    EACH_PART (part, placement)
        if (!before || part->node > before->parts[before->part_count - 1].node ||
            !is_same[part->node])
            add_ranks(placement, cluster, part);
    sort_if_needed(ranks, placement->rank_count, sizeof *ranks, by_number);
    size_t fresh = placement->rank_count;
    placement->rank_count = count;
    for (size_t old = before ? before->rank_count : 0; old-- > 0;) {
        const struct rank_ref *kept = &before->ranks[old];
        while (is_same[kept->node] && fresh && by_number(&ranks[fresh - 1], kept) > 0)
            ranks[--count] = ranks[--fresh];
        if (is_same[kept->node])
            ranks[--count] = *kept;
    }
}

static void sum_up_parts(struct placement *placement, const struct cluster *cluster)
{
    placement->size = -1;
    EACH_PART (part, placement) {
        if (part->placement.size > placement->size)
            placement->size = part->placement.size;
        if (!placement->batch_job)
            placement->batch_job = batch_job_of(cluster, placement_ranks(cluster, part));
        placement->width = width_merge(placement->width, part->placement.width);
    }
}

struct turn {
    uint32_t node;
    size_t left;
};

/* Whether dealing `block` ranks to each node in turn, until it has its ranks, gives this order. */
static bool is_dealt(const struct placement *placement, struct turn *turns, size_t count,
                     size_t block)
{
    for (size_t next = 0; count;) {
        size_t kept = 0;
        for (size_t t = 0; t < count; t++) {
            for (size_t dealt = 0; dealt < block && turns[t].left; dealt++, turns[t].left--)
                if (placement->ranks[next++].node != turns[t].node)
                    return false;
            if (turns[t].left)
                turns[kept++] = turns[t];
        }
        count = kept;
    }
    return true;
}

static int compare_node(const void *node, const void *part)
{
    return COMPARE(*(const size_t *)node, ((const struct node_part *)part)->node);
}

static const struct node_part *part_on(const struct placement *placement, size_t node)
{
    return bsearch(&node, placement->parts, placement->part_count, sizeof *placement->parts,
                   compare_node);
}

static void judge_distribution(struct placement *placement)
{
    AUTO_FREE struct turn *turns = alloc_zeroed(placement->part_count, sizeof *turns);
    AUTO_FREE bool *met = alloc_zeroed(placement->part_count, sizeof *met);
    size_t count = 0, runs = 0, block = 0, run = 0;
    for (size_t i = 0; i < placement->rank_count; i++) {
        const uint32_t node = placement->ranks[i].node;
        run = i && node == placement->ranks[i - 1].node ? run + 1 : 1;
        if (run == 1)
            runs++;
        if (runs == 1)
            block = run;
        if (run > 1)
            continue;
        const struct node_part *part = part_on(placement, node);
        if (!met[part - placement->parts])
            turns[count++] = (struct turn){ node, part->placement.count };
        met[part - placement->parts] = true;
    }
    const bool is_in_turns = runs != count && is_dealt(placement, turns, count, block);
    placement->is_cyclic = is_in_turns && block == 1;
    placement->distribution = text_label("%s", runs == count ? "block" : "irregular");
    if (is_in_turns)
        placement->distribution =
            block == 1 ? text_label("cyclic") : text_label("block-cyclic:%zu", block);
}

/* Of the nodes with the most ranks, the first with the commonest verdict. */
static size_t find_reference(const struct placement *placement)
{
    size_t votes[LEVEL_COUNT + 1][1 << POLICY_COUNT] = { { 0 } }, most = 0, reference = 0, best = 0;
    EACH_PART (part, placement)
        if (part->placement.count > most)
            most = part->placement.count;
    for (size_t p = 0; p < placement->part_count; p++) {
        const struct node_placement *on_node = &placement->parts[p].placement;
        if (on_node->count == most)
            votes[on_node->level][on_node->policies]++;
    }
    for (size_t p = 0; p < placement->part_count; p++) {
        const struct node_placement *on_node = &placement->parts[p].placement;
        if (on_node->count == most && votes[on_node->level][on_node->policies] > best) {
            best = votes[on_node->level][on_node->policies];
            reference = p;
        }
    }
    return reference;
}

static policy_set fits_at(const struct node *node, const struct node_placement *on_node,
                          enum level level)
{
    if (level == LEVEL_NONE || on_node->policies == 1 << POLICY_UNBOUND)
        return on_node->policies;
    return node->machine.topo->levels[level].is_significant ? on_node->fits[level] : BOUND_POLICIES;
}

static bool agrees(const struct placement *placement, const struct cluster *cluster,
                   const struct node_part *part, policy_set policies, enum level level)
{
    const struct node_part *reference = &placement->parts[placement->reference];
    const struct node *node = &cluster->nodes[part->node];
    if (fits_at(node, &part->placement, level) & policies)
        return true;
    if (part->placement.count == reference->placement.count)
        return false;
    if (level == LEVEL_NONE)
        return policies == 1 << POLICY_UNBOUND ? part->placement.fills_open_cpus
                                               : policies == 1 << POLICY_IRREGULAR;
    return node_placement_starts(node, &part->placement, &cluster->nodes[reference->node],
                                 &reference->placement, level);
}

/* "scatter", "bunch and spread". */
static struct label policies_text(policy_set policies)
{
    struct label words = { "" };
    for (enum policy policy = 0; policy < POLICY_COUNT; policy++) {
        if (!(policies >> policy & 1))
            continue;
        const char *joint = policies >> (policy + 1) ? ", " : " and ";
        words = text_label("%s%s%s", words.text, *words.text ? joint : "", policy_names[policy]);
    }
    return words;
}

/* Where several policies fit, it says what that looks like. */
static struct label policy_words(policy_set policies, enum level level,
                                 const struct node_part *part, const struct cluster *cluster)
{
    const char *noun = job_noun(part->placement.job);
    const enum policy first = (enum policy)__builtin_ctz(policies | 1U << POLICY_IRREGULAR);
    const policy_set others = policies & (policies - 1);
    if (!others && level == LEVEL_NONE)
        return policies_text(policies);
    if (!others)
        return text_label("%s over %ss", policies_text(policies).text, level_names[level].noun);
    if (part->placement.count == 1)
        return text_label("one %s per node", noun);
    if (level == LEVEL_NONE)
        return text_label(cluster->nodes[part->node].machine.topo->levels[LEVEL_SOCKET].count == 1
                              ? "all on one socket"
                              : "scatter and bunch are alike here");
    if (first == POLICY_SCATTER &&
        part->placement.count <=
            (size_t)cluster->nodes[part->node].machine.topo->levels[level].count)
        return text_label("one %s per %s", noun, level_names[level].noun);
    if (first == POLICY_BUNCH) /* all are full, which is also spread */
        return text_label("bunch over %ss", level_names[level].noun);
    return text_label("%s over %ss (and also %s)", policy_names[first], level_names[level].noun,
                      policies_text(others).text);
}

struct label placement_policy_text(const struct placement *placement, const struct cluster *cluster)
{
    return policy_words(placement->policies, placement->level,
                        &placement->parts[placement->reference], cluster);
}

static struct label width_text(struct width width)
{
    switch (width.binding) {
    case BINDING_NONE:
        return text_label("%s", "");
    case BINDING_MIXED:
        return text_label(", bound to unlike numbers of CPUs");
    case BINDING_HWTHREAD:
        return text_label(", bound to one CPU each");
    case BINDING_CORE:
        return text_label(", bound to cores");
    case BINDING_CORES:
        return width.cores > 0 ? text_label(", bound to %d cores each", width.cores)
                               : text_label(", bound to several cores each");
    default:
        return text_label(", bound to %ss", level_names[width.binding].noun);
    }
}

static char *verdict_text(const struct placement *placement, const struct cluster *cluster)
{
    struct buffer words = { 0 };
    const struct node_placement *reference = &placement->parts[placement->reference].placement;
    const struct index_list *differing = &placement->differing;
    buffer_printf(&words, "%s%s", placement_policy_text(placement, cluster).text,
                  width_text(placement->width).text);
    size_t equal = 0;
    EACH_PART (part, placement)
        equal += part->placement.count == reference->count;
    if (equal > 1 && equal == placement->part_count && reference->count > 1 &&
        strcmp(placement->distribution.text, "block") == 0)
        buffer_printf(&words, ", blocks of %zu on %zu nodes", reference->count, equal);
    else if (placement->part_count > 1)
        buffer_printf(&words, ", %s across %zu nodes", placement->distribution.text,
                      placement->part_count);
    if (reference->one_domain && reference->count > 1)
        buffer_printf(&words, "; its cpuset holds only one %s", level_names[placement->level].noun);
    if (differing->count) {
        const struct node_part *part = part_on(placement, differing->items[0]);
        buffer_printf(
            &words, "; differs on %s (%s)",
            cluster_names(cluster, differing->items, differing->count).text,
            policy_words(part->placement.policies, part->placement.level, part, cluster).text);
    }
    if (placement->size > (long)placement->rank_count)
        buffer_printf(&words, "; %zu of %ld ranks seen", placement->rank_count, placement->size);
    return buffer_take(&words);
}

static void list_numbers(struct placement *placement)
{
    const struct rank_ref *const end = placement->ranks + placement->rank_count;
    for (const struct rank_ref *first = placement->ranks, *last; first < end; first = last + 1) {
        for (last = first; last + 1 < end && last[1].number == last->number + 1;)
            last++;
        number_list_add_range(&placement->numbers, first->number, last->number);
    }
}

void placement_judge(struct placement *placement, const struct placement *before,
                     const struct cluster *cluster)
{
    list_ranks(placement, before, cluster);
    list_numbers(placement);
    sum_up_parts(placement, cluster);
    judge_distribution(placement);
    placement->reference = find_reference(placement);
    const struct node_placement *reference = &placement->parts[placement->reference].placement;
    placement->level = reference->level;
    placement->policies = reference->policies;
    EACH_PART (part, placement) {
        if (!agrees(placement, cluster, part, placement->policies, placement->level))
            index_list_add(&placement->differing, part->node);
        else if (part->placement.count == reference->count)
            placement->policies &=
                fits_at(&cluster->nodes[part->node], &part->placement, reference->level);
    }
    if (placement->policies == 1 << POLICY_UNBOUND && !placement->differing.count)
        placement->width.binding = BINDING_NONE;
    placement->verdict = verdict_text(placement, cluster);
}

void placement_clear(struct placement *placement)
{
    free(placement->parts);
    free(placement->ranks);
    number_list_clear(&placement->numbers);
    index_list_clear(&placement->differing);
    free(placement->verdict);
    free(placement->batch_job);
}

struct label placement_owner_text(const struct placement *placement)
{
    if (placement->is_other)
        return text_label(placement->is_by_command ? ", not the command's" : ", another batch job");
    if (!placement->may_be_other)
        return (struct label){ "" };
    return text_label(placement->is_by_command ? ", perhaps not the command's"
                                               : ", perhaps of another batch job");
}

char *placement_name(const struct placement *placement)
{
    const struct job *job = placement->job;
    return alloc_printf("job %s, %s (%s%s)", job->name,
                        text_count(placement->rank_count, job_noun(job)).text, job_title(job),
                        placement_owner_text(placement).text);
}

char *placement_line(const struct placement *placement)
{
    char *name = placement_name(placement),
         *line = alloc_printf("%s: %s", name, placement->verdict);
    free(name);
    return line;
}

const struct rank *placement_ranks(const struct cluster *cluster, const struct node_part *part)
{
    return node_placement_ranks(&cluster->nodes[part->node], &part->placement);
}

const struct rank *placement_rank(const struct cluster *cluster, struct rank_ref ref)
{
    const struct rank *rank = node_rank_of(&cluster->nodes[ref.node], ref.pid);
    assert(rank);
    return rank;
}

bool placement_is_watched(const struct placement *placement, const struct cluster *cluster)
{
    for (size_t i = 0; !placement->is_other && i < placement->part_count; i++)
        if (cluster->nodes[placement->parts[i].node].link.state == NODE_UP)
            return true;
    return false;
}

enum expectation_result placement_meets(const struct placement *placement,
                                        const struct cluster *cluster, struct expectation expected,
                                        struct index_list *differing)
{
    const struct node_part *reference = &placement->parts[placement->reference];
    const struct topo *topo = cluster->nodes[reference->node].machine.topo;
    const bool at_level =
        expected.level != LEVEL_NONE && placement->policies != 1 << POLICY_UNBOUND &&
        !(placement->level == LEVEL_NONE && placement->policies == BOUND_POLICIES);
    const enum level level = at_level ? expected.level : placement->level;
    const policy_set wanted = 1U << expected.policy;
    if (at_level && !topo->levels[level].is_significant)
        return EXPECTATION_NO_LEVEL;
    if (!((at_level ? reference->placement.fits[level] : placement->policies) & wanted))
        return EXPECTATION_OTHER_POLICY;
    EACH_PART (part, placement)
        if (!agrees(placement, cluster, part, wanted, level))
            index_list_add(differing, part->node);
    return differing->count ? EXPECTATION_SOME_NODES : EXPECTATION_MET;
}

struct job_shares placement_job_shares(const struct placement *placement,
                                       const struct cluster *cluster)
{
    struct job_shares job = { .lacks_some = placement->job->is_tasks }; /* which are not peers */
    EACH_PART (part, placement) {
        const struct rank *ranks = placement_ranks(cluster, part);
        if (cluster->nodes[part->node].link.state != NODE_UP)
            job.lacks_some = true;
        else
            for (size_t i = 0; i < part->placement.count; i++)
                job_shares_add(&job, activity_recent(&ranks[i]));
    }
    return job;
}

/* The views ask too, when the node's ranks may be newer than the placement. */
static bool may_spin_on(const struct node *node, const struct job *job)
{
    EACH_RANK (rank, node)
        if (rank->job == job && activity_of(rank)->may_spin)
            return true;
    return false;
}

const char *placement_not_sampled(const struct placement *placement, const struct cluster *cluster)
{
    const char *reason = NULL;
    for (size_t s = 0; !reason && s < placement->part_count; s++) {
        const struct node *node = &cluster->nodes[placement->parts[s].node];
        if (!placement->job->is_tasks || may_spin_on(node, placement->job))
            reason = activity_not_sampled(cluster, node);
    }
    return reason;
}
