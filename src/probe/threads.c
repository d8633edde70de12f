/* Samples the threads of one watched process. */
#include "threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "out.h"
#include "rounds.h"
#include "rows.h"
#include "util.h"

/* The samples from one turn of a light thread to the next. */
static unsigned samples_per_turn(const struct threads *threads)
{
    enum { USUAL = 8, IN_LARGE_POOL = 64, LARGE_POOL = 32 };
    return threads->count > LARGE_POOL ? IN_LARGE_POOL : USUAL;
}

static void thread_clear(struct tracked_thread *thread)
{
    procfs_close(&thread->stat);
    procfs_close(&thread->schedstat);
    procfs_close(&thread->waits.wchan);
    perf_close(&thread->perf);
    free(thread->mask);
}

static int64_t moved(int64_t now, int64_t before, bool known)
{
    return known && before >= 0 && now >= before ? now - before : -1;
}

static bool read_mask(struct threads *threads, struct tracked_thread *thread, int pid)
{
    const char *mask = procfs_mask(pid, thread->tid);
    if (mask && (!thread->mask || strcmp(mask, thread->mask) != 0)) {
        free(thread->mask);
        thread->mask = string_copy(mask);
        threads->changed = true;
    }
    return mask != NULL;
}

/* stat and the mask cost several times as much as schedstat. So for a further thread that has not
 * run a whole tick, as MPI's helper threads seldom do, they are read only now and then. */
static bool read_thread(struct threads *threads, struct tracked_thread *thread, int pid,
                        struct procfs_stat *stat)
{
    const bool known = thread->mask != NULL;
    const struct procfs_schedstat totals = procfs_schedstat(&thread->schedstat, pid, thread->tid);
    const int64_t run_ns = totals.run_ns, turns = totals.turns,
                  wait_ticks = totals.queued_ns < 0 ? -1 : totals.queued_ns / NS_PER_TICK;
    thread->had_turns = moved(turns, thread->turns, known);
    thread->turns = turns;
    const bool light = known && thread->tid != pid && thread->state == 'S' && run_ns > 0 &&
                       run_ns - thread->run_ns < NS_PER_TICK;
    thread->waited = moved(wait_ticks, thread->wait_ticks, known);
    thread->wait_ticks = wait_ticks;
    thread->changed = thread->ran < 0 || thread->waited > 0;
    thread->ran = thread->ran_in_system = 0;
    thread->woke = known && run_ns != thread->last_run_ns;
    thread->last_run_ns = run_ns;
    if (light && thread->waited <= 1 &&
        (++thread->age + (unsigned)thread->tid) % samples_per_turn(threads))
        return true;
    if (!procfs_stat(&thread->stat, pid, thread->tid, stat))
        return false;
    thread->ran = moved(stat->ticks, thread->ticks, known);
    thread->woke = thread->woke || thread->ran > 0;
    thread->run_ns = run_ns;
    if (thread->ran || stat->state != thread->state || stat->cpu != thread->cpu)
        thread->changed = true;
    const int64_t in_system = moved(stat->system_ticks, thread->system_ticks, known);
    thread->ran_in_system = in_system > 0 && in_system <= thread->ran ? in_system : 0;
    thread->system_ticks = stat->system_ticks;
    threads->faulted = threads->faulted || stat->faults != thread->faults;
    thread->faults = stat->faults;
    thread->ticks = stat->ticks;
    thread->state = stat->state;
    thread->cpu = stat->cpu;
    if (strncmp(thread->name, stat->name, sizeof thread->name - 1) != 0) {
        snprintf(thread->name, sizeof thread->name, "%.15s", stat->name);
        threads->changed = true;
    }
    threads->ticks += thread->ran > 0 ? thread->ran : 0;
    return read_mask(threads, thread, pid);
}

static bool add_thread(struct threads *threads, int pid, int tid, struct procfs_stat *stat)
{
    struct tracked_thread thread = { .tid = tid };
    if (!read_thread(threads, &thread, pid, stat)) {
        thread_clear(&thread);
        return false;
    }
    threads->items =
        array_resize(threads->items, threads->count, threads->count + 1, sizeof thread);
    threads->items[threads->count++] = thread;
    return true;
}

static void add_new_threads(struct threads *threads, int pid)
{
    char directory[32];
    size_t count;
    snprintf(directory, sizeof directory, "proc/%d/task", pid);
    int *tids = procfs_list(directory, &count);
    for (size_t i = 0; i < count; i++) {
        size_t old = 0;
        while (old < threads->count && threads->items[old].tid != tids[i])
            old++;
        struct procfs_stat stat;
        if (old == threads->count)
            add_thread(threads, pid, tids[i], &stat);
    }
    free(tids);
}

/* A helper has been light in two samples, and has done too little to tell of a hang. */
static bool may_skip(const struct threads *threads, const struct tracked_thread *thread)
{
    return thread->state == 'S' && !thread->ran && thread->age >= 2 &&
           (thread->age + 1 + (unsigned)thread->tid) % samples_per_turn(threads) &&
           (thread->ticks < 2 || 10 * thread->ticks < threads->items->ticks);
}

/* The process's clock has all its threads' time. Returns what of it they have not yet shown. */
static int64_t unread_ns(const struct threads *threads, int64_t clock_ns)
{
    for (size_t i = 0; i < threads->count; i++)
        clock_ns -= threads->items[i].last_run_ns;
    return clock_ns;
}

