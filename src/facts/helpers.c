/* What several checks need. */
#include "facts/helpers.h"

#include <stdlib.h>

#include "model/hidden.h"
#include "util/alloc.h"

enum { START_UP_SECONDS = 5 }; /* while a rank is younger, others may still be starting */

const struct rank *example_rank(const struct check_input *input, const struct fact *fact)
{
    return placement_rank(input->cluster,
                          (struct rank_ref){ (uint32_t)fact->nodes.items[0], fact->pid, 0 });
}

struct label ranks_text(const struct job *job, const struct number_list *ranks)
{
    const struct label noun = text_plural(ranks->count, job_noun(job));
    if (ranks->count != 2)
        return text_label("%s %s", noun.text, number_list_label(ranks, 40).text);
    const long a = ranks->ranges[0].first, b = ranks->ranges[ranks->range_count - 1].last;
    return text_label("%s %ld and %ld", noun.text, a < b ? a : b, a < b ? b : a);
}

struct label rank_text(const struct rank *rank)
{
    return text_label("%s %ld", job_noun(rank->job), rank->number);
}

struct label other_ranks_text(const struct fact *fact)
{
    const size_t count = fact_rank_count(fact), more = count ? count - 1 : 0;
    return more ? text_label(
                      " The same goes for %s.",
                      text_count(more, text_label("other %s", job_noun(fact->jobs->job)).text).text)
                : text_label("%s", "");
}

struct label nodes_text(const struct check_input *input, const struct fact *fact)
{
    return cluster_names(input->cluster, fact->nodes.items, fact->nodes.count);
}

struct number_list *fact_add_placement(struct fact *fact, const struct placement *placement)
{
    EACH_PART (part, placement)
        index_list_add(&fact->nodes, part->node);
    return fact_add_job(fact, placement->job);
}

struct fact *facts_add_all_ranks(struct facts *facts, const struct placement *placement)
{
    struct fact *fact = facts_add(facts);
    number_list_add_all(fact_add_placement(fact, placement), &placement->numbers);
    return fact;
}

bool *marks_create(const struct comparison *comparison)
{
    return alloc_zeroed(comparison->compared.nodes.count, sizeof(bool));
}

void facts_add_marked(struct facts *facts, const struct comparison *comparison, bool *marks)
{
    for (size_t i = 0; i < comparison->compared.nodes.count; i++)
        if (marks[i])
            index_list_add(&facts_only(facts)->nodes, comparison_node(comparison, i));
    free(marks);
}

void fact_add_rank_on(struct fact *fact, size_t node, const struct rank *rank)
{
    fact_add_rank(fact, rank);
    index_list_add(&fact->nodes, node);
    if (fact->nodes.count == 1 && rank->process->last_cpu >= 0)
        hwloc_bitmap_set(fact->cpus, (unsigned)rank->process->last_cpu);
}

void list_missing_ranks(const struct check_input *input, struct number_list *missing)
{
    const struct number_list *numbers = &input->placement->numbers;
    const long end = input->placement->size + input->cluster->rules.base;
    long next = input->cluster->rules.base;
    for (size_t i = 0; i < numbers->range_count && numbers->ranges[i].first < end; i++) {
        if (numbers->ranges[i].first > next)
            number_list_add_range(missing, next, numbers->ranges[i].first - 1);
        next = numbers->ranges[i].last + 1;
    }
    if (next < end)
        number_list_add_range(missing, next, end - 1);
}

bool sees_whole_job(const struct check_input *input)
{
    const struct cluster *cluster = input->cluster;
    const struct placement *placement = input->placement;
    if (!cluster->info->scheduler || !placement->job->plugin || placement->job->is_guess ||
        placement->may_be_other || cluster->info->batch_job_is_part ||
        cluster_count_state(cluster, NODE_UP) != cluster->count)
        return false;
    EACH_NODE (node, cluster)
        if (hidden_is_own(hidden_on(cluster, node).cause))
            return false;
    EACH_PART (part, placement) {
        const struct rank *ranks = placement_ranks(cluster, part);
        for (size_t i = 0; i < part->placement.count; i++)
            if (cluster->nodes[part->node].sample.uptime - ranks[i].process->start <
                START_UP_SECONDS * TICKS_PER_SECOND)
                return false;
    }
    return true;
}

bool job_is_misplaced(const struct check_input *input)
{
    EACH_POINTER (struct fact, fact, input->binding_facts->items, input->binding_facts->count)
        if (fact->check->remedy == REMEDY_OF_PLACEMENT && fact_has_job(fact, input->job.job))
            return true;
    return false;
}

const char *obstacle_to_gpu_use(const struct cluster *cluster, const struct node *node)
{
    (void)cluster;
    device_set opened = 0;
    for (size_t i = 0; i < node->machine.devices.gpu_count; i++)
        if (!isnan(node->machine.devices.items[i].busy))
            return NULL;
    EACH_RANK (rank, node)
        opened |= rank->uses | rank->may_use;
    return opened & device_set_below(node->machine.devices.gpu_count)
               ? "the load of the GPUs is unknown"
               : NULL;
}

const char *obstacle_to_queue_times(const struct cluster *cluster, const struct node *node)
{
    (void)cluster;
    bool any_ran = false;
    EACH_RANK (rank, node) {
        if (!isnan(rank->wait))
            return NULL;
        any_ran = any_ran || rank->run > 0;
    }
    return any_ran ? "the kernel does not tell how long threads wait for a CPU" : NULL;
}

bool node_has_watched_ranks(const struct check_input *input, size_t node)
{
    const struct node_placements *on_node = &input->placements->nodes[node];
    for (size_t i = 0; i < on_node->count; i++)
        if (!placements_is_other(input->placements, on_node->jobs[i].job))
            return true;
    return false;
}

bool any_node_has_watched_ranks(const struct check_input *input)
{
    EACH_PLACEMENT (placement, input->placements)
        if (!placement->is_other)
            return true;
    return false;
}

const char *memory_advice(bool is_of_node)
{
    return is_of_node ? "spread it over more nodes, or take larger ones; or look for a leak"
                      : "ask for more memory, or look for a leak";
}
