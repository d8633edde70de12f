/* slow-clock: a node's busy cores run slower than those of equal nodes of the job, or are too hot.
 */
#include <stdlib.h>

#include "facts/check.h"
#include "facts/helpers.h"
#include "util/alloc.h"

enum { SLOWER_PERCENT = 15, HOT_PERCENT = 10, MIN_READINGS = 4, MAX_PEERS = 15 };
enum { MAX_BUSY_DIFFERENCE = 15 }; /* a CPU runs faster when few of its cores are busy */

static bool has_clock(const struct node *node)
{
    return node->link.state == NODE_UP && node->sample.clock_count >= MIN_READINGS;
}

static const char *obstacle(const struct cluster *cluster, const struct node *node)
{
    (void)cluster;
    if (!node_can(node, CAN_READ_CLOCK))
        return "the probe does not read clocks";
    return node->ranks.count && !has_clock(node) ? "the node tells no clock speed of busy CPUs"
                                                 : NULL;
}

static bool is_hot(const struct node *node)
{
    for (size_t i = 0;
         node->link.state == NODE_UP && node->sample.interval_ms && i < node->sample.readings.count;
         i++)
        if (strcmp(node->sample.readings.items[i].name, "hot_ms") == 0 &&
            100 * node->sample.readings.items[i].value >=
                HOT_PERCENT * (double)node->sample.interval_ms)
            return true;
    return false;
}

static bool is_peer(const struct node *node, const struct node *other)
{
    const char *model = node->machine.topo->cpu->model,
               *other_model = other->machine.topo->cpu->model;
    return has_clock(other) && model && other_model && strcmp(model, other_model) == 0 &&
           fabsf(node->sample.busy - other->sample.busy) <= MAX_BUSY_DIFFERENCE;
}

static int ascending(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

/* The median of some nodes from all over the job, or NAN. */
static double usual_clock(const struct check_input *input, const struct node *node)
{
    const struct placement *placement = input->placement;
    double clocks[MAX_PEERS];
    size_t count = 0;
    for (size_t s = 0; count < MAX_PEERS && s < placement->part_count;
         s += 1 + placement->part_count / MAX_PEERS / 2) {
        const struct node *other = &input->cluster->nodes[placement->parts[s].node];
        if (other != node && is_peer(node, other))
            clocks[count++] = sample_clock(&other->sample);
    }
    qsort(clocks, count, sizeof *clocks, ascending);
    return count ? clocks[(count - 1) / 2] : NAN;
}

static double percent_slower(const struct check_input *input, const struct node *node)
{
    return has_clock(node) ? 100 * (1 - sample_clock(&node->sample) / usual_clock(input, node))
                           : NAN;
}

static void run(const struct check_input *input, struct facts *facts)
{
    EACH_PART (part, input->placement) {
        const size_t index = part->node;
        const struct node *node = &input->cluster->nodes[index];
        const double slower = percent_slower(input, node);
        if (less_or_unknown(slower, SLOWER_PERCENT) && !is_hot(node))
            continue;
        if (!facts->count)
            facts_add(facts)->value = slower >= SLOWER_PERCENT ? slower : NAN;
        index_list_add(&facts_only(facts)->nodes, index);
    }
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct fact *fact = facts->items[0];
    const struct node *node = &input->cluster->nodes[fact->nodes.items[0]];
    const struct label nodes = nodes_text(input, fact);
    return (struct wording){
        .message = isnan(fact->value)
                       ? alloc_printf("The CPUs of %s are throttled for heat.", nodes.text)
                       : alloc_printf("The busy cores of %s run slowly: %.0f MHz on %s, "
                                      "against %.0f MHz on identical nodes of job %s%s.",
                                      nodes.text, sample_clock(&node->sample), node->name,
                                      usual_clock(input, node), input->placement->job->name,
                                      is_hot(node) ? ". It is throttled for heat" : ""),
        .fix = alloc_printf(
            "Leave %s out of the next job, and tell the site: it may be cooling, a power "
            "cap or a setting.",
            nodes.text),
    };
}

const struct check slow_clock_check = {
    .id = "slow-clock",
    .scope = SCOPE_JOB,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .obstacle = obstacle,
    .slows_ranks = true,
    .headline = "The CPUs run slowly",
    .explains = 1 << LOSS_IMBALANCE,
    .run = run,
    .describe = describe,
};