/* Helpers are read only in their turn, unless time has passed that no other thread explains. Sets
 * the tid of a thread that has ended to 0. */
static void read_further_threads(struct threads *threads, int pid, bool has_same_count)
{
    struct procfs_stat stat;
    size_t skipped = 0;
    for (struct tracked_thread *thread = threads->items + 1;
         thread < threads->items + threads->count; thread++) {
        thread->is_skipped = has_same_count && may_skip(threads, thread);
        skipped += thread->is_skipped;
        if (!thread->is_skipped && !read_thread(threads, thread, pid, &stat))
            thread->tid = 0;
    }
    const int64_t clock_ns = skipped ? procfs_cpu_time(pid) : -1;
    const bool are_idle =
        clock_ns >= 0 && llabs(unread_ns(threads, clock_ns) - threads->ended_ns) < NS_PER_TICK;
    for (struct tracked_thread *thread = threads->items + 1;
         thread < threads->items + threads->count; thread++) {
        if (thread->is_skipped && are_idle) {
            thread->age++;
            thread->changed = false;
            thread->waited = thread->waited < 0 ? -1 : 0;
        } else if (thread->is_skipped && !read_thread(threads, thread, pid, &stat)) {
            thread->tid = 0;
        }
    }
    if (clock_ns >= 0 && !are_idle)
        threads->ended_ns = unread_ns(threads, clock_ns);
}

bool threads_read(struct threads *threads, int pid, struct procfs_stat *main)
{
    threads->changed = threads->faulted = false;
    threads->ticks = 0;
    if (!(threads->count ? read_thread(threads, &threads->items[0], pid, main)
                         : add_thread(threads, pid, pid, main)))
        return false;
    read_further_threads(threads, pid, threads->count == (size_t)main->threads);
    size_t kept = 1;
    for (size_t i = 1; i < threads->count; i++) {
        if (threads->items[i].tid)
            threads->items[kept++] = threads->items[i];
        else
            thread_clear(&threads->items[i]);
    }
    if (kept != threads->count)
        threads->changed = threads->faulted = true;
    threads->count = kept;
    if (kept != (size_t)main->threads)
        add_new_threads(threads, pid);
    return main->status <= 0 && (main->state != 'Z' || threads->count > 1);
}

void threads_attribute_ticks(struct threads *threads, int64_t ticks)
{
    int64_t running = 0;
    for (size_t i = 0; i < threads->count; i++)
        if (threads->items[i].state == 'R')
            running++;
    for (size_t i = 0; i < threads->count; i++) {
        struct tracked_thread *thread = &threads->items[i];
        if (running)
            thread->ran = thread->state == 'R' ? ticks / running : 0;
        else
            thread->ran = i == 0 ? ticks : 0;
    }
    threads->ticks = ticks;
}

void threads_update_waits(struct threads *threads, const struct wanted *wanted, int pid,
                          int64_t elapsed_ms)
{
    enum { CROWDED_INTERVALS = 3 };
    const int64_t tick_ms = 1000 / TICKS_PER_SECOND;
    for (struct tracked_thread *thread = threads->items; thread < threads->items + threads->count;
         thread++) {
        const int64_t ran = thread->ran > 0 ? thread->ran * tick_ms : 0,
                      waited = thread->waited > 0 ? thread->waited * tick_ms : 0;
        /* The kernel adds a wait for a CPU to its total only when that wait is over. */
        const int64_t still_queued =
            thread->state == 'R' && thread->had_turns > 0 ? 2 * waited / thread->had_turns : 0;
        thread->crowded =
            2 * waited > elapsed_ms ? CROWDED_INTERVALS : thread->crowded - (thread->crowded > 0);
        thread->waits.stat = thread->stat;
        if (waits_end_interval(
                &thread->waits, wanted,
                (struct thread_interval){ pid, thread->tid, thread->state, thread->woke,
                                          thread->ticks > 0, elapsed_ms, ran,
                                          elapsed_ms - ran - waited - still_queued - tick_ms,
                                          thread->crowded && thread->state == 'R' }))
            rounds_add(&thread->waits, pid, thread->tid);
    }
}

void threads_send_list(const struct threads *threads, int pid, int64_t ticks)
{
    out_begin("threads");
    out_number("pid", pid);
    out_list("threads");
    for (size_t i = 0; i < threads->count; i++) {
        char tid[16];
        snprintf(tid, sizeof tid, "%d", threads->items[i].tid);
        out_item(tid);
        out_item(threads->items[i].name);
        out_item(threads->items[i].mask);
    }
    out_list_end();
    out_number("ticks", ticks);
    for (size_t i = 0; i < threads->count; i++)
        ROWS_ADD(threads->items[i].ticks);
    rows_send("thread_ticks");
    out_end();
}

void threads_send_rows(const struct threads *threads, int pid, bool all)
{
    for (size_t i = 0; i < threads->count; i++) {
        const struct tracked_thread *thread = &threads->items[i];
        if (all || thread->changed)
            ROWS_ADD(pid, thread->tid - pid, thread->ran, thread->waited, thread->cpu,
                     thread->state == 'T' || thread->state == 't');
    }
}

void threads_clear(struct threads *threads)
{
    for (size_t i = 0; i < threads->count; i++)
        thread_clear(&threads->items[i]);
    free(threads->items);
    *threads = (struct threads){ 0 };
}
