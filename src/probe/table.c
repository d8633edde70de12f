/* Keeps track of a node's processes. */
#include "table.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "exits.h"
#include "gpu_use.h"
#include "metrics.h"
#include "out.h"
#include "parties.h"
#include "process_info.h"
#include "rounds.h"
#include "rows.h"
#include "sampler.h"
#include "stacks.h"
#include "threads.h"
#include "unlisted.h"
#include "usage.h"

enum {
    MIN_BUSY_TICKS = 3,        /* fewer are noise in a short interval */
    QUIET_SAMPLES = 5,         /* after which a process that was busy is let go */
    BACKOFF_SAMPLES = 4,       /* one that has not run for so many is looked at once in so many */
    CALM_BACKOFF_SAMPLES = 16, /* or in so many, while all load is explained */
    BACKOFF_BELOW_MS = 2000,   /* unless samples are rare anyway */
    RECHECK_SAMPLES = 64,
    MAX_ANCESTORS = 32,
    KERNEL_THREAD = 0x00200000,
};

struct tracked_process {
    int pid;
    bool was_watched; /* before this sample */
    bool examined, is_kernel_thread, readable, matches, busy, sent, must_send;
    int parent;
    int zombie_status; /* plus 1, so that 0 is unknown */
    int64_t start, cpu_time, rss_sent;
    uint64_t image, mapped_size;
    unsigned age, quiet, idle_samples; /* in samples */
    struct procfs_stat *stat;          /* only of those that are reported */
    struct process_info info;
    struct threads threads;
    struct unlisted unlisted;
    struct usage *usage;     /* of a match, or NULL */
    struct sampler *sampler; /* or NULL */
    struct exit_watch *exit; /* of a match, or NULL */
};

static struct tracked_process *table;
static size_t table_count;
static bool any_examined;         /* in this sample */
static bool any_pid_taken;        /* in this interval or the one before, by a process or a thread */
static bool has_unexplained_load; /* in this interval: CPU time that nothing watched has used */
static bool cgroups_changed;      /* since metrics_set_cgroups() */

static int by_pid(const void *pid, const void *process)
{
    return *(const int *)pid - ((const struct tracked_process *)process)->pid;
}

static struct tracked_process *parent_of(const struct tracked_process *child)
{
    return bsearch(&child->parent, table, table_count, sizeof *table, by_pid);
}

/* A container or `env -i` may have dropped its variables. */
static bool has_matching_parent(const struct tracked_process *process)
{
    const struct tracked_process *parent = parent_of(process);
    return parent && parent->matches;
}

static void forget(struct tracked_process *process)
{
    if (process->sent) {
        out_begin("gone");
        out_number("pid", process->pid);
        out_number("ticks", process->matches ? unlisted_accounted(&process->unlisted) : 0);
        exits_send(process->exit, process->zombie_status - 1);
        out_end();
    }
    if (process->info.cgroups.count)
        cgroups_changed = true;
    process_info_clear(&process->info);
    threads_clear(&process->threads);
    sampler_destroy(process->sampler);
    exits_forget(process->exit);
    free(process->stat);
    usage_destroy(process->usage);
    *process = (struct tracked_process){ .pid = process->pid, .cpu_time = -1 };
    process->stat = NULL; /* clang-tidy does not see that the line above does this */
    process->sampler = NULL;
    process->usage = NULL;
    process->exit = NULL;
}

/* Listing /proc costs as much as asking for a few hundred pids. With hidepid a process may come
 * into sight at any time, so then only the list will do. The caller frees the result. */
static int *list_pids(int after, int last, size_t *count)
{
    enum { MOST_ASKED = 128, LIST_EVERY = 16 };
    static unsigned turn;
    if (!after || last < after || last - after > MOST_ASKED || ++turn % LIST_EVERY == 0 ||
        !procfs_is_real() || access("proc/1/stat", R_OK) < 0)
        return procfs_list("proc", count);
    int *pids = array_resize(NULL, 0, table_count + MOST_ASKED, sizeof *pids);
    size_t old = 0;
    *count = 0;
    for (int next = after + 1; old < table_count || next <= last;) {
        const bool is_old = old < table_count && (next > last || table[old].pid < next);
        const int pid = is_old ? table[old].pid : next++;
        if ((is_old && table[old].cpu_time >= 0) || procfs_cpu_time(pid) >= 0)
            pids[(*count)++] = pid;
        old += old < table_count && table[old].pid == pid;
    }
    return pids;
}

