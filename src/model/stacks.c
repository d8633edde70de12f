/* Where a process's working threads have lately been. */
#include "model/stacks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/buffer.h"

enum { FADES_PER_WINDOW = 4, RARE_ONE_IN = 100 };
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
    free(stack->places);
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

uint64_t stack_threads(const struct stack *stack)
{
    return (uint64_t)stack->threads[1] << 32 | stack->threads[0];
}

void stack_merge_file(char **file, const char *other)
{
    size_t folder = 0;
    if (strcmp(*file, other) == 0)
        return;
    for (size_t i = 0; other[i] && (*file)[i] == other[i]; i++)
        folder = other[i] == '/' ? i + 1 : folder;
    free(*file);
    *file = folder ? alloc_printf("%.*s*", (int)folder, other) : alloc_string("");
}

static bool is_same_call(const struct stack *a, const struct stack *b)
{
    return strcmp(a->frames, b->frames) == 0 && strcmp(a->call, b->call) == 0;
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
    for (size_t i = 0; i < stacks->total_count; i++)
        stacks->totals[i].ms *= kept;
}

static size_t shared_length(const char *a, const char *b)
{
    size_t length = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        length = a[i] == '\n' ? i + 1 : length;
    return length;
}

/* The rarest stack and its nearest relative among the rare become the one stack of their common
 * callers, so that no time is lost. */
static void merge_rarest(struct stacks *stacks, const struct stack *rarest)
{
    struct stack *nearest = NULL;
    size_t most = 0;
    double all_ms = 0;
    EACH_ITEM (struct stack, stack, stacks->items, stacks->count)
        all_ms += stack->ms;
    for (struct stack *stack = stacks->items; stack < stacks->items + stacks->count; stack++) {
        const size_t length = shared_length(stack->frames, rarest->frames);
        const bool stays = !stack->frames[length] && !*stack->call && !*stack->place;
        if (stack != rarest && (stays || RARE_ONE_IN * stack->ms <= all_ms) &&
            (!nearest || length > most || (length == most && stays))) {
            nearest = stack;
            most = length;
        }
    }
    if (!nearest)
        return;
    nearest->frames[most] = *nearest->call = *nearest->file = *nearest->place = *nearest->places =
        '\0';
    nearest->ms += rarest->ms;
    nearest->threads[0] |= rarest->threads[0];
    nearest->threads[1] |= rarest->threads[1];
}

/* One that is alike, or a new one. Once all are taken: one that differs only in its lines, or else
 * the rarest, which is emptied. */
static struct stack *room_for(struct stacks *stacks, const struct stack *added)
{
    struct stack *rarest = stacks->items, *similar = NULL;
    for (struct stack *stack = stacks->items; stack < stacks->items + stacks->count; stack++) {
        similar = is_same_call(stack, added) ? stack : similar;
        if (similar == stack && strcmp(stack->place, added->place) == 0)
            return stack;
        rarest = stack->ms < rarest->ms ? stack : rarest;
    }
    if (stacks->count < MAX_STACKS)
        return ARRAY_PUSH(stacks->items, stacks->count);
    if (similar)
        return similar;
    merge_rarest(stacks, rarest);
    stack_clear(rarest);
    return memset(rarest, 0, sizeof *rarest);
}

void stacks_add(struct stacks *stacks, const struct message_stack *frames, int64_t window_ms)
{
    stacks->clock += frames->clock_ms;
    stacks->python_failure = frames->python_failure;
    if (window_ms && frames->clock_ms)
        fade(stacks, frames->clock_ms, window_ms);
    while (stacks->total_count <= (size_t)frames->thread)
        (void)ARRAY_PUSH(stacks->totals, stacks->total_count);
    stacks->totals[frames->thread].ms += (double)frames->ms;
    struct stack added = { strings_as_lines(&frames->frames), alloc_string(frames->call),
                           alloc_string(frames->file), alloc_string(frames->place),
                           .places = strings_as_lines(&frames->places) };
    struct stack *stack = room_for(stacks, &added);
    if (stack->frames) {
        stack_merge_file(&stack->file, added.file);
        stack_clear(&added);
    } else {
        *stack = added;
    }
    stack->threads[frames->thread / 32] |= 1U << frames->thread % 32;
    stack->ms += (double)frames->ms;
    stack->seen = stacks->clock;
}

bool stack_says_nothing(const struct stack *stack)
{
    return *stack->frames == '[' && stack_innermost(stack) == stack->frames && !*stack->call;
}

static bool is_since_progress(const struct stacks *stacks, const struct stack *stack)
{
    return stack->seen > stacks->last_progress + LATE_MS && !stack_says_nothing(stack);
}

/* A stack may be too deep to show its call, or its line. */
bool stacks_show_progress(const struct stacks *stacks)
{
    const struct stack *first = NULL;
    EACH_ITEM (struct stack, stack, stacks->items, stacks->count) {
        if (!is_since_progress(stacks, stack) || !stack_is_in_mpi(stack) ||
            strcmp(stack_innermost(stack), UNNAMED_MPI_CALL "\n") == 0)
            continue;
        if (first && stack_threads(first) & stack_threads(stack) &&
            (strcmp(stack_innermost(stack), stack_innermost(first)) != 0 ||
             (*stack->place && *first->place && strcmp(stack->place, first->place) != 0)))
            return true;
        first = first ? first : stack;
    }
    return false;
}

/* The main thread's place says most of the program, unless it waits for the one that is in MPI. */
static int interest_of(const struct stack *stack)
{
    return stack_is_in_mpi(stack) ? 2 : (int)(stack_threads(stack) & 1);
}

const struct stack *stacks_since_progress(const struct stacks *stacks)
{
    const struct stack *most = NULL;
    EACH_ITEM (struct stack, stack, stacks->items, stacks->count)
        if (is_since_progress(stacks, stack) &&
            (!most ||
             (interest_of(stack) == interest_of(most) ? stack->ms > most->ms
                                                      : interest_of(stack) > interest_of(most))))
            most = stack;
    return most;
}

const struct stack *stacks_most(const struct stacks *stacks,
                                bool (*fits)(const struct stack *stack))
{
    const struct stack *most = NULL;
    double named_ms = 0, unnamed_ms = 0;
    EACH_ITEM (struct stack, stack, stacks->items, stacks->count) {
        if (!*stack->frames || !fits(stack))
            continue;
        if (stack_says_nothing(stack)) {
            unnamed_ms += stack->ms;
            continue;
        }
        named_ms += stack->ms;
        if (!most || stack->ms > most->ms)
            most = stack;
    }
    return named_ms >= unnamed_ms ? most : NULL;
}

void stacks_clear(struct stacks *stacks)
{
    for (size_t i = 0; i < stacks->count; i++)
        stack_clear(&stacks->items[i]);
    free(stacks->items);
    free(stacks->totals);
    *stacks = (struct stacks){ 0 };
}
