/* Section: where the ranks are in their code. */
#include <stdlib.h>
#include <string.h>

#include "sections/section.h"
#include "sections/sentences.h"
#include "sections/stack_table.h"
#include "util/alloc.h"

const struct column stack_columns[STACK_COLUMNS] = {
    [STACK_TIME] = { "TIME", .cols = 7 },
    [STACK_RANKS] = { "RANKS", .most_cols = 24, .gap = 2, .left = true },
    [STACK_CALLS] = { "WHERE", .most_cols = 160, .gap = 2, .left = true, .wraps = true },
};

struct stack_texts stack_texts_of(const struct stack_row *row, const struct column *columns,
                                  bool ascii)
{
    return (
        struct stack_texts){ stack_row_share_text(row),
                             number_list_label(&row->ranks, (size_t)columns[STACK_RANKS].most_cols),
                             stack_row_text(row, (size_t)columns[STACK_CALLS].most_cols, ascii) };
}

static json_t *text_or_null(const char *text)
{
    return data_text(*text ? text : NULL);
}

static json_t *stack_of(const struct job *job, const struct stack_row *row)
{
    json_t *frames = json_array();
    for (const char *frame = row->path; *frame; frame = strchr(frame, '\n') + 1)
        json_array_append_new(frames, json_stringn(frame, strcspn(frame, "\n")));
    json_t *lines = json_array();
    for (const char *place = row->end.places; json_array_size(lines) < json_array_size(frames);) {
        const size_t length = strcspn(place, "\n");
        json_array_append_new(lines, length ? json_stringn(place, length) : json_null());
        place += length + (place[length] != '\0');
    }
    AUTO_FREE char *ranks = number_list_text(&row->ranks);
    json_t *blocked = *row->end.call ? json_pack("{so so}", "call", data_text(row->end.call),
                                                 "file", text_or_null(row->end.file))
                                     : json_null();
    return json_pack("{so ss si so so so so so}", "job", data_text(job->id), "ranks", ranks,
                     "threads", (int)row->threads, "share", data_figure(UNIT_PERCENT, row->share),
                     "frames", frames, "lines", lines, "line", text_or_null(row->end.place),
                     "blocked", blocked);
}

static json_t *data(const struct subject *subject)
{
    const struct analysis *analysis = subject->analysis;
    json_t *stacks = json_array();
    EACH_PLACEMENT (placement, &analysis->placements) {
        if (!placement_is_watched(placement, analysis->cluster))
            continue;
        AUTO_CLEAR(stack_tree_clear)
        struct stack_tree tree = stack_tree_of(placement, analysis->cluster);
        for (size_t i = 0; i < tree.count; i++)
            if (tree.rows[i].end.call)
                json_array_append_new(stacks, stack_of(placement->job, &tree.rows[i]));
    }
    return json_pack("{so}", "stacks", stacks);
}

static void show_tree(struct page *page, const struct stack_tree *tree, const struct job *job)
{
    struct column columns[STACK_COLUMNS];
    struct column *ranks = &columns[STACK_RANKS];
    memcpy(columns, stack_columns, sizeof columns);
    ranks->title = job->is_tasks ? "PROCESSES" : ranks->title;
    ranks->cols = text_cols(ranks->title);
    for (size_t i = 0; i < tree->count; i++)
        ranks->cols = int_max(
            ranks->cols,
            text_cols(number_list_label(&tree->rows[i].ranks, (size_t)ranks->most_cols).text));
    page_table(page, columns, STACK_COLUMNS);
    page_titles(page);
    for (size_t i = 0; i < tree->count; i++) {
        const struct stack_texts texts = stack_texts_of(&tree->rows[i], columns, page->ascii);
        page_row(page, (struct value[]){ value_text(texts.time.text), value_text(texts.ranks.text),
                                         value_text(texts.calls) });
        free(texts.calls);
    }
}

static void show(struct page *page, const struct subject *subject)
{
    const struct cluster *cluster = subject->analysis->cluster;
    const struct placements *placements = &subject->analysis->placements;
    enum { MOST_JOBS_IN_HTML = 20 };
    size_t count = 0;
    page_heading(page, "Where the time goes in the code");
    EACH_PLACEMENT (job, placements) {
        if (!placement_is_watched(job, cluster) ||
            (++count > MOST_JOBS_IN_HTML && page->format == FORMAT_HTML))
            continue;
        AUTO_CLEAR(stack_tree_clear) struct stack_tree tree = stack_tree_of(job, cluster);
        page_sentence(page, 0, STYLE_BOLD, placement_name(job));
        if (tree.count)
            show_tree(page, &tree, job->job);
        char *missing = missing_stacks_text(&tree, job, cluster, subject->is_replay);
        if (missing)
            page_sentence(page, 0, ROLE_MUTED, missing);
    }
    if (!count && cluster_count_state(cluster, NODE_UP))
        page_line(page, 0, "%s", no_ranks_reason_text(cluster));
}

const struct section stacks_section = { data, show };
