/* Samples the busy threads of one process, and sorts the samples by whose code they are in. */
#include "sampler.h"

#include <stdlib.h>
#include <string.h>

#include "rows.h"
#include "spin.h"
#include "stacks.h"

enum { CALLER_WORDS = 32, MS_PER_TICK = 1000 / TICKS_PER_SECOND };

struct interval {
    int samples[CALLER_KINDS];
    int in_system[CALLER_KINDS];      /* of those: in system code, and counted for its caller */
    int64_t user_ticks, system_ticks; /* of the threads that were sampled */
    bool did_io, woke;
};

struct sampler {
    struct code_map code;
    unsigned misses; /* intervals with an address in no known code */
    bool counts;     /* the process has MPI or OpenMP, or has been busy */
    struct interval last;
    uint64_t io_bytes;          /* when they were last read */
    int io;                     /* a kept file */
    struct stack_state *stacks; /* or NULL */
    bool has_mpi;
    struct spin spin;
    enum stack_sign sign; /* of the last interval */
};

void sampler_try_kernel(void)
{
    struct perf perf = { 0 };
    perf_open(&perf, 0, (struct perf_settings){ .period_us = 1000000, .words = CALLER_WORDS });
    perf_close(&perf);
}

static void sort_sample(struct sampler *sampler, struct perf *perf, uint64_t address)
{
    static struct perf_sample sample;
    const struct code_range *range = code_find(&sampler->code, address);
    enum code_kind kind = range ? range->kind : CODE_OWN;
    const bool is_in_system = kind == CODE_SYSTEM;
    if (is_in_system && perf_next(perf, &sample))
        kind = code_caller_kind(&sampler->code, sample.link, sample.words, sample.word_count);
    else
        perf_skip(perf);
    if (!range)
        sampler->code.has_missed = true;
    if (!range &&
        !sampler->misses) /* the address may be in a part of MPI that has just been loaded */
        return;
    if (kind == CODE_SYSTEM) /* such a sample says nothing of the caller */
        return;
    sampler->last.samples[kind]++;
    sampler->last.in_system[kind] += is_in_system;
}

static void sample_thread(struct sampler *sampler, const struct wanted *wanted,
                          struct tracked_thread *thread, bool is_main, int64_t elapsed_ms)
{
    if (thread->perf.ring) {
        perf_prefetch(&thread->perf);
        for (uint64_t address; perf_peek(&thread->perf, &address);)
            sort_sample(sampler, &thread->perf, address);
        if (thread->ran > 0) {
            sampler->last.user_ticks += thread->ran - thread->ran_in_system;
            sampler->last.system_ticks += thread->ran_in_system;
        }
        if (thread->perf_interval_ms == wanted->interval_ms)
            return;
        perf_close(&thread->perf); /* the ring was made for another interval */
    }
    thread->perf_interval_ms = wanted->interval_ms;
    /* MPI may wait in brief sleeps, as in MPI_Finalize. */
    const bool is_due = thread->ran < 0 || !elapsed_ms
                            ? thread->state == 'R'
                            : thread->ran * MS_PER_TICK * 100 >=
                                  elapsed_ms * (sampler->has_mpi && is_main ? 1 : MIN_BUSY_PERCENT);
    const size_t per_interval = (size_t)(wanted->interval_ms * 1000 / wanted->period_us) + 1;
    if (is_due && !perf_failure())
        perf_open(&thread->perf, thread->tid,
                  (struct perf_settings){ wanted->period_us, CALLER_WORDS, per_interval, false });
}

/* I/O matters only to a process that has run none of its own code. */
static void check_io(struct sampler *sampler, int pid)
{
    uint64_t bytes = 0;
    char *rest = procfs_read(&sampler->io, NULL, "proc/%d/io", pid);
    for (const char *line; (line = strsep(&rest, "\n")) && strchr(line, ' ');)
        if (strncmp(line, "sysc", 4) != 0) /* polling makes calls, but moves no bytes */
            bytes += strtoull(strchr(line, ' '), NULL, 10);
    sampler->last.did_io = bytes != sampler->io_bytes;
    sampler->io_bytes = bytes;
}

static bool has_code(const struct wanted *wanted, const struct process_info *info,
                     enum code_kind kind)
{
    for (size_t i = 0; i < info->libraries.count; i++)
        if (code_kind_of(wanted, info->libraries.items[i]) == kind)
            return true;
    return false;
}

static bool is_busy(const struct threads *threads, int64_t elapsed_ms)
{
    return elapsed_ms ? threads->ticks * MS_PER_TICK * 100 >= elapsed_ms * MIN_BUSY_PERCENT
                      : threads->items->state == 'R';
}

