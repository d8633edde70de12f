/* Takes a thread's stacks. A blocked thread shows its own, and perf samples a running one. Brief
 * waits are often missed, so a stack stands for all time of its kind since the last. */
#include "thread_stacks.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "calls.h"
#include "memory.h"
#include "procfs.h"
#include "stack_message.h"

enum { MIN_PERIOD_US = 1000, RING_SAMPLES = 3, LONG_US = 500000 };
enum { BRIEF_TURN_US = 500 };                 /* less than a time slice */
enum { MISSED_US = 40000, MORE_TRIES = 100 }; /* of blocked time without a stack; each takes 2 us */

static struct perf_sample samples[RING_SAMPLES];

struct totals {
    int64_t awake_us, queued_us, turns; /* 0 if the kernel does not tell */
};

static struct totals read_totals(struct thread_stacks *thread)
{
    const struct procfs_schedstat own =
        procfs_schedstat(&thread->schedstat, thread->source->pid, thread->tid);
    if (own.run_ns < 0)
        return (struct totals){ 0 };
    return (struct totals){ (own.run_ns + own.queued_ns) / 1000, own.queued_ns / 1000, own.turns };
}

/* Without the kernel's totals, all time counts as what the thread is found in. A thread that
 * waits for files after brief turns queues inside those calls, each time that it wakes. */
static void add_time(struct thread_stacks *thread, int64_t now_ms)
{
    const struct totals totals = read_totals(thread);
    const int64_t awake_us = totals.awake_us, wall_us = 1000 * (now_ms - thread->last_ms);
    const int64_t awake = awake_us - thread->last_awake_us,
                  queued = totals.queued_us - thread->last_queued_us;
    const bool blocks_often =
        thread->waits_for_files && awake - queued < (totals.turns - thread->turns) * BRIEF_TURN_US;
    const int64_t waking = blocks_often ? queued : 0;
    const int64_t system = waking + (awake - waking) * thread->system_percent / 100;
    if (thread->last_ms && awake_us) {
        thread->user_us += awake - system;
        thread->system_us += system;
        thread->blocked_us += wall_us - awake;
    } else if (thread->last_ms) {
        thread->user_us = thread->blocked_us = wall_us;
    }
    thread->turns = totals.turns;
    thread->last_ms = now_ms;
    thread->last_awake_us = awake_us;
    thread->last_queued_us = totals.queued_us;
}

/* Takes whole ms out of `us`, or one of so many parts. */
static int64_t take_ms(int64_t *us, int parts)
{
    const int64_t ms = *us > 0 ? *us / parts / 1000 : 0;
    *us -= 1000 * ms;
    return ms;
}

static void send(struct thread_stacks *thread, struct stack_message message)
{
    struct stack_source *source = thread->source;
    if (!message.ms)
        return;
    message.pid = source->pid;
    message.thread = thread->number;
    message.clock_ms = source->clock ? thread->last_ms - source->clock : message.ms;
    message.python_file = source->python.file;
    message.python_failure = source->python.failure;
    source->clock = thread->last_ms;
    stack_message_send(&message, source->code);
}

static const struct perf_sample *read_stack(int pid, uint64_t top, uint64_t address)
{
    struct perf_sample *sample = memset(samples, 0, offsetof(struct perf_sample, words));
    sample->registers[SLOT_SP] = top;
    sample->registers[SLOT_IP] = address;
    sample->word_count =
        memory_read(pid, top, sample->words, sizeof sample->words) / sizeof *sample->words;
    return HAS_NATIVE_STACKS && top ? sample : NULL;
}

bool thread_stacks_misses_waits(const struct thread_stacks *thread)
{
    return thread->blocked_us > MISSED_US && !thread->sleeps_long;
}

/* Yama may refuse all but the name of the kernel's function. False if the thread runs. */
static bool find_call(struct thread_stacks *thread, struct blocked_call *call, char *name,
                      size_t size)
{
    const int pid = thread->source->pid;
    enum call_result result = call_read(&thread->syscall, pid, thread->tid, call);
    for (int i = 0; i < MORE_TRIES && result == CALL_ENDED && thread_stacks_misses_waits(thread);
         i++)
        result = call_read(&thread->syscall, pid, thread->tid, call);
    if (result == CALL_ENDED)
        return false;
    const char *found = thread->is_stopped ? "stopped" : call->name;
    if (!found)
        found = procfs_read(NULL, NULL, "proc/%d/task/%d/wchan", pid, thread->tid);
    const bool is_named = found && *found > '0';
    snprintf(name, size, "%s", is_named ? found : "the kernel");
    return is_named || result == CALL_READ;
}

/* A thread that has gone on meanwhile would give a stack that never was. The kernel's work for a
 * file counts with the wait for it. */
static void send_blocked(struct thread_stacks *thread, const struct blocked_call *call,
                         const char *name, const struct python_stack *python)
{
    struct stack_message message = { .native = read_stack(thread->source->pid, call->stack,
                                                          call->address),
                                     .call = name,
                                     .file = call->file,
                                     .python = python };
    const bool has_run = !thread->turns || read_totals(thread).turns != thread->turns;
    if (has_run && !call_lasts(thread->source->pid, thread->tid, call))
        return;
    message.ms = take_ms(&thread->blocked_us, 1) +
                 (*call->file && !python->count ? take_ms(&thread->system_us, 1) : 0);
    send(thread, message);
}

