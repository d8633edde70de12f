/* A process on a node, with its threads. */
#include "model/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/runtimes.h"
#include "util/alloc.h"

enum { FORKED_WITHOUT_EXEC = 0x40, KERNEL_NAME_LENGTH = 15, GROWTH_MS = 10000 };

static const char step_cgroup[] = "/step_";
static const char *const shells[] = { "sh",   "bash", "dash", "ash",   "ksh*",    "mksh",
                                      "zsh*", "*csh", "fish", "rbash", "busybox", NULL };

struct process *process_create(int pid)
{
    struct process *process = alloc_zeroed(1, sizeof *process);
    process->pid = pid;
    process->run = process->wait = process->read = process->written = process->growth = NAN;
    process->last_cpu = process->rank = -1;
    process->rss = process->peak = process->named_number = -1;
    process->is_new = true;
    return process;
}

static void free_threads(struct process *process)
{
    for (size_t i = 0; i < process->thread_count; i++)
        hwloc_bitmap_free(process->threads[i].mask);
    free(process->threads);
}

void process_destroy(struct process *process)
{
    free_threads(process);
    free(process->texts);
    free(process->memory);
    free(process->history);
    free(process->sampled);
    stacks_clear(&process->stacks);
    free(process);
}

/* Copy lists of strings into one block, since a large cluster has a million processes. */
static void *pack(const struct strings *lists, size_t count, const char *const **packed)
{
    size_t pointers = 0, bytes = 0;
    for (size_t l = 0; l < count; l++) {
        pointers += lists[l].count + 1;
        for (size_t i = 0; i < lists[l].count; i++)
            bytes += strlen(lists[l].items[i]) + 1;
    }
    const char **block = alloc_zeroed(pointers * sizeof *block + bytes, 1), **next = block;
    char *text = (char *)(block + pointers);
    for (size_t l = 0; l < count; l++, next++) {
        packed[l] = next;
        for (size_t i = 0; i < lists[l].count; i++) {
            *next++ = text;
            text = stpcpy(text, lists[l].items[i]) + 1;
        }
    }
    return block;
}

static void set_libraries(struct process *process, const char **paths)
{
    const char **kept = paths;
    process->libraries = paths;
    process->runtimes = 0;
    for (; *paths; paths++) {
        const enum runtime runtime = runtime_of_library(*paths);
        if (runtime != RUNTIME_COUNT)
            process->runtimes |= 1U << runtime;
        else if (!runtime_is_device_file(*paths))
            *kept++ = *paths;
    }
    *kept = NULL;
}

void process_set_facts(struct process *process, const struct message_process *facts)
{
    /* The kernel cuts a name short, and gives a script's where the program is its interpreter. */
    const bool cut =
        strlen(facts->name) == KERNEL_NAME_LENGTH && text_starts(facts->program, facts->name);
    const char *names[] = { facts->name, cut ? facts->program : facts->name, facts->cgroup };
    struct strings devices = { alloc_zeroed(facts->libraries.count, sizeof(char *)), 0 };
    for (size_t i = 0; i < facts->libraries.count; i++)
        if (runtime_is_device_file(facts->libraries.items[i]))
            devices.items[devices.count++] = facts->libraries.items[i];
    const struct strings lists[] = { { names, COUNT_OF(names) },
                                     facts->variables,
                                     facts->options,
                                     facts->libraries,
                                     facts->cpusets,
                                     facts->cgroups,
                                     devices };
    const char *const *packed[COUNT_OF(lists)];
    free(process->texts);
    process->texts = pack(lists, COUNT_OF(lists), packed);
    process->facts =
        (struct ranktop_process){ process->pid, packed[0][0], packed[1], packed[2], NULL };
    process->command = packed[0][1];
    process->cgroup = packed[0][2];
    set_libraries(process, (const char **)packed[3]);
    process->cpusets = packed[4];
    process->cgroups = packed[5];
    process->device_files = packed[6];
    free(devices.items);
    process->descriptions++;
    process->parent = facts->parent;
    process->start = facts->start;
    process->uid = facts->uid;
    process->gid = facts->gid;
    process->readable = facts->readable;
    process->forked = facts->flags & FORKED_WITHOUT_EXEC;
    process->is_shell = text_matches(*facts->program ? facts->program : facts->name, shells);
    process->is_interactive = process->is_shell && facts->tty && !facts->operands;
}

/* Threads are listed, and rows come, in one order: start where the last search ended. */
static struct thread *find_thread(const struct process *process, int64_t tid, size_t *hint)
{
    for (size_t n = 0; n < process->thread_count; n++) {
        const size_t i = (*hint + n) % process->thread_count;
        if (process->threads[i].tid == tid) {
            *hint = i;
            return &process->threads[i];
        }
    }
    return NULL;
}

