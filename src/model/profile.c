/* Adds up a whole run's stacks. */
#include "model/profile.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

static void program_clear(struct program_profile *program)
{
    for (size_t i = 0; i < program->rank_count; i++)
        stacks_clear(&program->ranks[i]);
    free(program->ranks);
    free(program->command);
    free(program->job_id);
}

/* Once all places are taken, the program with least time gives way. */
static struct program_profile *program_of(struct run_profile *profile, const char *command,
                                          bool is_tasks)
{
    struct program_profile *least = profile->programs;
    for (struct program_profile *program = least; program < profile->programs + profile->count;
         program++) {
        if (strcmp(program->command, command) == 0 && program->is_tasks == is_tasks)
            return program;
        least = program->ms < least->ms ? program : least;
    }
    if (profile->count < MOST_PROFILED_PROGRAMS)
        least = ARRAY_PUSH(profile->programs, profile->count);
    else
        program_clear(least);
    *least = (struct program_profile){ alloc_string(command), .is_tasks = is_tasks };
    return least;
}

static double weight_at(struct run_profile *profile, int64_t now, int interval_ms)
{
    const int64_t pause = now - profile->last - interval_ms,
                  burst = (int64_t)PROFILE_BURST_INTERVALS * interval_ms;
    if (profile->last && pause > interval_ms / 2) {
        profile->burst_start = now;
        profile->weight = 1 + (double)pause / (double)burst;
    } else if (!profile->last || now > profile->burst_start + burst) {
        profile->weight = 1;
    }
    profile->last = now;
    return profile->weight;
}

void profile_add(struct run_profile *profile, const struct rank *rank, const char *command,
                 const struct message_stack *frames, int64_t now, int interval_ms)
{
    struct message_stack weighted = *frames;
    weighted.ms = (int64_t)((double)frames->ms * weight_at(profile, now, interval_ms));
    weighted.clock_ms = 0;
    if (rank->number >= MOST_PROFILED_RANKS && !rank->job->is_tasks)
        return;
    const size_t number = rank->job->is_tasks ? 0 : (size_t)rank->number;
    struct program_profile *program = program_of(profile, command, rank->job->is_tasks);
    while (program->rank_count <= number)
        (void)ARRAY_PUSH(program->ranks, program->rank_count);
    if (!program->job_id || strcmp(program->job_id, rank->job->id) != 0)
        alloc_replace(&program->job_id, rank->job->id);
    stacks_add(&program->ranks[number], &weighted, 0);
    program->ms += (double)weighted.ms;
    if (!program->intervals || now - program->last > interval_ms / 2) {
        program->intervals++;
        program->last = now;
    }
}

void profile_clear(struct run_profile *profile)
{
    for (size_t i = 0; i < profile->count; i++)
        program_clear(&profile->programs[i]);
    free(profile->programs);
    *profile = (struct run_profile){ 0 };
}
