/* Section: each job in a few lines, with its ranks grouped by what they wait for. */
#include <stdlib.h>

#include "facts/helpers.h"
#include "facts/waiting.h"
#include "model/activity.h"
#include "sections/brief.h"
#include "stacks/stack_text.h"
#include "stacks/stack_tree.h"
#include "util/alloc.h"

enum { LEAST_WAITING = 20, MOST_GROUPS = 3, LEAST_HOT_PERCENT = 25, MOST_JOBS_IN_HTML = 40 };

struct rank_group {
    struct number_list ranks;
    struct account time;
    const struct rank *first;
    enum account_part part;
};

static int smallest_first(const void *left, const void *right)
{
    const struct rank_group *a = left, *b = right;
    return a->ranks.count != b->ranks.count ? COMPARE(a->ranks.count - 1, b->ranks.count - 1)
                                            : COMPARE(a->part, b->part);
}

static void show_group(struct page *page, const struct rank_group *group)
{
    AUTO_FREE char *parts = account_text(&group->time),
                   *place = place_text(group->first->process,
                                       group->part == ACCOUNT_MPI    ? stack_is_in_mpi
                                       : group->part >= ACCOUNT_FILE ? stack_is_blocked
                                                                     : stack_is_running);
    page_line(page, 2, "%s: %s%s", ranks_text(group->first->job, &group->ranks).text, parts, place);
}

/* Returns whether the ranks differ, and so were shown. */
static bool show_groups(struct page *page, const struct cluster *cluster,
                        const struct placement *placement)
{
    struct rank_group groups[ACCOUNT_PARTS] = { 0 };
    size_t count = 0;
    EACH_ITEM (struct rank_ref, ref, placement->ranks, placement->rank_count) {
        const struct rank *rank = placement_rank(cluster, *ref);
        const struct account account = activity_account(rank);
        if (account_total(&account) <= 0 || cluster->nodes[ref->node].link.state != NODE_UP)
            continue;
        const struct account_thirds thirds = account_thirds(&account);
        const enum account_part part = thirds.waiting >= LEAST_WAITING ? thirds.most : ACCOUNT_WORK;
        if (!groups[part].first) {
            groups[part] = (struct rank_group){ .first = rank, .part = part };
            count++;
        }
        number_list_add(&groups[part].ranks, rank->number);
        account_add(&groups[part].time, 1, &account);
    }
    qsort(groups, ACCOUNT_PARTS, sizeof *groups, smallest_first);
    for (size_t i = 0; i < count; i++) {
        if (count > 1 && (i + 1 < MOST_GROUPS || i + 1 == count))
            show_group(page, &groups[i]);
        number_list_clear(&groups[i].ranks);
    }
    return count > 1;
}

static void show_hot_spot(struct page *page, const struct cluster *cluster,
                          const struct placement *placement)
{
    AUTO_CLEAR(stack_tree_clear) struct stack_tree tree = stack_tree_of(placement, cluster);
    const struct stack_row *hottest = NULL;
    float most = LEAST_HOT_PERCENT;
    EACH_ITEM (struct stack_row, row, tree.rows, tree.count) {
        const float share = (float)(100 * row->ms / tree.ms);
        if (row->end.call && *row->path && !stack_says_nothing(&row->end) && share >= most) {
            hottest = row;
            most = share;
        }
    }
    AUTO_FREE char *place = hottest ? stack_brief(&hottest->end, true) : NULL;
    if (place)
        page_line(page, 2, "spends %.0f%% of its time in %s", most, place);
}

void rank_groups_show(struct page *page, const struct analysis *analysis, size_t most,
                      bool has_details)
{
    const struct cluster *cluster = analysis->cluster;
    const char *said = analysis->verdict.not_split;
    size_t count = 0;
    EACH_PLACEMENT (placement, &analysis->placements) {
        if (placement->is_other || ++count > most)
            continue;
        const char *reason = placement_not_sampled(placement, cluster);
        page_sentence(page, 0, ROLE_TEXT, placement_line(placement));
        if (!has_details)
            continue;
        if (analysis->verdict.state > STATE_HUNG && placement_is_watched(placement, cluster) &&
            (placement->job->is_tasks || !show_groups(page, cluster, placement)))
            show_hot_spot(page, cluster, placement);
        if (reason && reason != said)
            page_line(page, 2, "time in MPI is unknown: %s", said = reason);
    }
    if (count > most)
        page_line(page, 0, "and %s more", text_count(count - most, "job").text);
}

static void show(struct page *page, const struct subject *subject)
{
    page_heading(page, "Ranks");
    rank_groups_show(page, subject->analysis, MOST_JOBS_IN_HTML, true);
}

const struct section rank_groups_section = { .show = show };
