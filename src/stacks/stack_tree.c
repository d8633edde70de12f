/* Merges the stacks of a job's ranks. */
#include "stacks/stack_tree.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/buffer.h"

/* Where a rank spends less, it counts as being in the caller. */
enum { MIN_PERCENT = 5 };
enum { MOSTLY_PERCENT = 50, WIDE_RANGE = 30, MAX_DRAWN_DEPTH = 63 };

/* A frame, or under it the end of some stacks. Its texts are borrowed. */
struct branch {
    const char *path;
    size_t start, length; /* of its frame in `path`, with the newline; 0 long for an end */
    const struct stack *end;
    struct branch **children;
    size_t child_count;
    struct stack_row row;
    size_t mostly;  /* ranks that spend most of their time here */
    double percent; /* of the rank that is being added */
};

static bool is_same_end(const struct stack *a, const struct stack *b)
{
    const bool is_call = *a->call || stack_is_in_mpi(a);
    return strcmp(a->call, b->call) == 0 && strcmp(a->file, b->file) == 0 &&
           (!is_call || strcmp(a->place, b->place) == 0);
}

static struct branch *child_of(struct branch *parent, struct branch wanted)
{
    for (size_t i = 0; i < parent->child_count; i++) {
        struct branch *child = parent->children[i];
        if (child->length == wanted.length &&
            (wanted.end ? is_same_end(child->end, wanted.end)
                        : memcmp(child->path + child->start, wanted.path + wanted.start,
                                 wanted.length) == 0))
            return child;
    }
    return *ARRAY_PUSH(parent->children, parent->child_count) =
               memcpy(alloc_zeroed(1, sizeof wanted), &wanted, sizeof wanted);
}

static double ms_within(const struct stacks *stacks, const char *frames, size_t length)
{
    double ms = 0;
    for (size_t i = 0; i < stacks->count; i++)
        if (strncmp(stacks->items[i].frames, frames, length) == 0)
            ms += stacks->items[i].ms;
    return ms;
}

