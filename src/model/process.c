/* A process on a node, with its threads. */
#include "model/process.h"

#include <stdlib.h>

#include "util/alloc.h"

enum { GROWTH_MS = 10000 };

struct process *process_create(int pid)
{
    struct process *process = alloc_zeroed(1, sizeof *process);
    process->pid = pid;
    process->run = process->wait = process->read = process->written = process->growth =
        process->ticks = NAN;
    process->rank = process->named_number = process->last_cpu = -1;
    process->rss = process->peak = -1;
    process->is_new = true;
    return process;
}

static void free_threads(struct process *process)
{
    for (size_t i = 0; i < process->thread_count; i++)
        mask_release(process->threads[i].mask);
    free(process->threads);
}

void process_destroy(struct process *process)
{
    free_threads(process);
    free((void *)process->facts.variables);
    program_release(process->program);
    if (process->details) {
        free(process->details->memory);
        stacks_clear(&process->details->stacks);
        wait_parties_clear(&process->details->parties);
    }
    free(process->details);
    free(process->activity);
    free(process);
}

const struct process_details *process_details(const struct process *process)
{
    static const struct process_details none;
    return process->details ? process->details : &none;
}

struct process_details *process_own_details(struct process *process)
{
    if (!process->details)
        process->details = alloc_zeroed(1, sizeof *process->details);
    return process->details;
}

void process_set_facts(struct process *process, const struct message_process *facts)
{
    const struct program *program = program_acquire(facts);
    free((void *)process->facts.variables);
    program_release(process->program);
    process->program = program;
    process->facts = (struct ranktop_process){ process->pid, program->described.name,
                                               program_copy_variables(program, &facts->variables),
                                               program->described.options.items, NULL };
    process->description_serial++;
    process->parent = facts->parent;
    process->start = facts->start;
}

/* Threads are listed, and rows come, in one order: start where the last search ended. */
static struct thread *find_thread(const struct process *process, int64_t tid, size_t *hint)
{
    for (size_t n = 0, i = *hint; n < process->thread_count; n++, i++) {
        i = i < process->thread_count ? i : 0;
        if (process->threads[i].tid == tid) {
            *hint = i + 1;
            return &process->threads[i];
        }
    }
    return NULL;
}

void process_set_threads(struct process *process, const struct message *message)
{
    const struct strings *threads = &message->threads;
    const size_t count = threads->count / 3;
    struct thread *fresh = alloc_zeroed(count, sizeof *fresh);
    for (size_t i = 0, hint = 0; i < count; i++) {
        const char *const *fields = threads->items + 3 * i;
        const int tid = (int)strtol(fields[0], NULL, 10);
        const struct thread *old = find_thread(process, tid, &hint);
        fresh[i] =
            old ? *old
                : (struct thread){ .tid = tid, .cpu = -1, .run = NAN, .wait = NAN, .active = NAN };
        if (i < message->thread_ticks.count && message->thread_ticks.values[i] >= 0)
            fresh[i].ticks = (float)message->thread_ticks.values[i];
        fresh[i].mask = mask_parse(fields[2]);
        *stpncpy(fresh[i].name, fields[1], sizeof fresh[i].name - 1) = '\0';
        text_clean(fresh[i].name);
    }
    free_threads(process);
    process->threads = fresh;
    process->thread_count = (unsigned)count;
    if (message->ticks >= 0)
        process->ticks = (float)message->ticks;
}

void process_set_memory(struct process *process, const struct rows *memory)
{
    struct process_details *details = process_own_details(process);
    details->has_memory = true;
    details->memory = alloc_resize(details->memory, memory->count, sizeof *details->memory);
    details->memory_count = 0;
    for (const int64_t *row = memory->values; row < memory->values + 2 * memory->count; row += 2)
        if (row[0] >= 0 && row[0] < MAX_PUS && row[1] > 0)
            details->memory[details->memory_count++] =
                (struct numa_bytes){ (unsigned)row[0], (uint64_t)row[1] * 1024 };
}

void process_count_ticks(struct process *process, int64_t ticks)
{
    ticks += process->counted_ticks;
    process->counted_ticks = ticks < INT32_MAX ? (int32_t)ticks : INT32_MAX;
}

float process_growth_kept(int64_t ms)
{
    return ms ? expf(-(float)ms / GROWTH_MS) : NAN;
}

void process_begin_sample(struct process *process, float growth_kept)
{
    if (!isnan(growth_kept) && process->rss >= 0)
        process->growth = isnan(process->growth) ? 0 : process->growth * growth_kept;
    process->is_new = process->is_blocked = false;
    process->ended_threads = process->ended_children = 0;
    for (size_t i = 0; i < process->thread_count; i++) {
        struct thread *thread = &process->threads[i];
        thread->moved = false;
        thread->run = thread->seen ? 0 : NAN;
        thread->wait = thread->has_wait ? 0 : NAN;
    }
}

/* Ticks are coarse, so a thread that never stopped can come out above 100. */
static float percent_of(int64_t ticks, int64_t ms, int pus)
{
    if (ticks < 0 || !ms)
        return NAN;
    const float percent = (float)ticks * 100000 / TICKS_PER_SECOND / (float)ms;
    return percent < 100 * (float)pus ? percent : 100 * (float)pus;
}

void process_apply_row(struct process *process, const int64_t *row, int64_t ms, size_t *hint)
{
    struct thread *thread = find_thread(process, process->pid + row[ROW_TID_OFFSET], hint);
    if (!thread)
        return;
    thread->run = percent_of(row[ROW_RAN], ms, 1);
    thread->wait = percent_of(row[ROW_WAITED], ms, 1);
    const int16_t cpu = (int16_t)(row[ROW_CPU] < MAX_PUS ? row[ROW_CPU] : -1);
    thread->moved = thread->seen && cpu != thread->cpu;
    thread->cpu = cpu;
    thread->stopped = row[ROW_STOPPED] > 0;
    thread->has_wait = row[ROW_WAITED] >= 0;
    thread->seen = true;
}

