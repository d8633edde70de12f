/* A process in a checkpoint. */
#include "model/archive/process_archive.h"

#include <limits.h>
#include <stdlib.h>

#include "util/alloc.h"
#include "util/json_load.h"

void cpus_archive(struct archive *archive, hwloc_bitmap_t cpus)
{
    const int64_t ranges_end = -1;
    for (int first = 0, end = 0;;) {
        first = hwloc_bitmap_next(cpus, end - 1);
        if (ARCHIVE_NUMBER(archive, first, ranges_end, MAX_PUS - 1) == ranges_end)
            return;
        end = hwloc_bitmap_next_unset(cpus, first);
        ARCHIVE_NUMBER(archive, end, first + 1, MAX_PUS);
        if (archive->is_loading)
            hwloc_bitmap_set_range(cpus, (unsigned)first, end - 1);
    }
}

void mask_archive(struct archive *archive, hwloc_const_bitmap_t *mask)
{
    if (!archive_number(archive, *mask != NULL, 0, 1))
        return;
    if (!archive->is_loading) {
        cpus_archive(archive, (hwloc_bitmap_t)*mask);
        return;
    }
    LOCAL_BITMAP(cpus);
    cpus_archive(archive, cpus);
    mask_replace(mask, cpus);
}

void numa_share_archive(struct archive *archive, struct numa_share *share)
{
    ARCHIVE_NUMBER(archive, share->node, 0, UINT_MAX);
    ARCHIVE_NUMBER(archive, share->bytes, INT64_MIN, INT64_MAX);
}

static void strings_archive(struct archive *archive, struct strings *list)
{
    ARCHIVE_EACH (archive, i, list->items, list->count, MAX_JSON_VALUES)
        archive_known_text(archive, (char **)&list->items[i]);
}

static struct message_process description_of(const struct process *process)
{
    struct message_process described = process->program->described;
    described.parent = process->parent;
    described.start = process->start;
    described.variables = (struct strings){ (const char **)process->facts.variables, 0 };
    while (described.variables.items[described.variables.count])
        described.variables.count++;
    return described;
}

static void description_archive(struct archive *archive, struct process *process)
{
    struct message_process own =
        archive->is_loading ? (struct message_process){ 0 } : description_of(process);
    const char **const texts[] = { &own.name, &own.program, &own.cgroup };
    struct strings *const lists[] = { &own.variables, &own.options, &own.libraries, &own.cpusets,
                                      &own.cgroups };
    ARCHIVE_NUMBER(archive, own.parent, 0, INT_MAX);
    ARCHIVE_FLAG(archive, own.tty);
    ARCHIVE_FLAG(archive, own.readable);
    ARCHIVE_NUMBER(archive, own.operands, 0, INT_MAX);
    ARCHIVE_NUMBER(archive, own.start, 0, MOST_TIME);
    ARCHIVE_NUMBER(archive, own.flags, 0, UINT32_MAX);
    ARCHIVE_NUMBER(archive, own.uid, -1, UINT32_MAX);
    ARCHIVE_NUMBER(archive, own.gid, -1, ARCHIVE_MOST);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        archive_known_text(archive, (char **)texts[i]);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        strings_archive(archive, lists[i]);
    if (!archive->is_loading)
        return;
    for (size_t i = 0; i < own.cpusets.count; i++)
        archive_require(archive, message_is_cpu_list(own.cpusets.items[i]));
    if (!archive->has_failed)
        process_set_facts(process, &own);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free((void *)*texts[i]);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (size_t item = 0; item < lists[i]->count; item++)
            free((void *)lists[i]->items[item]);
        free(lists[i]->items);
    }
}

static void thread_archive(struct archive *archive, struct thread *thread)
{
    mask_archive(archive, &thread->mask);
    archive_require(archive, thread->mask != NULL);
    ARCHIVE_NUMBER(archive, thread->tid, 1, INT_MAX);
    ARCHIVE_REAL(archive, thread->run, 0, 100);
    ARCHIVE_REAL(archive, thread->wait, 0, 100);
    ARCHIVE_NUMBER(archive, thread->cpu, -1, MAX_PUS - 1);
    ARCHIVE_FLAG(archive, thread->stopped);
    ARCHIVE_FLAG(archive, thread->moved);
    ARCHIVE_FLAG(archive, thread->was_busy);
    ARCHIVE_FLAG(archive, thread->seen);
    ARCHIVE_FLAG(archive, thread->has_wait);
    archive_chars(archive, thread->name, sizeof thread->name);
}

static void counts_archive(struct archive *archive, struct sample_counts *counts)
{
    for (int kind = 0; kind < CALLER_KINDS; kind++) {
        ARCHIVE_REAL(archive, counts->samples[kind], 0, MOST_REAL);
        ARCHIVE_REAL(archive, counts->in_system[kind], 0, MOST_REAL);
    }
    ARCHIVE_REAL(archive, counts->user_ms, 0, MOST_REAL);
    ARCHIVE_REAL(archive, counts->system_ms, 0, MOST_REAL);
    ARCHIVE_REAL(archive, counts->other_ms, 0, MOST_REAL);
    ARCHIVE_REAL(archive, counts->ms, 0, MOST_REAL);
}