static void add_stack(struct branch *branch, const struct stacks *stacks, const struct stack *stack,
                      double all_ms)
{
    static const struct stack nowhere = { "", "", "", "", 0, 0 };
    const char *path = stack->frames;
    const double percent = 100 * stack->ms / all_ms;
    size_t at = 0;
    for (size_t length; path[at]; at += length) {
        length = strcspn(path + at, "\n") + 1;
        if (percent < MIN_PERCENT &&
            100 * ms_within(stacks, path, at + length) < MIN_PERCENT * all_ms)
            break;
        branch = child_of(branch, (struct branch){ path, at, .length = length });
        branch->percent += percent;
    }
    child_of(branch, (struct branch){ path, at, .end = path[at] ? &nowhere : stack })->percent +=
        percent;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_FRAMES */
static void count_rank(struct branch *branch, struct rank_ref ref)
{
    const float percent = (float)branch->percent;
    struct stack_row *row = &branch->row;
    branch->percent = 0;
    if (percent >= MIN_PERCENT) {
        if (percent > row->highest)
            row->example = ref;
        row->lowest = row->ranks.count ? fminf(row->lowest, percent) : percent;
        row->highest = fmaxf(row->highest, percent);
        row->share += percent;
        number_list_add(&row->ranks, ref.number);
        branch->mostly += percent > MOSTLY_PERCENT;
    }
    for (size_t i = 0; i < branch->child_count; i++)
        if (branch->children[i]->percent > 0)
            count_rank(branch->children[i], ref);
}

static int odd_first(const void *left, const void *right)
{
    const struct branch *a = *(struct branch *const *)left, *b = *(struct branch *const *)right;
    if (a->mostly != b->mostly)
        return a->mostly && b->mostly ? COMPARE(a->mostly, b->mostly)
                                      : COMPARE(b->mostly, a->mostly);
    if (!a->mostly && a->row.share != b->row.share)
        return COMPARE(b->row.share, a->row.share);
    return COMPARE(a->row.example.number, b->row.example.number);
}

/* Returns how many of them have ranks. Those come first. */
static size_t sort_children(struct branch *branch)
{
    size_t count = 0;
    if (branch->child_count)
        qsort(branch->children, branch->child_count, sizeof *branch->children, odd_first);
    while (count < branch->child_count && branch->children[count]->row.ranks.count)
        count++;
    return count;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_FRAMES */
static void add_rows(struct stack_tree *tree, struct branch *parent, int depth, uint64_t goes_on)
{
    const size_t count = sort_children(parent);
    for (size_t i = 0; i < count; i++) {
        struct branch *last = parent->children[i];
        const size_t start = last->start;
        while (sort_children(last) == 1)
            last = last->children[0];
        struct stack_row *row = ARRAY_PUSH(tree->rows, tree->count);
        *row = last->row;
        last->row.ranks = (struct number_list){ 0 };
        row->path = alloc_check(strndup(last->path, last->start + last->length));
        row->frames = row->path + start;
        row->share /= (float)row->ranks.count;
        row->depth = depth;
        row->goes_on = goes_on | (uint64_t)(i + 1 < count) << depth;
        if (last->end)
            row->end =
                (struct stack){ NULL, alloc_string(last->end->call), alloc_string(last->end->file),
                                .place = alloc_string(last->end->place) };
        add_rows(tree, last, depth < MAX_DRAWN_DEPTH ? depth + 1 : depth, row->goes_on);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_FRAMES */
static void branch_clear(struct branch *branch)
{
    for (size_t i = 0; i < branch->child_count; i++) {
        branch_clear(branch->children[i]);
        free(branch->children[i]);
    }
    free(branch->children);
    number_list_clear(&branch->row.ranks);
}

struct stack_tree stack_tree_of(const struct placement *placement, const struct cluster *cluster)
{
    struct stack_tree tree = { 0 };
    struct branch root = { 0 };
    EACH_ITEM (struct rank_ref, ref, placement->ranks, placement->rank_count) {
        const struct node *node = &cluster->nodes[ref->node];
        const struct rank *rank = node->link.state == NODE_UP ? node_rank_of(node, ref->pid) : NULL;
        const struct stacks *stacks = rank ? &process_details(rank->process)->stacks : NULL;
        const double all_ms = stacks ? ms_within(stacks, "", 0) : 0;
        if (!stacks || at_most_or_unknown(all_ms, 0)) {
            number_list_add(&tree.missing, ref->number);
            continue;
        }
        for (size_t i = 0; i < stacks->count; i++)
            add_stack(&root, stacks, &stacks->items[i], all_ms);
        count_rank(&root, *ref);
    }
    add_rows(&tree, &root, 0, 0);
    branch_clear(&root);
    return tree;
}

void stack_tree_clear(struct stack_tree *tree)
{
    for (struct stack_row *row = tree->rows; row < tree->rows + tree->count; row++) {
        free(row->path);
        stack_clear(&row->end);
        number_list_clear(&row->ranks);
    }
    free(tree->rows);
    number_list_clear(&tree->missing);
    *tree = (struct stack_tree){ 0 };
}

char *stack_text(const char *frames, const struct stack *end, size_t most, const char *ellipsis)
{
    struct buffer text = { 0 };
    size_t count = 0;
    for (const char *at = frames; *at; at++)
        count += *at == '\n';
    if (count > most)
        buffer_printf(&text, "%s", ellipsis);
    for (size_t length; *frames; frames += length + 1) {
        length = strcspn(frames, "\n");
        if (count-- <= most)
            buffer_append(&text, " > ", "%.*s", (int)length, frames);
    }
    const bool is_stopped = end->call && strcmp(end->call, "stopped") == 0;
    if (end->call && *end->call)
        buffer_separate(&text, ", ");
    if (is_stopped)
        buffer_printf(&text, "stopped");
    else if (end->call && *end->call)
        buffer_printf(&text, "blocked %s %s", *end->file ? "on" : "in",
                      *end->file ? end->file : end->call);
    else if (!text.len)
        buffer_printf(&text, "its own lines, and brief calls");
    if (end->place && *end->place)
        buffer_printf(&text, " (%s)", end->place);
    return buffer_take(&text);
}

char *stack_row_text(const struct stack_row *row, size_t cols, bool ascii)
{
    static const char *const lines[2][4] = { { "  ", "│ ", "└ ", "├ " },
                                             { "  ", "| ", "` ", "+ " } };
    struct buffer text = { 0 };
    for (int depth = 1; depth <= row->depth; depth++)
        buffer_printf(&text, "%s",
                      lines[ascii][(depth == row->depth ? 2 : 0) + (row->goes_on >> depth & 1)]);
    AUTO_FREE char *calls = stack_text(row->frames, &row->end, MAX_FRAMES, "...");
    for (size_t most = strlen(calls) / strlen("f > ");
         most && strlen(calls) + 2 * (size_t)row->depth > cols; most--) {
        free(calls);
        calls = stack_text(row->frames, &row->end, most, "...");
    }
    buffer_printf(&text, "%s", calls);
    return buffer_take(&text);
}

struct label stack_row_share_text(const struct stack_row *row)
{
    return row->highest - row->lowest >= WIDE_RANGE
               ? text_label("%.0f-%.0f%%", row->lowest, row->highest)
               : text_label("%.0f%%", row->share);
}