/* All the time of a process that was not there before belongs to this interval. */
static void rescan(bool is_first, int after_pid, int last_pid)
{
    size_t count, old = 0;
    int *pids = list_pids(after_pid, last_pid, &count);
    struct tracked_process *fresh = array_resize(NULL, 0, count, sizeof *fresh);
    for (size_t i = 0; i < count; i++) {
        while (old < table_count && table[old].pid < pids[i])
            forget(&table[old++]);
        if (old < table_count && table[old].pid == pids[i])
            fresh[i] = table[old++];
        else
            fresh[i] = (struct tracked_process){ .pid = pids[i],
                                                 .cpu_time = -1,
                                                 .unlisted.has_totals = !is_first };
    }
    while (old < table_count)
        forget(&table[old++]);
    free(pids);
    free(table);
    table = fresh;
    table_count = count;
}

static void keep_stat(struct tracked_process *process, const struct procfs_stat *stat)
{
    if (!process->stat)
        process->stat = array_resize(NULL, 0, 1, sizeof *stat);
    *process->stat = *stat;
}

/* An environment is fixed when a program starts, so it is read once per program. */
static void examine(struct tracked_process *process, const struct wanted *wanted,
                    const struct procfs_stat *stat)
{
    if (process->examined && process->start != stat->start)
        forget(process);
    if (process->sent && process->parent != stat->parent)
        process->must_send = true;
    process->parent = stat->parent;
    if (process->stat)
        keep_stat(process, stat);
    if (process->examined && process->image == stat->image)
        return;
    process->examined = true;
    process->start = stat->start;
    process->image = stat->image;
    process->age = 0;
    process->mapped_size = 0;
    sampler_destroy(process->sampler);
    process->sampler = NULL;
    process->must_send = process->sent;
    process->matches = false;
    process->is_kernel_thread = stat->flags & KERNEL_THREAD;
    if (process->is_kernel_thread)
        return;
    const enum environment environment =
        process_info_environment(wanted, process_directory_of(process->pid, stat));
    any_examined = true;
    process->readable = environment >= ENVIRONMENT_PLAIN;
    process->matches = environment == ENVIRONMENT_MATCHES ||
                       environment == ENVIRONMENT_OTHER_GROUP || process->pid == wanted->pid ||
                       string_list_have(&wanted->names, stat->name, strlen(stat->name)) ||
                       has_matching_parent(process);
}

static bool is_busy(int64_t ticks, int64_t elapsed_ms)
{
    return ticks >= MIN_BUSY_TICKS &&
           ticks * 1000 * 100 >= elapsed_ms * TICKS_PER_SECOND * MIN_BUSY_PERCENT;
}

/* A process whose clock stands still has done nothing, so most cost no file read. Returns the
 * ticks that it ran, if that makes it busy. */
static int64_t poll_process(struct tracked_process *process, const struct wanted *wanted,
                            int64_t elapsed_ms)
{
    const bool backs_off = process->idle_samples++ >= BACKOFF_SAMPLES && !process->sent &&
                           elapsed_ms < BACKOFF_BELOW_MS;
    const unsigned turn = has_unexplained_load ? BACKOFF_SAMPLES : CALM_BACKOFF_SAMPLES;
    if (backs_off && (process->idle_samples + (unsigned)process->pid) % turn)
        return 0;
    const int64_t before = process->cpu_time, now = procfs_cpu_time(process->pid);
    struct procfs_stat stat;
    const int64_t ticks = (now - before) / NS_PER_TICK;
    if (now == before && (now > 0 || process->is_kernel_thread))
        return 0;
    /* A node has thousands of these. They start no program, so only their time matters. */
    if (process->is_kernel_thread && now > before && ticks < MIN_BUSY_TICKS) {
        process->cpu_time = now;
        return 0;
    }
    process->idle_samples = 0;
    if (now < 0 || !procfs_stat(NULL, process->pid, 0, &stat) || procfs_has_ended(&stat)) {
        forget(process);
        return 0;
    }
    const bool is_new = !process->examined || process->start != stat.start;
    examine(process, wanted, &stat);
    process->cpu_time = now;
    /* After skipped samples it is not known in which interval it ran. */
    process->busy =
        elapsed_ms && !is_new && !backs_off && !process->matches && is_busy(ticks, elapsed_ms);
    return process->busy ? ticks : 0;
}

/* Libraries are loaded and cgroups joined early in a program's life: look often at first.
 * A new cpuset shows in the masks. */
static void recheck(struct tracked_process *process, const struct wanted *wanted)
{
    const unsigned age = process->age++;
    process->info.has_mapped = false;
    const bool grew = process->mapped_size != process->stat->size;
    const bool due = age < 2 || age % RECHECK_SAMPLES == 0 || (grew && (age & (age - 1)) == 0);
    /* Any process of the user's may be of the batch job by its cgroup alone. */
    if (!(process->matches || process->readable) || !(due || process->threads.changed))
        return;
    process->mapped_size = process->stat->size;
    if (process_info_refresh(&process->info, wanted,
                             process_directory_of(process->pid, process->stat),
                             grew && process->matches))
        process->must_send = cgroups_changed = true;
}