static void samples_archive(struct archive *archive, struct process *process)
{
    if (!archive_number(archive, process->sampled != NULL, 0, 1))
        return;
    if (!process->sampled)
        process->sampled = alloc_zeroed(1, sizeof *process->sampled);
    counts_archive(archive, &process->sampled->last);
    counts_archive(archive, &process->sampled->recent);
    ARCHIVE_NUMBER(archive, process->sampled->asleep_ms, 0, MOST_TIME);
    ARCHIVE_NUMBER(archive, process->sampled->quiet_ms, 0, MOST_TIME);
}

static void stacks_archive(struct archive *archive, struct stacks *stacks)
{
    ARCHIVE_NUMBER(archive, stacks->clock, 0, MOST_TIME);
    ARCHIVE_NUMBER(archive, stacks->last_progress, 0, MOST_TIME);
    ARCHIVE_EACH (archive, i, stacks->items, stacks->count, MAX_STACKS) {
        struct stack *stack = &stacks->items[i];
        archive_lines(archive, &stack->frames);
        archive_require(archive, stack_has_frames(stack));
        archive_known_text(archive, &stack->call);
        archive_known_text(archive, &stack->file);
        archive_known_text(archive, &stack->place);
        ARCHIVE_REAL(archive, stack->ms, 0, MOST_REAL);
        ARCHIVE_NUMBER(archive, stack->seen, 0, MOST_TIME);
    }
}

static void details_archive(struct archive *archive, struct process *process)
{
    if (!archive_number(archive, process->details != NULL, 0, 1))
        return;
    struct process_details *details = process_own_details(process);
    const bool has_memory = archive_number(archive, details->memory != NULL, 0, 1);
    ARCHIVE_EACH (archive, i, details->memory, details->memory_count, MAX_JSON_VALUES)
        numa_share_archive(archive, &details->memory[i]);
    if (has_memory && !details->memory)
        details->memory = alloc_zeroed(0, sizeof *details->memory);
    stacks_archive(archive, &details->stacks);
    ARCHIVE_FLAG(archive, details->has_trail);
    for (size_t i = 0; details->has_trail && i < TRAIL_LENGTH; i++)
        ARCHIVE_NUMBER(archive, details->trail[i], -1, MAX_PUS - 1);
}

static void figures_archive(struct archive *archive, struct process *process)
{
    ARCHIVE_NUMBER(archive, process->counted_ticks, 0, INT32_MAX);
    ARCHIVE_NUMBER(archive, process->rss, -1, ARCHIVE_MOST);
    ARCHIVE_NUMBER(archive, process->peak, -1, ARCHIVE_MOST);
    ARCHIVE_REAL(archive, process->ran, 0, MOST_REAL);
    ARCHIVE_NUMBER(archive, process->samples, 0, UINT_MAX);
    ARCHIVE_NUMBER(archive, process->moves, 0, UINT_MAX);
    ARCHIVE_REAL(archive, process->run, 0, MOST_PERCENT);
    ARCHIVE_REAL(archive, process->wait, 0, MOST_PERCENT);
    ARCHIVE_REAL(archive, process->ended_threads, 0, MOST_PERCENT);
    ARCHIVE_REAL(archive, process->ended_children, 0, MOST_PERCENT);
    ARCHIVE_REAL(archive, process->growth, -MOST_REAL, MOST_REAL);
    ARCHIVE_REAL(archive, process->read, 0, MOST_REAL);
    ARCHIVE_REAL(archive, process->written, 0, MOST_REAL);
    ARCHIVE_NUMBER(archive, process->last_cpu, -1, MAX_PUS - 1);
}

void process_archive(struct archive *archive, struct process *process)
{
    ARCHIVE_NUMBER(archive, process->pid, 1, INT_MAX);
    description_archive(archive, process);
    ARCHIVE_EACH (archive, i, process->threads, process->thread_count, MAX_JSON_VALUES)
        thread_archive(archive, &process->threads[i]);
    details_archive(archive, process);
    samples_archive(archive, process);
    figures_archive(archive, process);
    ARCHIVE_NUMBER(archive, process->rank, -1, INT_MAX);
    ARCHIVE_NUMBER(archive, process->named_number, -1, INT_MAX);
    ARCHIVE_FLAG(archive, process->launches);
    ARCHIVE_FLAG(archive, process->is_new);
    ARCHIVE_FLAG(archive, process->gone);
    ARCHIVE_FLAG(archive, process->is_of_job);
    ARCHIVE_FLAG(archive, process->has_worked);
    ARCHIVE_FLAG(archive, process->is_blocked);
}
