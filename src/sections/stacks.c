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

static json_t *stack_of(const char *job_id, const struct stack_row *row)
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
    return json_pack("{so ss si so so so so so}", "job", data_text(job_id), "ranks", ranks,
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
                json_array_append_new(stacks, stack_of(placement->job->id, &tree.rows[i]));
    }
    return json_pack("{so}", "stacks", stacks);
}

static void show_tree(struct page *page, const struct stack_tree *tree, bool is_tasks)
{
    struct column columns[STACK_COLUMNS];
    struct column *ranks = &columns[STACK_RANKS];
    memcpy(columns, stack_columns, sizeof columns);
    ranks->title = is_tasks ? "PROCESSES" : ranks->title;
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
            show_tree(page, &tree, job->job->is_tasks);
        char *missing = missing_stacks_text(&tree, job, cluster, subject->is_replay);
        if (missing)
            page_sentence(page, 0, ROLE_MUTED, missing);
    }
    if (!count && cluster_count_state(cluster, NODE_UP))
        page_line(page, 0, "%s", no_ranks_reason_text(cluster));
}

static bool is_of_a_phase(const struct phases *phases, const char *command)
{
    EACH_ITEM (struct phase, phase, phases->items, phases->count)
        for (size_t i = 0; i < PROGRAMS_OF_PHASE; i++)
            if (10 * phase->programs[i].ms >= phase->to - phase->from &&
                strcmp(phase->programs[i].command.text, command) == 0)
                return true;
    return false;
}

/* The programs that were the busiest for a while, and every launch with a twentieth of the time. */
static bool matters(const struct run *run, const struct program_profile *program)
{
    const struct run_profile *profile = &run->cluster->profile;
    double all = 0;
    EACH_ITEM (struct program_profile, other, profile->programs, profile->count)
        all += other->ms;
    return is_of_a_phase(&run->summary->phases, program->command) ||
           (!program->is_tasks && 20 * program->ms >= all);
}

static json_t *profile_data(const struct subject *subject)
{
    const struct run_profile *profile = &subject->runs->cluster->profile;
    json_t *stacks = json_array();
    EACH_ITEM (struct program_profile, program, profile->programs, profile->count) {
        AUTO_CLEAR(stack_tree_clear) struct stack_tree tree = stack_tree_of_program(program);
        for (size_t i = 0; matters(subject->runs, program) && i < tree.count; i++) {
            json_t *stack = tree.rows[i].end.call ? stack_of(program->job_id, &tree.rows[i]) : NULL;
            json_object_set_new(stack, "command", data_text(program->command));
            json_array_append_new(stacks, stack);
        }
    }
    return json_pack("{so}", "stacks", stacks);
}

enum { LEAST_INTERVALS = 3 }; /* with stacks, for a profile that stands for its program */

static void show_profile(struct page *page, const struct subject *subject)
{
    const struct run_profile *profile = &subject->runs->cluster->profile;
    page_heading(page, "Where the time went in the code");
    EACH_ITEM (struct program_profile, program, profile->programs, profile->count) {
        AUTO_CLEAR(stack_tree_clear) struct stack_tree tree = stack_tree_of_program(program);
        if (!matters(subject->runs, program) || !tree.count)
            continue;
        page_sentence(page, 0, STYLE_BOLD,
                      program->intervals < LEAST_INTERVALS
                          ? alloc_printf("%s, in only %s, which may not be typical",
                                         program->command,
                                         text_count(program->intervals, "interval").text)
                          : alloc_printf("%s, over the whole run", program->command));
        show_tree(page, &tree, program->is_tasks);
        if (tree.lacks_samples)
            page_sentence(page, 0, ROLE_MUTED,
                          alloc_string("no stack of a thread that runs: the node gave no samples"));
    }
}

static int most_time_first(const void *left, const void *right)
{
    const struct stack_row *a = *(const struct stack_row *const *)left,
                           *b = *(const struct stack_row *const *)right;
    return a->ms != b->ms ? COMPARE(b->ms, a->ms) : COMPARE(a, b);
}

static void show_hottest(struct page *page, const struct program_profile *program)
{
    enum { MOST_PLACES = 3, LEAST_PERCENT = 10 };
    AUTO_CLEAR(stack_tree_clear) struct stack_tree tree = stack_tree_of_program(program);
    AUTO_FREE const struct stack_row **ends = alloc_zeroed(tree.count, sizeof *ends);
    AUTO_CLEAR(buffer_clear) struct buffer places = { 0 };
    size_t count = 0;
    EACH_ITEM (struct stack_row, row, tree.rows, tree.count)
        if (row->end.call && *row->path && !stack_says_nothing(&row->end) &&
            100 * row->ms >= LEAST_PERCENT * tree.ms)
            ends[count++] = row;
    qsort(ends, count, sizeof *ends, most_time_first);
    for (size_t i = 0; i < count && i < MOST_PLACES; i++) {
        AUTO_FREE char *place = stack_brief(&ends[i]->end, true);
        buffer_append(&places, "; ", "%.0f%% in %s", 100 * ends[i]->ms / tree.ms, place);
    }
    if (count)
        page_line(page, 2, "%s spent %s", program->command, places.data);
}

/* Where it is printed, the summary has only the places that took most. */
static void show_brief_profile(struct page *page, const struct subject *subject)
{
    const struct run_profile *profile = &subject->runs->cluster->profile;
    if (page->format == FORMAT_HTML) {
        show_profile(page, subject);
        return;
    }
    EACH_ITEM (struct program_profile, program, profile->programs, profile->count)
        if (matters(subject->runs, program) && program->intervals >= LEAST_INTERVALS)
            show_hottest(page, program);
}

const struct section stacks_section = { data, show };
const struct section profile_section = { profile_data, show_profile };
const struct section brief_profile_section = { profile_data, show_brief_profile };