/* A main thread that has ended shows no memory. */
static void take_memory_of_live_thread(int pid, struct procfs_stat *stat)
{
    const int tid = procfs_live_thread(pid, stat);
    struct procfs_stat live;
    if (tid && procfs_stat(NULL, pid, tid, &live)) {
        stat->size = live.size;
        stat->rss_pages = live.rss_pages;
    }
}

static void update_unlisted(struct tracked_process *process)
{
    if (!any_pid_taken && !process->threads.changed && process->unlisted.has_totals) {
        unlisted_pass(&process->unlisted, process->stat->child_ticks, process->threads.ticks);
        return;
    }
    const int64_t ns = procfs_cpu_time(process->pid);
    if (ns >= 0)
        unlisted_update(&process->unlisted, ns / NS_PER_TICK, process->stat->child_ticks,
                        process->threads.ticks, (int)process->threads.count);
}

static void watch(struct tracked_process *process, const struct wanted *wanted, int64_t elapsed_ms)
{
    const bool was_watched = process->matches || process->busy;
    const int64_t ticks = was_watched ? 0 : poll_process(process, wanted, elapsed_ms);
    if (!process->matches && !process->busy)
        return;
    struct procfs_stat stat;
    stat.status = -1;
    if (!threads_read(&process->threads, process->pid, &stat) || stat.start != process->start) {
        process->zombie_status = stat.status + 1;
        forget(process);
        return;
    }
    take_memory_of_live_thread(process->pid, &stat);
    keep_stat(process, &stat);
    examine(process, wanted, &stat);
    if (ticks)
        threads_attribute_ticks(&process->threads, ticks);
    process->quiet = is_busy(process->threads.ticks, elapsed_ms) ? 0 : process->quiet + 1;
    if (!process->matches && (!process->busy || process->quiet >= QUIET_SAMPLES)) {
        forget(process);
        return;
    }
    if (!process->sent)
        process->must_send = true;
    update_unlisted(process);
    recheck(process, wanted);
}

/* What is watched comes first, since the CPU time that is left tells whether a sleeper has woken.
 */
static void watch_all(const struct wanted *wanted, int64_t elapsed_ms, int64_t busy_ticks)
{
    const int self = getpid();
    for (struct tracked_process *process = table; process < table + table_count; process++) {
        process->was_watched = process->matches || process->busy;
        if (process->was_watched) {
            watch(process, wanted, elapsed_ms);
            process->was_watched = true; /* again, if it has been forgotten */
            busy_ticks -= process->threads.ticks;
        }
    }
    has_unexplained_load = is_busy(2 * busy_ticks, elapsed_ms) || !procfs_is_real();
    for (struct tracked_process *process = table; process < table + table_count; process++)
        if (!process->was_watched && process->pid != self)
            watch(process, wanted, elapsed_ms);
}

/* For children that were examined before their parents, as happens when pids have wrapped round. */
static void watch_descendants(const struct wanted *wanted, int64_t elapsed_ms)
{
    const int self = getpid();
    while (any_examined) {
        any_examined = false;
        for (struct tracked_process *process = table; process < table + table_count; process++) {
            if (!process->examined || process->matches || process->pid == self ||
                !has_matching_parent(process))
                continue;
            process->matches = any_examined = true;
            if (!process->threads.count)
                watch(process, wanted, elapsed_ms);
        }
    }
}

static void mark_ancestors(const struct tracked_process *child)
{
    for (int depth = 0; depth < MAX_ANCESTORS; depth++) {
        struct tracked_process *parent = parent_of(child);
        struct procfs_stat stat;
        if (!parent)
            return;
        if (!parent->sent && !parent->must_send && procfs_stat(NULL, parent->pid, 0, &stat)) {
            keep_stat(parent, &stat);
            parent->parent = stat.parent;
            parent->must_send = true;
        }
        child = parent;
    }
}

static void update_metric_cgroups(void)
{
    struct string_list all = { 0 };
    for (size_t i = 0; i < table_count; i++) {
        const struct string_list *own = &table[i].info.cgroups;
        for (size_t c = 0; c < own->count; c++)
            string_list_add_once(&all, own->items[c]);
    }
    metrics_set_cgroups(&all);
    string_list_clear(&all);
    cgroups_changed = false;
}

static void measure(struct tracked_process *process, const struct wanted *wanted,
                    int64_t elapsed_ms)
{
    if (!process->usage) {
        process->usage = array_resize(NULL, 0, 1, sizeof *process->usage);
        process->exit = exits_watch(process->pid);
    }
    gpu_use_note(process->pid, &process->info.libraries);
    usage_update(process->usage, process->pid, process->stat, elapsed_ms,
                 process->threads.faulted || process->unlisted.own_sent > 0);
    threads_update_waits(&process->threads, wanted, process->pid, elapsed_ms);
    sampler_update(&process->sampler, wanted, &process->info, &process->threads,
                   process->stat->stack_start, elapsed_ms);
}

