/* Takes a sample's rows into a node's processes and their threads. */
#include "model/process_sample.h"

#include <sys/param.h>

#include "util/prefetch.h"

enum { GROWTH_MS = 10000 };

/* The first three are NAN in a probe's first sample. */
struct sample_pass {
    float ms, tick_percent;
    float growth_kept; /* the weight that the growth so far keeps */
    float pus;
    struct row_cursor waits, unlisted, blocked, rss, usage;
};

static void begin_sample(struct process *process, float growth_kept)
{
    if (!isnan(growth_kept) && process->rss >= 0)
        process->growth = isnan(process->growth) ? 0 : process->growth * growth_kept;
    process->is_new = process->is_blocked = false;
    process->ended_threads = process->ended_children = 0;
}

/* Ticks are coarse, so a thread that never stopped can come out above 100. */
static float percent_of(int64_t ticks, float tick_percent, float pus)
{
    const float percent = ticks < 0 ? NAN : (float)ticks * tick_percent;
    return percent > 100 * pus ? 100 * pus : percent;
}

static inline void apply_row(struct thread *thread, const int64_t *row, float tick_percent)
{
    const int16_t cpu = (int16_t)(row[ROW_CPU] < MAX_PUS ? row[ROW_CPU] : -1);
    const bool stopped = row[ROW_STOPPED] > 0, has_wait = row[ROW_WAITED] >= 0,
               moved = cpu != thread->cpu && thread->seen;
    thread->run = percent_of(row[ROW_RAN], tick_percent, 1);
    thread->wait = percent_of(row[ROW_WAITED], tick_percent, 1);
    thread->cpu = cpu;
    thread->moved = moved;
    thread->stopped = stopped;
    thread->has_wait = has_wait;
    thread->seen = true;
}

static void apply_waits(struct thread *thread, const int64_t *row)
{
    thread->woke = row[WAITS_WOKE] > 0;
    thread->is_timed = row[WAITS_TIMED] > 0;
    for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++) {
        const int64_t looks = row[WAITS_LOOKS + kind];
        thread->looks[kind] = (uint8_t)(looks < 0 ? 0 : looks > UINT8_MAX ? UINT8_MAX : looks);
    }
}

static void apply_unlisted(struct process *process, const int64_t *row, float tick_percent,
                           float pus)
{
    const int64_t children = row[UNLISTED_CHILDREN];
    if (isnan(tick_percent) || row[UNLISTED_THREADS] < 0 || children < 0)
        return;
    const int64_t again = children < process->counted_ticks ? children : process->counted_ticks;
    process->counted_ticks -= (int32_t)again;
    process->ended_threads = percent_of(row[UNLISTED_THREADS], tick_percent, pus);
    process->ended_children = percent_of(children - again, tick_percent, pus);
}

static void apply_usage(struct process *process, const int64_t *row)
{
    process->read = row[USAGE_READ] < 0 ? NAN : (float)row[USAGE_READ];
    process->written = row[USAGE_WRITTEN] < 0 ? NAN : (float)row[USAGE_WRITTEN];
    if (row[USAGE_PEAK] > 0 && row[USAGE_PEAK] * 1024 > process->peak)
        process->peak = row[USAGE_PEAK] * 1024;
}

static void apply_rss(struct process *process, int64_t kib, float ms, float growth_kept)
{
    const int64_t rss = kib < 0 ? -1 : kib * 1024;
    if (!isnan(ms) && rss >= 0 && process->rss >= 0)
        process->growth += (float)(rss - process->rss) * 1000 / ms * (1 - growth_kept);
    process->rss = rss;
    if (rss > process->peak)
        process->peak = rss;
}

static void apply_no_row(struct thread *thread)
{
    thread->moved = false;
    thread->run = thread->seen ? 0 : NAN;
    thread->wait = thread->has_wait ? 0 : NAN;
}

/* The rows usually come in the order of the threads. */
static void apply_thread_rows(struct process *process, struct row_cursor *rows, float tick_percent)
{
    const int64_t pid = process->pid, *row = rows_next_of(rows, pid);
    struct thread *thread = process->threads;
    for (size_t left = process->thread_count; left; left--, thread++) {
        if (row && pid + row[ROW_TID_OFFSET] == thread->tid) {
            apply_row(thread, row, tick_percent);
            row = rows_next_of(rows, pid);
        } else {
            apply_no_row(thread);
        }
    }
    for (size_t hint = 0; row; row = rows_next_of(rows, pid))
        if ((thread = process_thread(process, pid + row[ROW_TID_OFFSET], &hint)))
            apply_row(thread, row, tick_percent);
}

