/* Folded stacks. */
#include "stacks/folded.h"

#include <stdlib.h>
#include <string.h>

#include "stacks/rank_stacks.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/map.h"

struct folded_line {
    char *frames;
    double ms;
};

struct folding {
    const char *job; /* or NULL */
    struct map by_frames;
    struct folded_line **lines;
    size_t count;
};

static char *frames_of(const char *job, const struct stack *stack)
{
    struct buffer text = { 0 };
    buffer_printf(&text, "%s%s%s", job ? job : "", job ? "\n" : "", stack->frames);
    if (*stack->call)
        buffer_printf(&text, "[%s%s]\n", strcmp(stack->call, "stopped") == 0 ? "" : "blocked in ",
                      stack->call);
    char *frames = buffer_take(&text);
    for (char *at = frames; *at; at++)
        *at = *at == ';' ? ':' : *at != '\n' ? *at : at[1] ? ';' : ' ';
    return frames;
}

static void add_stacks(void *context, const struct stacks *stacks)
{
    struct folding *folding = context;
    EACH_ITEM (struct stack, stack, stacks->items, stacks->count) {
        AUTO_FREE char *frames = frames_of(folding->job, stack);
        struct folded_line *line = map_get(&folding->by_frames, frames);
        if (!line) {
            map_set(&folding->by_frames, frames, line = alloc_zeroed(1, sizeof *line));
            line->frames = alloc_string(frames);
            *ARRAY_PUSH(folding->lines, folding->count) = line;
        }
        line->ms += stack->ms;
    }
}

static char *finish(struct folding *folding)
{
    struct buffer text = { 0 };
    for (size_t i = 0; i < folding->count; i++) {
        if (*folding->lines[i]->frames && folding->lines[i]->ms >= 1)
            buffer_printf(&text, "%s%.0f\n", folding->lines[i]->frames, folding->lines[i]->ms);
        free(folding->lines[i]->frames);
    }
    map_clear(&folding->by_frames, free);
    free(folding->lines);
    return buffer_take(&text);
}

char *folded_profile(const struct run_profile *profile)
{
    struct folding folding = { 0 };
    EACH_ITEM (struct program_profile, program, profile->programs, profile->count) {
        folding.job = profile->count > 1 ? program->command : NULL;
        for (size_t i = 0; i < program->rank_count; i++)
            add_stacks(&folding, &program->ranks[i]);
    }
    return finish(&folding);
}

char *folded_stacks(const struct placements *placements, const struct cluster *cluster)
{
    struct folding folding = { 0 };
    size_t jobs = 0;
    EACH_PLACEMENT (placement, placements)
        jobs += placement_is_watched(placement, cluster);
    EACH_PLACEMENT (placement, placements) {
        folding.job = jobs > 1 ? placement->job->name : NULL;
        for (size_t i = 0; placement_is_watched(placement, cluster) && i < placement->rank_count;
             i++)
            rank_stacks_visit(cluster, placement->ranks[i], add_stacks, &folding);
    }
    return finish(&folding);
}
