/* A job's memory. */
#include "summary/job_memory.h"

#include "figures/figures.h"
#include "util/numbers.h"

static struct job_memory memory_on(const struct cluster *cluster, const struct node_part *part)
{
    const struct node *node = &cluster->nodes[part->node];
    const struct rank *ranks = placement_ranks(cluster, part);
    const struct memory_limit *limit = memory_limits_tightest(&node->sample.limits, ranks->process);
    struct job_memory memory = { 0, 0, limit && cluster->info->knows_limits ? limit->bytes : NAN, 0,
                                 !limit || !limit->cgroup };
    if (!memory.is_of_node) {
        memory.used = limit->used;
        memory.peak = limit->peak;
        memory.growth = memory_limit_growth(limit);
        return memory;
    }
    EACH_PROCESS (process, node) {
        if (process->rank >= 0 && process->rss > 0 &&
            node->ranks.items[process->rank].job == ranks->job) {
            memory.used += (double)process->rss;
            memory.peak += (double)process->peak;
            memory.growth += isnan(process->growth) ? 0 : process->growth;
        }
    }
    if (memory.growth < memory.used / MAX_DOUBLING_SECONDS)
        memory.growth = 0;
    return memory;
}

bool job_memory_is_fuller(double bytes, double limit, double other_bytes, double other_limit)
{
    if (isnan(limit) || isnan(other_limit))
        return less_or_unknown(other_bytes, bytes);
    return less_or_unknown(other_bytes / other_limit, bytes / limit);
}

struct label job_memory_of_limit_text(const struct job_memory *memory, double bytes)
{
    const struct label amount = figure_text(UNIT_BYTES, bytes);
    if (isnan(memory->limit))
        return amount;
    return text_label("%s of the %s's %s", amount.text, memory->is_of_node ? "node" : "job",
                      figure_text(UNIT_BYTES, memory->limit).text);
}

struct job_memory job_memory_of(const struct placement *placement, const struct cluster *cluster)
{
    struct job_memory fullest = { NAN, NAN, NAN, NAN, true };
    EACH_PART (part, placement) {
        const struct job_memory memory = memory_on(cluster, part);
        if (memory.used > 0 &&
            job_memory_is_fuller(memory.used, memory.limit, fullest.used, fullest.limit))
            fullest = memory;
    }
    return fullest;
}

struct label job_memory_text(const struct job_memory *memory)
{
    return text_label(
        "%s, peak %s%s", job_memory_of_limit_text(memory, memory->used).text,
        figure_text(UNIT_BYTES, memory->peak).text,
        memory->growth > 0
            ? text_label(", growing by %s", figure_text(UNIT_BYTES_PER_SECOND, memory->growth).text)
                  .text
            : "");
}