static int drain(struct thread_stacks *thread)
{
    int count = 0;
    if (!thread->perf.ring && HAS_NATIVE_STACKS && !perf_failure() &&
        thread->user_us + thread->system_us > 0)
        perf_open(&thread->perf, thread->tid,
                  (struct perf_settings){ thread->period_us, STACK_WORDS, RING_SAMPLES, true });
    while (thread->perf.ring && count < RING_SAMPLES && perf_next(&thread->perf, &samples[count]))
        count++;
    return count;
}

static bool is_in_system_code(const struct perf_sample *sample, struct code_map *code)
{
    const struct code_range *range = code_find(code, sample->registers[SLOT_IP]);
    if (!range)
        code->has_missed = true;
    return range && range->kind == CODE_SYSTEM;
}

/* Time in the kernel gives no samples. It counts for those that were about to go there, or else,
 * as for page faults, for any. */
static void send_samples(struct thread_stacks *thread)
{
    const int count = drain(thread);
    for (int i = 0; i < count; i++) {
        const bool takes_system =
            is_in_system_code(&samples[i], thread->source->code) || thread->system_us > LONG_US;
        send(thread,
             (struct stack_message){ .ms = take_ms(&thread->user_us, count - i) +
                                           (takes_system ? take_ms(&thread->system_us, 1) : 0),
                                     .native = &samples[i] });
    }
    if (thread->perf.ring && thread->system_us > LONG_US && thread->period_us > 2 * MIN_PERIOD_US)
        perf_set_period(&thread->perf, thread->period_us /= 2);
}

/* The interpreter keeps the address of its next instruction in a register, which calls save. */
static bool is_of_instruction(const struct perf_sample *sample, uint64_t instruction)
{
    enum { LONGEST_INSTRUCTION = 12 };
    for (size_t slot = 0; instruction && slot < FIRST_WORD_SLOT + sample->word_count; slot++)
        if ((slot < FIRST_WORD_SLOT ? sample->registers[slot]
                                    : sample->words[slot - FIRST_WORD_SLOT]) -
                instruction <=
            LONGEST_INSTRUCTION)
            return true;
    return false;
}

/* A sample is of an earlier moment than Python's frames, so it must be of the same call. */
static const struct perf_sample *sample_of_call(struct thread_stacks *thread,
                                                const struct python_stack *python)
{
    const int count = drain(thread);
    if (count && !thread->kept)
        thread->kept = array_resize(NULL, KEPT_SAMPLES, KEPT_SAMPLES, sizeof *thread->kept);
    for (int i = 0; i < count; i++) {
        is_in_system_code(&samples[i], thread->source->code);
        thread->kept[thread->kept_count++ % KEPT_SAMPLES] = samples[i];
    }
    for (unsigned age = 1; age <= KEPT_SAMPLES && age <= thread->kept_count; age++) {
        const struct perf_sample *sample = &thread->kept[(thread->kept_count - age) % KEPT_SAMPLES];
        if (is_of_instruction(sample, python->instruction))
            return sample;
    }
    return NULL;
}

static void send_running(struct thread_stacks *thread, const struct python_stack *python)
{
    const struct stack_source *source = thread->source;
    struct stack_message message = { .python = python };
    if (python->count)
        message.native = sample_of_call(thread, python);
    else
        send_samples(thread);
    if (thread->perf.ring && !python->count)
        return;
    if (!thread->perf.ring && source->spin_return && thread->tid == source->pid) {
        message.native = read_stack(source->pid, source->spin_return + sizeof(uint64_t),
                                    python_word(source->pid, source->spin_return));
        message.is_at_return = true;
    }
    message.ms = take_ms(&thread->user_us, 1) + take_ms(&thread->system_us, 1);
    send(thread, message);
}

void thread_stacks_take(struct thread_stacks *thread, int64_t now_ms)
{
    static struct python_stack python;
    struct python *interpreter = thread->source->python.python;
    if (thread->sleeps_long && 1000 * (now_ms - thread->last_ms) < LONG_US / 2)
        return;
    add_time(thread, now_ms);
    if (interpreter)
        thread->python_thread = python_thread(interpreter, thread->own_tid, thread->python_thread);
    const bool is_python = interpreter && thread->python_thread;
    struct blocked_call call;
    char name[64];
    const bool is_blocked = find_call(thread, &call, name, sizeof name);
    python_stack_clear(&python);
    if (is_python)
        python_stack_read(interpreter, thread->python_thread, &python);
    if (is_blocked)
        send_blocked(thread, &call, name, &python);
    if (thread->blocked_us > LONG_US)
        send(thread, (struct stack_message){ .ms = take_ms(&thread->blocked_us, 1),
                                             .call = "waits too brief to catch" });
    if (!is_python && thread->perf.ring)
        send_samples(thread);
    else if (!is_blocked && (python.count || !is_python || thread->user_us > LONG_US))
        send_running(thread, &python);
}

void thread_stacks_clear(struct thread_stacks *thread)
{
    procfs_close(&thread->schedstat);
    procfs_close(&thread->syscall);
    perf_close(&thread->perf);
    free(thread->kept);
}
