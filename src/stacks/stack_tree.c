/* Merges the stacks of a job's ranks. */
#include "stacks/stack_tree.h"

#include <stdlib.h>
#include <string.h>

#include "stacks/rank_stacks.h"
#include "util/alloc.h"

/* Where a rank spends less, it counts as being in the caller. The limit is raised until few rows
 * are left. */
static const double least_percents[] = { 5, 8, 12, 18 };
enum { FEW_ENDS = 10, MOSTLY_PERCENT = 50, ALWAYS_PERCENT = 90, MAX_DRAWN_DEPTH = 63 };

/* What one rank has in a branch. */
struct presence {
    double ms, mpi_ms;
    double thread_ms;           /* all time of the threads that were there */
    unsigned threads;           /* how many */
    const struct stacks *owner; /* the process that is being added */
    uint64_t seen;              /* which of its threads have been counted */
};

/* A frame, or under it the end of some stacks. Its texts are borrowed, but for `file` and
 * `own_path`. */
struct branch {
    const char *path;
    size_t start, length;    /* of its frame in `path`, with the newline; 0 long for an end */
    const struct stack *end; /* the commonest */
    char *file;              /* of an end: one for all its stacks */
    char *own_path;
    struct branch **children;
    size_t child_count;
    struct stack_row row;
    size_t mostly; /* ranks that spend most of their time here */
    struct presence now;
};

struct building {
    struct branch root;
    struct stack_tree *tree;
    double least_percent;
};