void process_set_threads(struct process *process, const struct strings *threads)
{
    const size_t count = threads->count / 3;
    struct thread *fresh = alloc_zeroed(count, sizeof *fresh);
    for (size_t i = 0; i < count; i++) {
        const char *const *fields = threads->items + 3 * i;
        const int tid = (int)strtol(fields[0], NULL, 10);
        const struct thread *old = find_thread(process, tid, &process->hint);
        fresh[i] = old ? *old : (struct thread){ .tid = tid, .cpu = -1, .run = NAN, .wait = NAN };
        fresh[i].mask = cpus_parse(fields[2]);
        snprintf(fresh[i].name, sizeof fresh[i].name, "%s", fields[1]);
        text_clean(fresh[i].name);
    }
    free_threads(process);
    process->threads = fresh;
    process->thread_count = count;
}

void process_set_memory(struct process *process, const struct rows *memory)
{
    process->memory = alloc_resize(process->memory, memory->count, sizeof *process->memory);
    process->memory_count = 0;
    for (const int64_t *row = memory->values; row < memory->values + 2 * memory->count; row += 2)
        if (row[0] >= 0 && row[0] < MAX_PUS && row[1] > 0)
            process->memory[process->memory_count++] =
                (struct numa_share){ (unsigned)row[0], (uint64_t)row[1] * 1024 };
}

void process_begin_sample(struct process *process, int64_t ms)
{
    if (ms && process->rss >= 0)
        process->growth =
            isnan(process->growth) ? 0 : process->growth * expf(-(float)ms / GROWTH_MS);
    process->is_new = process->is_blocked = false;
    if (process->sampled)
        process->sampled->last = (struct sample_counts){ 0 };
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
    return fminf(100 * (float)pus, (float)ticks * 100000 / TICKS_PER_SECOND / (float)ms);
}

void process_apply_row(struct process *process, const int64_t *row, int64_t ms)
{
    struct thread *thread =
        find_thread(process, process->pid + row[ROW_TID_OFFSET], &process->hint);
    if (!thread)
        return;
    thread->run = percent_of(row[ROW_RAN], ms, 1);
    thread->wait = percent_of(row[ROW_WAITED], ms, 1);
    const int cpu = row[ROW_CPU] < MAX_PUS ? (int)row[ROW_CPU] : -1;
    thread->moved = thread->seen && cpu != thread->cpu;
    thread->cpu = cpu;
    thread->stopped = row[ROW_STOPPED] > 0;
    thread->has_wait = row[ROW_WAITED] >= 0;
    thread->seen = true;
}

void process_apply_unlisted(struct process *process, const int64_t *row, int64_t ms, int pus)
{
    const int64_t children = row[UNLISTED_CHILDREN];
    if (!ms || row[UNLISTED_THREADS] < 0 || children < 0)
        return;
    const int64_t again = children < process->counted_ticks ? children : process->counted_ticks;
    process->counted_ticks -= again;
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
            (float)(rss - process->rss) * 1000 / (float)ms * (1 - expf(-(float)ms / GROWTH_MS));
    process->rss = rss;
    if (rss > process->peak)
        process->peak = rss;
}

void process_apply_samples(struct process *process, const int64_t *row)
{
    if (!process->sampled)
        process->sampled = alloc_zeroed(1, sizeof *process->sampled);
    process->sampled->last = sample_counts_of_row(row);
    process->sampled->did_io = row[SAMPLES_DID_IO] != 0;
    process->sampled->woke = row[SAMPLES_WOKE] != 0;
}

bool thread_is_busy(const struct thread *thread)
{
    return thread->run + (isnan(thread->wait) ? 0 : thread->wait) >= BUSY_FROM;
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
    process->last_cpu = leading->cpu;
    process->trail[process->samples++ % TRAIL_LENGTH] = (int16_t)leading->cpu;
    return newly_busy;
}

/* Slurm puts steps and tasks in narrower cgroups below the job's. Others have the one. */
hwloc_bitmap_t process_job_cpuset(const struct process *process)
{
    const char *const *cpuset = process->cpusets;
    for (const char *at = strstr(process->cgroup, step_cgroup); at && *cpuset;
         at = strchr(at + 1, '/'))
        cpuset++;
    while (*cpuset && !**cpuset)
        cpuset++;
    return *cpuset ? cpus_parse(*cpuset) : NULL;
}

bool process_is_ranktop(const struct process *process)
{
    static const char *const names[] = { "ranktop", "ranktop-probe", "signal-witness", NULL };
    return ranktop_value(process->facts.variables, "RANKTOP_PROBE") ||
           text_matches(process->facts.name, names);
}