/* Reading the maps holds the process up for a moment, so misses that go on are heeded ever less. */
static void refresh_code(struct sampler *sampler, const struct wanted *wanted, int pid)
{
    if (sampler->code.has_missed)
        sampler->misses++;
    if (!sampler->code.count ||
        (sampler->code.has_missed && !(sampler->misses & (sampler->misses - 1))))
        code_map_read(&sampler->code, wanted, pid);
    sampler->code.has_missed = false;
}

static void stop_stacks(struct sampler *sampler)
{
    if (sampler->stacks)
        stacks_stop(sampler->stacks);
    free(sampler->stacks);
    sampler->stacks = NULL;
}

void sampler_update(struct sampler **slot, const struct wanted *wanted,
                    const struct process_info *info, struct threads *threads, uint64_t stack_start,
                    int64_t elapsed_ms)
{
    const int pid = threads->items->tid;
    const bool counts =
        wanted->period_us && ((*slot && (*slot)->counts) || has_code(wanted, info, CODE_MPI) ||
                              has_code(wanted, info, CODE_OPENMP) || is_busy(threads, elapsed_ms));
    const bool wants_stacks = wanted->stacks > 0 && wanted->stacks_ms > 0;
    if (!*slot && (counts || wants_stacks))
        *slot = array_resize(NULL, 0, 1, sizeof **slot);
    struct sampler *sampler = *slot;
    if (!sampler)
        return;
    /* A library that is loaded may take the addresses of one that was unloaded. */
    if ((counts && !sampler->counts) || info->has_mapped) {
        code_map_clear(&sampler->code);
        sampler->has_mpi = has_code(wanted, info, CODE_MPI);
    }
    sampler->counts = counts;
    sampler->last = (struct interval){ .woke = threads->items->woke };
    refresh_code(sampler, wanted, pid);
    for (size_t i = 0; counts && i < threads->count; i++)
        sample_thread(sampler, wanted, &threads->items[i], i == 0, elapsed_ms);
    if (counts && !sampler->last.samples[CODE_OWN])
        check_io(sampler, pid);
    const bool looks_at_stack =
        counts && sampler->has_mpi && !threads->items->perf.ring && perf_failure();
    if (wants_stacks) /* a spin that has just begun is then named without delay */
        sampler->spin.rest = 0;
    sampler->sign =
        looks_at_stack ? spin_look(&sampler->spin, &sampler->code, pid, stack_start) : STACK_MOVES;
    /* Ranks that share a CPU and only pass messages have too little code of their own for a sample.
     */
    if (!looks_at_stack && sampler->last.samples[CODE_MPI] && !sampler->last.samples[CODE_OWN])
        sampler->last.did_io |=
            spin_look(&sampler->spin, &sampler->code, pid, stack_start) == STACK_MOVES;
    else if (!looks_at_stack && sampler->last.samples[CODE_OWN])
        spin_clear(&sampler->spin);
    if (!wants_stacks) {
        stop_stacks(sampler);
        return;
    }
    if (!sampler->stacks)
        sampler->stacks = array_resize(NULL, 0, 1, sizeof *sampler->stacks);
    struct stack_source *source = &sampler->stacks->source;
    source->pid = pid;
    source->code = &sampler->code;
    source->spin_return = sampler->sign == STACK_SPINS
                              ? spin_return(&sampler->spin, &sampler->code, pid, stack_start)
                              : 0;
    stacks_update(sampler->stacks, wanted, threads, elapsed_ms);
}

void sampler_send_row(const struct sampler *sampler, int pid)
{
    if (!sampler || !sampler->counts)
        return;
    const struct interval *last = &sampler->last;
    ROWS_ADD(pid, last->samples[CODE_OWN], last->samples[CODE_MPI], last->samples[CODE_OPENMP],
             last->in_system[CODE_OWN], last->in_system[CODE_MPI], last->in_system[CODE_OPENMP],
             last->user_ticks, last->system_ticks, last->did_io, last->woke);
}

void sampler_send_sign(const struct sampler *sampler, int pid)
{
    if (sampler && sampler->sign != STACK_MOVES)
        ROWS_ADD(pid, sampler->sign);
}

void sampler_destroy(struct sampler *sampler)
{
    if (!sampler)
        return;
    stop_stacks(sampler);
    spin_clear(&sampler->spin);
    code_map_clear(&sampler->code);
    procfs_close(&sampler->io);
    free(sampler);
}