/* Code that runs moves from line to line, so the place tells only calls apart. */
static bool is_same_end(const struct stack *a, const struct stack *b)
{
    const bool is_call = *a->call || stack_is_in_mpi(a);
    return strcmp(a->call, b->call) == 0 && (!is_call || strcmp(a->place, b->place) == 0);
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

static void add_presence(struct presence *now, const struct stacks *stacks,
                         const struct stack *stack, bool is_in_mpi)
{
    now->seen = now->owner == stacks ? now->seen : 0;
    now->owner = stacks;
    now->ms += stack->ms;
    now->mpi_ms += is_in_mpi ? stack->ms : 0;
    for (uint64_t fresh = stack_threads(stack) & ~now->seen; fresh; fresh &= fresh - 1) {
        const size_t thread = (size_t)__builtin_ctzll(fresh);
        now->thread_ms += thread < stacks->total_count ? stacks->totals[thread].ms : 0;
        now->threads++;
    }
    now->seen |= stack_threads(stack);
}

static void add_stacks(void *context, const struct stacks *stacks)
{
    struct building *building = context;
    if (stacks->python_failure)
        building->tree->python_failure = stacks->python_failure;
    EACH_ITEM (struct stack, stack, stacks->items, stacks->count) {
        struct branch *branch = &building->root;
        const char *path = stack->frames;
        const bool is_in_mpi = stack_is_in_mpi(stack);
        size_t at = 0;
        for (size_t length; add_presence(&branch->now, stacks, stack, is_in_mpi), path[at];
             at += length) {
            length = strcspn(path + at, "\n") + 1;
            branch = child_of(branch, (struct branch){ path, at, .length = length });
        }
        branch = child_of(branch, (struct branch){ path, at, .end = stack });
        add_presence(&branch->now, stacks, stack, is_in_mpi);
        branch->end = stack->ms > branch->end->ms ? stack : branch->end;
        if (branch->file)
            stack_merge_file(&branch->file, stack->file);
        else
            branch->file = alloc_string(stack->file);
        building->tree->lacks_samples |=
            strcmp(path, UNSAMPLED_FRAME "\n") == 0 &&
            stack->ms * 100 > building->least_percent * branch->now.thread_ms;
    }
}

/* The time that a branch is a share of: that of the threads which are always in it, as in the
 * function that they were started with, and else its caller's. */
static double base_of(const struct branch *branch, double outer_ms)
{
    return 100 * branch->now.ms >= ALWAYS_PERCENT * branch->now.thread_ms
               ? fmax(branch->now.thread_ms, branch->now.ms)
               : outer_ms;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_FRAMES */
static void forget_rank(struct branch *branch)
{
    branch->now = (struct presence){ 0 };
    for (size_t i = 0; i < branch->child_count; i++)
        if (branch->children[i]->now.owner)
            forget_rank(branch->children[i]);
}

/* Counts so much more of a branch's time for its child. */
static void give(struct branch *child, const struct branch *branch, double ms)
{
    ms += child->now.ms;
    child->now = branch->now;
    child->now.ms = ms;
}

static void give_own_lines(struct branch *branch, double ms)
{
    static const struct stack nowhere = { "", "", "", "", .places = "" };
    give(child_of(branch, (struct branch){ branch->path ? branch->path : "",
                                           branch->start + branch->length, .end = &nowhere }),
         branch, ms);
}

static void give_various_mpi_calls(struct branch *branch, double ms)
{
    static const char frame[] = "MPI_*\n";
    const size_t at = branch->start + branch->length;
    char *path = alloc_printf("%.*s%s", (int)at, branch->path ? branch->path : "", frame);
    struct branch *calls =
        child_of(branch, (struct branch){ path, at, strlen(frame), .own_path = path });
    if (calls->own_path != path)
        free(path);
    give(calls, branch, ms);
    give_own_lines(calls, ms);
}

/* Many rare calls may together be much waiting, which is not the caller's own time. */
static void fold_rare_calls(struct branch *branch, double base_ms, double least_percent)
{
    double rare_ms = 0, mpi_ms = 0;
    for (size_t i = 0; i < branch->child_count; i++) {
        struct branch *child = branch->children[i];
        if (child->now.owner && 100 * child->now.ms < least_percent * base_of(child, base_ms)) {
            rare_ms += child->now.ms;
            mpi_ms += child->length ? child->now.mpi_ms : 0;
            forget_rank(child);
        }
    }
    if (100 * mpi_ms >= least_percent * base_ms) {
        give_various_mpi_calls(branch, mpi_ms);
        rare_ms -= mpi_ms;
    }
    if (rare_ms > 0)
        give_own_lines(branch, rare_ms);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_FRAMES */
static void count_rank(struct branch *branch, struct rank_ref ref, double outer_ms,
                       double least_percent)
{
    const double base_ms = base_of(branch, outer_ms);
    const float percent = (float)(100 * branch->now.ms / base_ms);
    struct stack_row *row = &branch->row;
    if (percent >= least_percent) {
        if (percent > row->highest)
            row->example = ref;
        row->lowest = row->ranks.count ? fminf(row->lowest, percent) : percent;
        row->highest = fmaxf(row->highest, percent);
        row->share += percent;
        row->ms += branch->now.ms;
        row->threads += branch->now.threads;
        number_list_add(&row->ranks, ref.number);
        branch->mostly += percent > MOSTLY_PERCENT;
    }
    fold_rare_calls(branch, base_ms, least_percent);
    branch->now = (struct presence){ 0 };
    for (size_t i = 0; i < branch->child_count; i++)
        if (branch->children[i]->now.owner)
            count_rank(branch->children[i], ref, base_ms, least_percent);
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
            row->end = (struct stack){ alloc_string(row->path), alloc_string(last->end->call),
                                       alloc_string(last->file ? last->file : ""),
                                       alloc_string(last->end->place),
                                       .places = alloc_string(last->end->places) };
        tree->end_count += last->end != NULL;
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
    free(branch->file);
    free(branch->own_path);
    number_list_clear(&branch->row.ranks);
}

/* The stacks of a job's ranks now, or those of a program in a whole run. */
struct tree_source {
    const struct placement *placement;
    const struct cluster *cluster;
    const struct program_profile *program;
    size_t rank_count;
};

static struct stack_tree grow(struct tree_source source, double least_percent)
{
    struct stack_tree tree = { 0 };
    struct building building = { .tree = &tree, .least_percent = least_percent };
    for (size_t i = 0; i < source.rank_count; i++) {
        const struct rank_ref ref = source.placement ? source.placement->ranks[i]
                                                     : (struct rank_ref){ .number = (uint32_t)i };
        if (source.program)
            add_stacks(&building, &source.program->ranks[i]);
        else
            rank_stacks_visit(source.cluster, ref, add_stacks, &building);
        if (building.root.now.ms > 0) {
            count_rank(&building.root, ref, building.root.now.ms, least_percent);
        } else {
            forget_rank(&building.root);
            number_list_add(&tree.missing, ref.number);
        }
    }
    tree.ms = building.root.row.ms;
    add_rows(&tree, &building.root, 0, 0);
    branch_clear(&building.root);
    return tree;
}

static struct stack_tree grow_small(struct tree_source source)
{
    struct stack_tree tree = grow(source, *least_percents);
    for (size_t i = 1; i < COUNT_OF(least_percents) && tree.end_count > FEW_ENDS; i++) {
        stack_tree_clear(&tree);
        tree = grow(source, least_percents[i]);
    }
    return tree;
}

struct stack_tree stack_tree_of(const struct placement *placement, const struct cluster *cluster)
{
    return grow_small((struct tree_source){ placement, cluster, NULL, placement->rank_count });
}

struct stack_tree stack_tree_of_program(const struct program_profile *program)
{
    return grow_small(
        (struct tree_source){ .program = program, .rank_count = program->rank_count });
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