/* Of the rows that most processes lack in most samples. */
static int64_t next_rare_pid(const struct sample_pass *pass)
{
    return MIN(MIN(rows_next_pid(&pass->waits), rows_next_pid(&pass->unlisted)),
               MIN(rows_next_pid(&pass->blocked),
                   MIN(rows_next_pid(&pass->rss), rows_next_pid(&pass->usage))));
}

static void apply_rare_rows(struct process *process, struct sample_pass *pass)
{
    const int64_t pid = process->pid, *row;
    struct thread *thread;
    for (size_t hint = 0; (row = rows_next_of(&pass->waits, pid));)
        if ((thread = process_thread(process, pid + row[WAITS_TID_OFFSET], &hint)))
            apply_waits(thread, row);
    if ((row = rows_next_of(&pass->unlisted, pid)))
        apply_unlisted(process, row, pass->tick_percent, pass->pus);
    if (rows_next_of(&pass->blocked, pid))
        process->is_blocked = true;
    if ((row = rows_next_of(&pass->rss, pid)))
        apply_rss(process, row[1], pass->ms, pass->growth_kept);
    if ((row = rows_next_of(&pass->usage, pid)))
        apply_usage(process, row);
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

/* Returns whether a thread is busy for the first time. */
static bool end_sample(struct process *process)
{
    const struct thread *leading = NULL;
    bool is_newly_busy = false;
    float run = process->ended_threads > 0 ? process->ended_threads : NAN, wait = NAN;
    for (struct thread *thread = process->threads, *end = thread + process->thread_count;
         thread < end; thread++) {
        run = add_known(run, thread->run);
        wait = add_known(wait, thread->wait);
        if (!process->has_worked && thread_active(thread) >= BUSY_FROM)
            process->has_worked = true;
        if (!thread_is_busy(thread))
            continue;
        if (!thread->was_busy)
            is_newly_busy = thread->was_busy = true;
        leading = leading ? leading : thread;
    }
    process->run = run;
    process->wait = wait;
    process->ran += isnan(run) ? 0 : run;
    if (add_known(run, wait) >= MIN_BUSY_PERCENT || process->ended_children >= MIN_BUSY_PERCENT)
        process->has_worked = true;
    leading = leading ? leading : process->threads;
    process->moves += leading->moved;
    add_to_trail(process, leading->cpu);
    return is_newly_busy;
}

bool process_list_take_sample(struct process_list *list, const struct message_sample *sample,
                              int pus)
{
    const float ms = sample->ms ? (float)sample->ms : NAN;
    struct sample_pass pass = { ms,
                                .tick_percent = 100000.0F / TICKS_PER_SECOND / ms,
                                .growth_kept = expf(-ms / GROWTH_MS),
                                .pus = (float)pus,
                                .waits = rows_cursor(sample->waits, WAITS_COLUMNS),
                                .unlisted = rows_cursor(sample->unlisted, UNLISTED_COLUMNS),
                                .blocked = rows_cursor(sample->blocked, 1),
                                .rss = rows_cursor(sample->rss, 2),
                                .usage = rows_cursor(sample->usage, USAGE_COLUMNS) };
    struct process *const *const items = list->items;
    struct row_cursor threads = rows_cursor(sample->threads, ROW_COLUMNS);
    int64_t rare_pid = 0;
    bool has_new_worker = false;
    for (size_t i = 0; i < list->count && i < 2 * PREFETCH_AHEAD; i++)
        PREFETCH(items[i]);
    for (size_t i = 0, count = list->count; i < count; i++) {
        if (i + 2 * PREFETCH_AHEAD < count)
            PREFETCH(items[i + 2 * PREFETCH_AHEAD]);
        if (i + PREFETCH_AHEAD < count)
            PREFETCH(items[i + PREFETCH_AHEAD]->threads);
        struct process *process = items[i];
        const bool had_worked = process->has_worked;
        begin_sample(process, pass.growth_kept);
        apply_thread_rows(process, &threads, pass.tick_percent);
        if (process->pid >= rare_pid) {
            apply_rare_rows(process, &pass);
            rare_pid = next_rare_pid(&pass);
        }
        if (process->thread_count && end_sample(process))
            list->masks_changed = true;
        has_new_worker |= process->has_worked != had_worked;
    }
    return has_new_worker;
}
