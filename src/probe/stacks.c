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

#include "out.h"
#include "procfs.h"

enum { MIN_PERIOD_US = 1000, CALL_ARGUMENTS = 6 };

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

static size_t read_memory(int pid, uint64_t address, void *into, size_t size)
{
    const struct iovec local = { into, size };
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is another process's address */
    const struct iovec remote = { (void *)(uintptr_t)address, size };
    const ssize_t got = process_vm_readv(pid, &local, 1, &remote, 1, 0);
    return got > 0 ? (size_t)got : 0;
}

enum operand { OPERAND_NONE, OPERAND_DESCRIPTOR, OPERAND_PATH };

/* The call's name, and in `file` what it works on. */
static const char *describe_call(int pid, long number, const uint64_t *arguments, char *file)
{
    static const struct {
        long number;
        const char *name;
        enum operand operand;
    } calls[] = {
        { SYS_read, "read", OPERAND_DESCRIPTOR },
        { SYS_readv, "read", OPERAND_DESCRIPTOR },
        { SYS_pread64, "read", OPERAND_DESCRIPTOR },
        { SYS_write, "write", OPERAND_DESCRIPTOR },
        { SYS_writev, "write", OPERAND_DESCRIPTOR },
        { SYS_pwrite64, "write", OPERAND_DESCRIPTOR },
        { SYS_fsync, "fsync", OPERAND_DESCRIPTOR },
        { SYS_fdatasync, "fsync", OPERAND_DESCRIPTOR },
        { SYS_flock, "flock", OPERAND_DESCRIPTOR },
        { SYS_fcntl, "fcntl", OPERAND_DESCRIPTOR },
        { SYS_ioctl, "ioctl", OPERAND_DESCRIPTOR },
        { SYS_recvfrom, "recv", OPERAND_DESCRIPTOR },
        { SYS_connect, "connect", OPERAND_DESCRIPTOR },
        { SYS_openat, "open", OPERAND_PATH },
        { SYS_futex, "futex", OPERAND_NONE },
        { SYS_wait4, "wait", OPERAND_NONE },
        { SYS_nanosleep, "sleep", OPERAND_NONE },
        { SYS_clock_nanosleep, "sleep", OPERAND_NONE },
    };
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        if (calls[i].number != number)
            continue;
        char link[64];
        snprintf(link, sizeof link, "proc/%d/fd/%d", pid, (int)arguments[0]);
        if (calls[i].operand == OPERAND_DESCRIPTOR && readlink(link, file, PATH_MAX - 1) < 0)
            *file = '\0';
        if (calls[i].operand == OPERAND_PATH)
            read_memory(pid, arguments[1], file, PATH_MAX - 1);
        return calls[i].name;
    }
    return NULL;
}

/* The file has "NUMBER ARGUMENT... SP IP", or "-1 SP IP" outside a call. Yama may close it. */
static void send_asleep(const struct code_map *code, int pid, char state, int64_t ms)
{
    struct perf_sample *sample = memset(samples, 0, offsetof(struct perf_sample, words));
    char file[PATH_MAX] = "", *at = procfs_read(NULL, NULL, "proc/%d/syscall", pid);
    const char *call = NULL;
    if (at && *at == 'r') /* the thread runs again */
        return;
    if (at) {
        uint64_t arguments[CALL_ARGUMENTS] = { 0 };
        const long number = strtol(at, &at, 10);
        for (int i = 0; number >= 0 && i < CALL_ARGUMENTS; i++)
            arguments[i] = strtoull(at, &at, 16);
        sample->registers[SLOT_SP] = strtoull(at, &at, 16);
        sample->registers[SLOT_IP] = strtoull(at, &at, 16);
        sample->word_count =
            read_memory(pid, sample->registers[SLOT_SP], sample->words, sizeof sample->words) /
            sizeof *sample->words;
        call = describe_call(pid, number, arguments, file);
    }
    if (state == 'T' || state == 't')
        call = "stopped";
    if (!call)
        call = procfs_read(NULL, NULL, "proc/%d/wchan", pid);
    send_stack(sample, code, pid, ms, call && *call > '0' ? call : "the kernel", file);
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
