/* What `where` prints. */
#include "report/where.h"

#include <stdlib.h>
#include <string.h>

#include "report/document.h"
#include "stacks/stack_tree.h"

enum { MAX_RANKS_COLS = 24, MAX_CALLS_COLS = 160 };

static void print_tree(FILE *out, const struct stack_tree *tree, const char *title, bool ascii)
{
    int cols = (int)strlen(title);
    for (size_t i = 0; i < tree->count; i++)
        cols = (int)fmax(
            cols, (double)strlen(number_list_label(&tree->rows[i].ranks, MAX_RANKS_COLS).text));
    if (tree->count)
        fprintf(out, "%7s  %-*s  WHERE\n", "TIME", cols, title);
    for (const struct stack_row *row = tree->rows; row < tree->rows + tree->count; row++) {
        char *text = stack_row_text(row, MAX_CALLS_COLS, ascii);
        fprintf(out, "%7s  %-*s  %s\n", stack_row_share_text(row).text, cols,
                number_list_label(&row->ranks, MAX_RANKS_COLS).text, text);
        free(text);
    }
}

void where_print(FILE *out, const struct analysis *analysis, bool is_replay, bool ascii)
{
    for (size_t j = 0; j < analysis->placements.job_count; j++) {
        const struct placement *placement = &analysis->placements.jobs[j];
        if (!placement_is_watched(placement, analysis->cluster))
            continue;
        struct stack_tree tree = stack_tree_of(placement, analysis->cluster);
        char *name = placement_name(placement);
        fprintf(out, "%s\n", name);
        free(name);
        print_tree(out, &tree, placement->job->is_tasks ? "PROCESSES" : "RANKS", ascii);
        if (tree.missing.count)
            fprintf(out, "no stack of %s %s: %s\n",
                    text_plural(tree.missing.count, job_noun(placement->job)).text,
                    number_list_label(&tree.missing, MAX_RANKS_COLS).text,
                    stack_tree_missing_reason(placement, analysis->cluster, is_replay));
        stack_tree_clear(&tree);
    }
}

static json_t *text_or_null(const char *text)
{
    return document_text(*text ? text : NULL);
}

static json_t *stack_of(const struct job *job, const struct stack_row *row)
{
    json_t *frames = json_array();
    for (const char *frame = row->path; *frame; frame = strchr(frame, '\n') + 1)
        json_array_append_new(frames, json_stringn(frame, strcspn(frame, "\n")));
    char *ranks = number_list_text(&row->ranks);
    json_t *blocked = *row->end.call ? json_pack("{so so}", "call", document_text(row->end.call),
                                                 "file", text_or_null(row->end.file))
                                     : json_null();
    json_t *object = json_pack("{so ss so so so so}", "job", document_text(job->id), "ranks", ranks,
                               "share", document_figure(UNIT_PERCENT, row->share), "frames", frames,
                               "line", text_or_null(row->end.place), "blocked", blocked);
    free(ranks);
    return object;
}

json_t *where_json(const struct analysis *analysis)
{
    json_t *stacks = json_array();
    for (size_t j = 0; j < analysis->placements.job_count; j++) {
        const struct placement *placement = &analysis->placements.jobs[j];
        if (!placement_is_watched(placement, analysis->cluster))
            continue;
        struct stack_tree tree = stack_tree_of(placement, analysis->cluster);
        for (size_t i = 0; i < tree.count; i++)
            if (tree.rows[i].end.call)
                json_array_append_new(stacks, stack_of(placement->job, &tree.rows[i]));
        stack_tree_clear(&tree);
    }
    return stacks;
}
