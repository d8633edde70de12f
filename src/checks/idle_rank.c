/* idle-rank: a rank sleeps while half of its job is busy. */
#include "facts/check.h"
#include "facts/helpers.h"
#include "model/device_use.h"
#include "util/alloc.h"

static bool is_idle(const struct node *node, const struct rank *rank)
{
    return !rank->stopped && less_or_unknown(device_use_gpu_load(node, rank), MIN_BUSY_PERCENT) &&
           rank->run < IDLE_BELOW && less_or_unknown(rank->wait, IDLE_BELOW);
}

/* Returns how many ranks are busy. The idle ones are added to a fact, unless `facts` is NULL. */
static size_t scan_ranks(const struct check_input *input, struct facts *facts)
{
    size_t busy = 0;
    EACH_PART (part, input->placement) {
        const struct rank *ranks = placement_ranks(input->cluster, part);
        for (size_t i = 0;
             input->cluster->nodes[part->node].link.state == NODE_UP && i < part->placement.count;
             i++) {
            if (add_known(ranks[i].run, ranks[i].wait) >= BUSY_FROM)
                busy++;
            if (!facts || !is_idle(&input->cluster->nodes[part->node], &ranks[i]))
                continue;
            struct fact *fact = facts_only(facts);
            if (!fact->pid)
                fact->value = ranks[i].run;
            fact_add_rank_on(fact, part->node, &ranks[i]);
        }
    }
    return busy;
}

static void run(const struct check_input *input, struct facts *facts)
{
    if (input->account->survey.has_sleeper &&
        scan_ranks(input, facts) * 2 < input->placement->rank_count)
        facts_clear(facts);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct number_list *idle = &facts->items[0]->jobs[0].ranks;
    const size_t busy = scan_ranks(input, NULL);
    return (struct wording){
        .message = alloc_printf(
            "%s %s of job %s %s idle on %s, while %s %s busy.", idle->count == 1 ? "Rank" : "Ranks",
            number_list_label(idle, 40).text, input->placement->job->name,
            idle->count == 1 ? "is" : "are", nodes_text(input, facts->items[0]).text,
            text_count(busy, "other rank").text, busy == 1 ? "is" : "are"),
        .fix = alloc_string(
            "Ranks that wait in MPI look busy, so they may be waiting for an idle one. "
            "'ranktop where' shows what each does."),
    };
}

const struct check idle_rank_check = {
    .id = "idle-rank",
    .scope = SCOPE_JOB,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_INFO,
    .needs_launcher = true,
    .less_is_worse = true,
    .run = run,
    .describe = describe,
};
