/* Finds the processes that the kernel has killed for memory.
 *
 * Its log is closed to users, so all there is are counters. The victim is taken to be the largest
 * process that ends when one of them moves, as that is how the kernel chooses. The counter of the
 * job's cgroup is proof, but may vanish with the job. The node's counts others' kills too, so it
 * is believed only if the job was short of memory. */
#include "model/oom_kills.h"

#include "model/batch.h"
#include "util/alloc.h"
#include "util/numbers.h"

enum { ENDING_MS = 5000 };

static struct oom_kill kill_of(const struct node *node, const struct rank *rank,
                               const struct process *process, int64_t now)
{
    const struct memory_limit *limit = memory_limits_tightest(&node->sample.limits, process);
    rank->job->references++;
    return (struct oom_kill){ rank->job,
                              rank->number,
                              process->pid,
                              text_label("%s", process->program->command),
                              (double)process->peak,
                              limit ? limit->bytes : NAN,
                              !limit || !limit->cgroup,
                              now };
}

static bool is_of_other_job(const struct rank_rules *rules, const struct process *process)
{
    const struct batch_id id = batch_id_of(rules->registry, rules->info->scheduler, process);
    return rules->info->batch_job && *id.text && strcmp(id.text, rules->info->batch_job) != 0;
}

/* Much may have been allocated since the last sample. */
static bool may_have_hit_limit(const struct node *node, const struct process *process)
{
    const struct memory_limit *limit = memory_limits_tightest(&node->sample.limits, process);
    return limit && (double)process->peak >= limit->bytes / 100 &&
           limit->used + 2 * fmax(memory_limit_growth(limit), 0) >= limit->bytes / 2;
}

void oom_kills_note_ended(struct node *node, const struct rank_rules *rules, int64_t now)
{
    struct oom_kills *kills = &node->sample.oom;
    if (kills->ended.time < node->sample.time)
        oom_kill_clear(&kills->ended);
    for (size_t i = 0;
         node->processes.has_changed && node->link.is_sampling && i < node->processes.count; i++) {
        const struct process *process = node->processes.items[i];
        if (!process->gone || process->rank < 0 || (size_t)process->rank >= node->ranks.count ||
            (kills->ended.job && (double)process->peak <= kills->ended.peak) ||
            is_of_other_job(rules, process))
            continue;
        oom_kill_clear(&kills->ended);
        kills->ended = kill_of(node, &node->ranks.items[process->rank], process, now);
        kills->may_have_hit_limit = may_have_hit_limit(node, process);
        const struct memory_limit *limit = memory_limits_tightest(&node->sample.limits, process);
        alloc_replace(&kills->ended_cgroup, limit ? limit->cgroup : NULL);
    }
}

static void add_kill(struct oom_kills *kills, struct oom_kill *kill)
{
    if (kills->count < MAX_KILLS)
        *ARRAY_PUSH(kills->items, kills->count) = *kill;
    else
        oom_kill_clear(kill);
    *kill = (struct oom_kill){ 0 };
    kills->unclaimed_until = 0;
}

static void read_counters(struct node *node, int64_t now)
{
    struct oom_kills *kills = &node->sample.oom;
    EACH_ITEM (struct reading, reading, node->sample.readings.items, node->sample.readings.count) {
        if (at_most_or_unknown(reading->value, 0) || strcmp(reading->name, "oom_kills") != 0)
            continue;
        if (!kills->unclaimed_until)
            alloc_replace(&kills->counting_cgroup, NULL);
        /* The cgroups above a cgroup count its kills too. */
        if (*reading->instance &&
            (!kills->counting_cgroup || strlen(reading->instance) > strlen(kills->counting_cgroup)))
            alloc_replace(&kills->counting_cgroup, reading->instance);
        kills->unclaimed_until = now + ENDING_MS;
    }
}

/* In version 1, a cgroup does not count the kills in those below it. */
static bool is_victim(const struct node *node)
{
    const struct oom_kills *kills = &node->sample.oom;
    const char *own = kills->ended_cgroup;
    if (kills->counting_cgroup)
        return own ? cgroup_holds_any(own, (const char *const[]){ kills->counting_cgroup, NULL })
                   : kills->may_have_hit_limit;
    return kills->may_have_hit_limit &&
           !(own && *own == ':' && readings_find(&node->sample.readings, "oom_kills", own));
}

/* The victim ended before it was seen, but the cgroup says whose it was. */
static void add_unseen(struct node *node, const struct rank_rules *rules, int64_t now)
{
    struct oom_kills *kills = &node->sample.oom;
    for (size_t i = 0; kills->counting_cgroup && kills->unclaimed_until && i < node->ranks.count;
         i++) {
        const struct process *process = node->ranks.items[i].process;
        if (!cgroup_holds_any(kills->counting_cgroup, process->program->cgroups) ||
            is_of_other_job(rules, process))
            continue;
        struct oom_kill kill = kill_of(node, &node->ranks.items[i], process, now - ENDING_MS);
        kill.rank = -1;
        add_kill(kills, &kill);
    }
    kills->unclaimed_until = 0;
}

void oom_kills_update(struct node *node, const struct rank_rules *rules, int64_t now)
{
    struct oom_kills *kills = &node->sample.oom;
    read_counters(node, now);
    if (kills->unclaimed_until && kills->ended.job && is_victim(node))
        add_kill(kills, &kills->ended);
    else if (kills->unclaimed_until && now > kills->unclaimed_until)
        add_unseen(node, rules, now);
}