void process_apply_waits(struct process *process, const int64_t *row, size_t *hint)
{
    struct thread *thread = find_thread(process, process->pid + row[WAITS_TID_OFFSET], hint);
    if (!thread)
        return;
    thread->woke = row[WAITS_WOKE] > 0;
    thread->is_timed = row[WAITS_TIMED] > 0;
    for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++)
        thread->looks[kind] = (uint8_t)fmin(fmax((double)row[WAITS_LOOKS + kind], 0), UINT8_MAX);
}

void process_apply_unlisted(struct process *process, const int64_t *row, int64_t ms, int pus)
{
    const int64_t children = row[UNLISTED_CHILDREN];
    if (!ms || row[UNLISTED_THREADS] < 0 || children < 0)
        return;
    const int64_t again = children < process->counted_ticks ? children : process->counted_ticks;
    process->counted_ticks -= (int32_t)again;
    process->ended_threads = percent_of(row[UNLISTED_THREADS], ms, pus);
    process->ended_children = percent_of(children - again, ms, pus);
}

void process_apply_usage(struct process *process, const int64_t *row)
{
    process->read = row[USAGE_READ] < 0 ? NAN : (float)row[USAGE_READ];
    process->written = row[USAGE_WRITTEN] < 0 ? NAN : (float)row[USAGE_WRITTEN];
    if (row[USAGE_PEAK] > 0 && row[USAGE_PEAK] * 1024 > process->peak)
        process->peak = row[USAGE_PEAK] * 1024;
}

void process_apply_rss(struct process *process, int64_t kib, int64_t ms)
{
    const int64_t rss = kib < 0 ? -1 : kib * 1024;
    if (ms && rss >= 0 && process->rss >= 0)
        process->growth +=
            (float)(rss - process->rss) * 1000 / (float)ms * (1 - process_growth_kept(ms));
    process->rss = rss;
    if (rss > process->peak)
        process->peak = rss;
}

bool thread_is_busy(const struct thread *thread)
{
    return thread->run + (isnan(thread->wait) ? 0 : thread->wait) >= BUSY_FROM;
}

float thread_blocked(const struct thread *thread)
{
    const float blocked = 100 - add_known(thread->run, thread->wait);
    return blocked > 0 && !isnan(thread->run) ? blocked : 0;
}

float thread_wait_part(const struct thread *thread, enum wait_kind kind)
{
    int looks = 0;
    for (enum wait_kind each = 0; each < WAIT_KINDS; each++)
        looks += thread->looks[each];
    return looks && !thread->stopped ? (float)thread->looks[kind] / (float)looks
           : kind == WAIT_OTHER      ? 1.0F
                                     : 0;
}

enum wait_kind thread_main_wait(const struct thread *thread)
{
    enum wait_kind most = WAIT_OTHER;
    for (enum wait_kind kind = 0; !thread->stopped && kind < WAIT_KINDS; kind++)
        most = thread->looks[kind] > thread->looks[most] ? kind : most;
    return most;
}

float thread_active(const struct thread *thread)
{
    const float awake = add_known(thread->run, thread->wait);
    if (!thread->looks[WAIT_FILE] && !thread->looks[WAIT_PIPE_WRITE])
        return awake;
    return awake + thread_blocked(thread) * (thread_wait_part(thread, WAIT_FILE) +
                                             thread_wait_part(thread, WAIT_PIPE_WRITE));
}

static void add_to_trail(struct process *process, int16_t cpu)
{
    if (cpu != process->last_cpu && process->last_cpu >= 0 &&
        !process_details(process)->has_trail) {
        process_own_details(process)->has_trail = true;
        for (size_t i = 0; i < TRAIL_LENGTH; i++)
            process->details->trail[i] = process->last_cpu;
    }
    if (process->details)
        process->details->trail[process->samples % TRAIL_LENGTH] = cpu;
    process->samples++;
    process->last_cpu = cpu;
}

bool process_end_sample(struct process *process)
{
    if (!process->thread_count)
        return false;
    const struct thread *leading = process->threads;
    bool newly_busy = false;
    process->run = process->ended_threads > 0 ? process->ended_threads : NAN;
    process->wait = NAN;
    for (size_t i = 0; i < process->thread_count; i++) {
        struct thread *thread = &process->threads[i];
        process->run = add_known(process->run, thread->run);
        process->wait = add_known(process->wait, thread->wait);
        if (thread_active(thread) >= BUSY_FROM)
            process->has_worked = true;
        if (!thread_is_busy(thread))
            continue;
        if (!thread->was_busy)
            newly_busy = true;
        thread->was_busy = true;
        if (!thread_is_busy(leading))
            leading = thread;
    }
    process->ran += isnan(process->run) ? 0 : process->run;
    if (add_known(process->run, process->wait) >= MIN_BUSY_PERCENT ||
        process->ended_children >= MIN_BUSY_PERCENT)
        process->has_worked = true;
    if (leading->moved)
        process->moves++;
    add_to_trail(process, leading->cpu);
    return newly_busy;
}

bool process_is_python(const struct process *process)
{
    return text_starts(basename(process->program->described.program), "python");
}

bool process_is_below(const struct process *process, const struct process *above)
{
    while (process && process != above)
        process = process_parent(process);
    return process;
}

bool process_is_ranktop(const struct process *process)
{
    static const char *const names[] = { "ranktop", "ranktop-probe", "signal-witness", NULL };
    return ranktop_value(process->facts.variables, "RANKTOP_PROBE") ||
           text_matches(process->facts.name, names);
}