static int busiest_first(const void *left, const void *right)
{
    const struct tracked_process *a = bsearch(left, table, table_count, sizeof *table, by_pid),
                                 *b = bsearch(right, table, table_count, sizeof *table, by_pid);
    return a->threads.ticks != b->threads.ticks ? (int)(b->threads.ticks - a->threads.ticks)
                                                : a->pid - b->pid;
}

/* Many processes may have inherited a pipe's end, and the busiest is the likeliest to use it. */
static const int *list_parties(size_t *count)
{
    static int *pids;
    pids = array_resize(pids, table_count, table_count, sizeof *pids);
    *count = 0;
    for (size_t i = 0; i < table_count; i++)
        if (table[i].sent || table[i].must_send)
            pids[(*count)++] = table[i].pid;
    qsort(pids, *count, sizeof *pids, busiest_first);
    return pids;
}

void table_update(const struct wanted *wanted, int64_t elapsed_ms, struct load_changes load,
                  bool whole)
{
    const int last_pid = load.last_pid;
    /* A pid is taken a moment before its process shows in /proc, so look once more. */
    static int last_pids[2];
    rounds_clear();
    stacks_begin();
    parties_begin(list_parties);
    any_pid_taken = !last_pid || last_pid != last_pids[0] || last_pid != last_pids[1];
    if (any_pid_taken)
        rescan(!elapsed_ms, last_pids[0], last_pid);
    last_pids[0] = last_pids[1];
    last_pids[1] = last_pid;
    watch_all(wanted, elapsed_ms, load.busy_ticks);
    watch_descendants(wanted, elapsed_ms);
    for (size_t i = 0; i < table_count; i++) {
        if (table[i].matches || (table[i].busy && table[i].readable))
            mark_ancestors(&table[i]);
        if (!table[i].threads.count) /* the process's totals are not kept up to date */
            table[i].unlisted.has_totals = false;
    }
    if (cgroups_changed)
        update_metric_cgroups();
    for (size_t i = 0; i < table_count; i++) {
        struct tracked_process *process = &table[i];
        if (process->must_send || (whole && process->sent)) {
            process_info_send(&process->info, wanted,
                              process_directory_of(process->pid, process->stat), process->stat);
            process->sent = true;
            process->must_send = false;
        }
        if (process->threads.count && (whole || process->threads.changed))
            threads_send_list(&process->threads, process->pid,
                              unlisted_accounted(&process->unlisted));
        if (process->threads.count && process->matches && process->readable)
            measure(process, wanted, elapsed_ms);
    }
}

void table_send_memory(int pid)
{
    for (size_t i = 0; i < table_count; i++)
        if (table[i].matches && (!pid || table[i].pid == pid))
            process_info_send_memory(process_directory_of(table[i].pid, table[i].stat));
}

static void send_samples_and_states(void)
{
    for (size_t i = 0; i < table_count; i++)
        sampler_send_row(table[i].sampler, table[i].pid);
    rows_send("samples");
    if (perf_failure()) {
        out_text("unsampled", perf_failure());
        for (size_t i = 0; i < table_count; i++)
            sampler_send_sign(table[i].sampler, table[i].pid);
        rows_send("stack_signs");
    }
    for (size_t i = 0; i < table_count; i++)
        if (table[i].threads.count && table[i].threads.items->state == 'D')
            ROWS_ADD(table[i].pid);
    rows_send("blocked");
}

void table_send(bool whole)
{
    for (size_t i = 0; i < table_count; i++)
        threads_send_rows(&table[i].threads, table[i].pid, whole);
    rows_send("threads");
    for (size_t i = 0; i < table_count; i++)
        for (size_t t = 0; t < table[i].threads.count; t++)
            waits_send_row(&table[i].threads.items[t].waits, table[i].pid,
                           table[i].threads.items[t].tid, whole);
    rows_send("waits");
    for (size_t i = 0; i < table_count; i++)
        unlisted_send_row(&table[i].unlisted, table[i].pid);
    rows_send("unlisted");
    send_samples_and_states();
    for (size_t i = 0; i < table_count; i++)
        if (table[i].usage)
            usage_send_row(table[i].usage, table[i].pid, whole);
    rows_send("usage");
    for (size_t i = 0; i < table_count; i++) {
        struct tracked_process *process = &table[i];
        if (!process->threads.count)
            continue;
        const int64_t kib = process->stat->rss_pages * (getpagesize() / 1024);
        if (whole || llabs(kib - process->rss_sent) > kib / 64) {
            ROWS_ADD(process->pid, kib);
            process->rss_sent = kib;
        }
    }
    rows_send("rss");
}
