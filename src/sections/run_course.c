/* Sections: how a run has ended, and its phases. */
#include <signal.h>
#include <sys/wait.h>

#include "facts/ending_text.h"
#include "sections/section.h"
#include "util/alloc.h"

static const struct oom_kill *first_kill(const struct cluster *cluster, const struct node **where)
{
    const struct oom_kill *first = NULL;
    EACH_NODE (node, cluster) {
        if (node->sample.oom.count && (!first || node->sample.oom.items->time < first->time)) {
            first = node->sample.oom.items;
            *where = node;
        }
    }
    return first;
}

/* The status is the shell's. */
static json_t *ending_data(const struct subject *subject)
{
    const struct cluster *cluster = subject->runs->cluster;
    const struct command_end *end = &cluster->command_end;
    const struct death *first = ending_culprit(cluster);
    const struct node *node = first ? &cluster->nodes[first->node] : NULL;
    const struct oom_kill *kill = first_kill(cluster, &node);
    const int signal = kill ? SIGKILL : ending_signal(cluster);
    const int status = !end->has_status           ? -1
                       : WIFSIGNALED(end->status) ? 128 + WTERMSIG(end->status)
                                                  : WEXITSTATUS(end->status);
    const long rank = kill                             ? kill->job->is_tasks ? -1 : kill->rank
                      : first && !first->job->is_tasks ? first->rank
                                                       : -1;
    const int64_t at = first                     ? first->at
                       : kill                    ? kill->time
                       : end->is_known && signal ? end->ms
                                                 : -1;
    if (!node && signal_is_crash(signal) && cluster->count == 1)
        node = cluster->nodes;
    return json_pack("{s{so so so so so ss? so}}", "ending", "status", data_count(status), "signal",
                     data_text(signal ? signal_name(signal).text : NULL), "rank", data_count(rank),
                     "node", data_text(node ? node->name : NULL), "at",
                     at < 0 ? json_null() : data_seconds(at), "cause",
                     end_cause_names[kill ? END_MEMORY : cluster->ending.cause], "instruction",
                     data_text(cluster->ending.instruction));
}

/* A finding about the failure has the advice already. */
static void show_ending(struct page *page, const struct subject *subject)
{
    const struct run *run = subject->runs;
    if (!ending_is_failure(run->cluster) || run->summary->verdict.finding)
        return;
    AUTO_FREE char *advice = ending_advice(run->cluster);
    page_line(page, 2, "next: %s", advice);
}

static json_t *phases_data(const struct subject *subject)
{
    const struct phases *phases = &subject->runs->summary->phases;
    json_t *list = json_array();
    EACH_ITEM (struct phase, phase, phases->items, phases->count)
        json_array_append_new(list, json_pack("{so so so so}", "from", data_seconds(phase->from),
                                              "to", data_seconds(phase->to), "command",
                                              data_text(phase_name(phase).text), "account",
                                              data_account(&phase->account)));
    return json_pack("{so}", "phases", list);
}

static void show_phases(struct page *page, const struct subject *subject)
{
    const struct phases *phases = &subject->runs->summary->phases;
    struct column columns[] = { { "PHASE", .cols = 5, .gap = 2 },
                                { "FROM", .cols = 6, .gap = 1 },
                                { "TOOK", .cols = 6, .gap = 1 },
                                { "PROGRAM", .cols = 7, .gap = 2, .left = true },
                                { "CORE TIME", .gap = 2, .left = true, .wraps = true } };
    if (phases->count < 2)
        return;
    EACH_ITEM (struct phase, phase, phases->items, phases->count)
        columns[3].cols = int_max(columns[3].cols, text_cols(phase_name(phase).text));
    page_heading(page, "Phases");
    page_table(page, columns, COUNT_OF(columns));
    page_titles(page);
    EACH_ITEM (struct phase, phase, phases->items, phases->count) {
        AUTO_FREE char *parts = account_text(&phase->account);
        page_row(page, (struct value[]){
                           value_number(UNIT_NUMBER, (double)(phase - phases->items + 1)),
                           value_text(text_duration((double)phase->from / 1000).text),
                           value_text(text_duration((double)(phase->to - phase->from) / 1000).text),
                           value_text(phase_name(phase).text), value_text(*parts ? parts : "?") });
    }
}

const struct section ending_section = { ending_data, show_ending };
const struct section phases_section = { phases_data, show_phases };
