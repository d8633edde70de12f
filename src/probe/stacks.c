/* Sends the stacks of a process's main thread. Of its registers and words, only those leave the
 * node that point into code or into the stack itself, and only as offsets. */
#include "stacks.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "calls.h"
#include "memory.h"
#include "out.h"
#include "procfs.h"

enum { MIN_PERIOD_US = 1000 };

#ifdef __x86_64__
enum { HAS_REGISTERS = true };
#else
enum { HAS_REGISTERS = false };
#endif

static struct perf_sample samples[MAX_STACKS_PER_INTERVAL];

static uint64_t value_at(const struct perf_sample *sample, size_t slot)
{
    return slot < FIRST_WORD_SLOT ? sample->registers[slot] : sample->words[slot - FIRST_WORD_SLOT];
}

static void send_stack(const struct perf_sample *sample, const struct code_map *code, int pid,
                       int64_t ms, const char *call, const char *file)
{
    const size_t slots = FIRST_WORD_SLOT + sample->word_count;
    const uint64_t top = sample->registers[SLOT_SP];
    for (size_t slot = 0; slot < slots; slot++) {
        const struct code_range *range = code_find(code, value_at(sample, slot));
        if (range)
            code_announce(range, pid);
    }
    out_begin("stack");
    out_number("pid", pid);
    out_number("ms", ms);
    out_text("call", call);
    out_text("file", file);
    out_key("slots");
    putchar('"');
    for (size_t slot = 0; slot < slots; slot++) {
        const uint64_t value = value_at(sample, slot);
        const struct code_range *range = code_find(code, value);
        if (range)
            printf("%zu %d %" PRIu64 ";", slot, range->file + 1,
                   value - range->start + range->offset);
        else if (top && value - top < STACK_WORDS * sizeof value)
            printf("%zu 0 %" PRIu64 ";", slot, value - top);
    }
    putchar('"');
    out_end();
}

static bool is_in_system_code(const struct perf_sample *sample, struct code_map *code)
{
    const struct code_range *range = code_find(code, sample->registers[SLOT_IP]);
    if (!range)
        code->has_missed = true;
    return range && range->kind == CODE_SYSTEM;
}

/* Time in the kernel gives no samples. It counts for those that were about to go there. */
static void send_running(struct stack_state *stacks, struct code_map *code, int pid,
                         struct thread_time time)
{
    int count = 0, in_system = 0;
    for (; count < MAX_STACKS_PER_INTERVAL && perf_next(&stacks->perf, &samples[count]); count++)
        in_system += is_in_system_code(&samples[count], code);
    time.user += stacks->unsent.user;
    time.system += stacks->unsent.system;
    stacks->unsent = count ? (struct thread_time){ 0 } : time;
    for (int i = 0; i < count; i++) {
        int64_t ms = time.user / count;
        if (!in_system || is_in_system_code(&samples[i], code))
            ms += time.system / (in_system ? in_system : count);
        send_stack(&samples[i], code, pid, ms, "", "");
    }
    if (time.system > time.user && count < 2 && stacks->period_us > 2 * MIN_PERIOD_US)
        perf_set_period(&stacks->perf, stacks->period_us /= 2);
}

/* Yama may refuse all but the name of the kernel's function. */
static void send_asleep(const struct code_map *code, int pid, char state, int64_t ms)
{
    struct perf_sample *sample = memset(samples, 0, offsetof(struct perf_sample, words));
    struct blocked_call blocked;
    if (call_read(pid, pid, &blocked) == CALL_ENDED)
        return;
    sample->registers[SLOT_SP] = blocked.stack;
    sample->registers[SLOT_IP] = blocked.address;
    sample->word_count = memory_read(pid, blocked.stack, sample->words, sizeof sample->words) /
                         sizeof *sample->words;
    const char *name = state == 'T' || state == 't' ? "stopped" : blocked.name;
    if (!name)
        name = procfs_read(NULL, NULL, "proc/%d/wchan", pid);
    char call[64]; /* announcing a file reads others */
    snprintf(call, sizeof call, "%s", name && *name > '0' ? name : "the kernel");
    send_stack(sample, code, pid, ms, call, blocked.file);
}

void stacks_send(struct stack_state *stacks, const struct wanted *wanted, struct code_map *code,
                 int pid, char state, struct thread_time time)
{
    if (!HAS_REGISTERS)
        return;
    if (state != 'R' && time.asleep > 0)
        send_asleep(code, pid, state, time.asleep);
    if (stacks->perf.ring) {
        send_running(stacks, code, pid, time);
    } else if (state == 'R' || time.user + time.system > 0) {
        const int count =
            wanted->stacks < MAX_STACKS_PER_INTERVAL ? wanted->stacks : MAX_STACKS_PER_INTERVAL;
        /* A little more than a part of the interval, so as not to keep step with the program. */
        stacks->period_us = wanted->interval_ms * 1031 / count;
        perf_open(&stacks->perf, pid,
                  (struct perf_settings){ stacks->period_us, STACK_WORDS, (size_t)count, true });
    }
}

void stacks_stop(struct stack_state *stacks)
{
    perf_close(&stacks->perf);
}
