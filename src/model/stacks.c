/* Where a process's main thread has lately been. */
#include "model/stacks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/buffer.h"

enum { FADES_PER_WINDOW = 4 };
/* Stacks may be of the interval before the one that they come in. */
enum { LATE_MS = 2000 };

static int64_t hang_ms = 30000;

/* Before any thread is started. */
__attribute__((constructor)) static void shorten_hang_for_tests(void)
{
    enum { SHORTEST_MS = 3000 };
    const char *shortened = getenv("RANKTOP_TEST_HANG_MS");
    long ms;
    if (shortened && text_to_long(shortened, SHORTEST_MS, hang_ms, &ms))
        hang_ms = ms;
}

int64_t stacks_hang_ms(void)
{
    return hang_ms;
}

int64_t stacks_window_ms(void)
{
    return stacks_hang_ms() * 2 / 3;
}

void stack_clear(struct stack *stack)
{
    free(stack->frames);
    free(stack->call);
    free(stack->file);
    free(stack->place);
}

/* A stack's last frame, which ends in a newline; or "". */
static const char *stack_innermost(const struct stack *stack)
{
    const size_t length = strlen(stack->frames);
    const char *before = length ? memrchr(stack->frames, '\n', length - 1) : NULL;
    return before ? before + 1 : stack->frames;
}

bool stack_has_frames(const struct stack *stack)
{
    size_t count = 0;
    for (const char *at = stack->frames; *at; at++) {
        at = strchr(at, '\n');
        if (!at || ++count > MAX_FRAMES)
            return false;
    }
    return true;
}

bool stack_is_in_mpi(const struct stack *stack)
{
    return text_starts(stack_innermost(stack), "MPI_");
}

/* Code that runs moves from line to line, so the place tells only calls apart. */
static bool are_alike(const struct stack *a, const struct stack *b)
{
    return strcmp(a->frames, b->frames) == 0 && strcmp(a->call, b->call) == 0 &&
           strcmp(a->file, b->file) == 0 &&
           (strcmp(a->place, b->place) == 0 || (!*a->call && !stack_is_in_mpi(a)));
}

static void fade(struct stacks *stacks, int64_t ms, int64_t window_ms)
{
    const double kept = exp(-(double)ms * FADES_PER_WINDOW / (double)window_ms);
    size_t count = 0;
    for (size_t i = 0; i < stacks->count; i++) {
        struct stack stack = stacks->items[i];
        stack.ms *= kept;
        if (stacks->clock - stack.seen > window_ms)
            stack_clear(&stack);
        else
            stacks->items[count++] = stack;
    }
    stacks->count = count;
}

/* One that is alike, or a new one, or else the rarest. */
static struct stack *room_for(struct stacks *stacks, const struct stack *added)
{
    struct stack *rarest = stacks->items;
    for (size_t i = 0; i < stacks->count; i++) {
        struct stack *stack = &stacks->items[i];
        if (are_alike(stack, added))
            return stack;
        rarest = stack->ms < rarest->ms ? stack : rarest;
    }
    if (stacks->count < MAX_STACKS)
        return ARRAY_PUSH(stacks->items, stacks->count);
    rarest->ms = 0;
    return rarest;
}

void stacks_add(struct stacks *stacks, const struct message_stack *frames, int64_t window_ms)
{
    struct buffer names = { 0 };
    for (size_t i = 0; i < frames->frames.count; i++)
        buffer_printf(&names, "%s\n", frames->frames.items[i]);
    stacks->clock += frames->ms;
    if (window_ms)
        fade(stacks, frames->ms, window_ms);
    struct stack added = { buffer_take(&names),        alloc_string(frames->call),
                           alloc_string(frames->file), alloc_string(frames->place),
                           (double)frames->ms,         stacks->clock };
    struct stack *stack = room_for(stacks, &added);
    added.ms += stack->ms;
    stack_clear(stack);
    *stack = added;
}

/* The thread runs somewhere in a library, and could not be unwound. */
static bool says_nothing(const struct stack *stack)
{
    return *stack->frames == '[' && stack_innermost(stack) == stack->frames && !*stack->call;
}

static bool is_since_progress(const struct stacks *stacks, const struct stack *stack)
{
    return stack->seen > stacks->last_progress + LATE_MS && !says_nothing(stack);
}

/* A stack may be too deep to show its call, or its line. */
bool stacks_show_progress(const struct stacks *stacks)
{
    const struct stack *first = NULL;
    EACH_ITEM (struct stack, stack, stacks->items, stacks->count) {
        if (!is_since_progress(stacks, stack) || !stack_is_in_mpi(stack) ||
            strcmp(stack_innermost(stack), UNNAMED_MPI_CALL "\n") == 0)
            continue;
        if (first && (strcmp(stack_innermost(stack), stack_innermost(first)) != 0 ||
                      (*stack->place && *first->place && strcmp(stack->place, first->place) != 0)))
            return true;
        first = first ? first : stack;
    }
    return false;
}

const struct stack *stacks_since_progress(const struct stacks *stacks)
{
    const struct stack *most = NULL;
    EACH_ITEM (struct stack, stack, stacks->items, stacks->count)
        if (is_since_progress(stacks, stack) && (!most || stack->ms > most->ms))
            most = stack;
    return most;
}

const struct stack *stacks_most(const struct stacks *stacks,
                                bool (*fits)(const struct stack *stack))
{
    const struct stack *most = NULL;
    EACH_ITEM (struct stack, stack, stacks->items, stacks->count)
        if (*stack->frames && !says_nothing(stack) && fits(stack) &&
            (!most || stack->ms > most->ms))
            most = stack;
    return most;
}

struct label stack_call(const struct stack *stack)
{
    const char *frame = stack_innermost(stack);
    return *stack->call ? text_label("%s", stack->call)
                        : text_label("%.*s", (int)strcspn(frame, "\n"), frame);
}

void stacks_clear(struct stacks *stacks)
{
    for (size_t i = 0; i < stacks->count; i++)
        stack_clear(&stacks->items[i]);
    free(stacks->items);
    *stacks = (struct stacks){ 0 };
}
