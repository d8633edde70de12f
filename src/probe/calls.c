/* Tells which system call a thread is blocked in, and on what. */
#include "calls.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "memory.h"
#include "procfs.h"
#include "util.h"

enum { ARGUMENTS = 6, MAX_POLLED = 16 };

/* Which arguments say what the call works on. */
enum operand { ON_NOTHING, ON_DESCRIPTOR, ON_PATH, ON_PATH_AT, ON_POLLED, ON_SELECTED, ON_EPOLL };

static const struct known_call {
    long number;
    const char *name;
    enum operand operand;
    enum wait_kind kind;       /* for reading and writing: what it is on a pipe */
    int time_pointer, time_ms; /* which argument is its time-out, or 0 */
} known_calls[] = {
    /* clang-format off */
    { SYS_read, "read", ON_DESCRIPTOR, .kind = WAIT_PIPE_READ },
    { SYS_readv, "read", ON_DESCRIPTOR, .kind = WAIT_PIPE_READ },
    { SYS_pread64, "read", ON_DESCRIPTOR, .kind = WAIT_FILE },
    { SYS_preadv, "read", ON_DESCRIPTOR, .kind = WAIT_FILE },
    { SYS_write, "write", ON_DESCRIPTOR, .kind = WAIT_PIPE_WRITE },
    { SYS_writev, "write", ON_DESCRIPTOR, .kind = WAIT_PIPE_WRITE },
    { SYS_pwrite64, "write", ON_DESCRIPTOR, .kind = WAIT_FILE },
    { SYS_pwritev, "write", ON_DESCRIPTOR, .kind = WAIT_FILE },
    { SYS_fsync, "fsync", ON_DESCRIPTOR, .kind = WAIT_FILE },
    { SYS_fdatasync, "fsync", ON_DESCRIPTOR, .kind = WAIT_FILE },
    { SYS_ftruncate, "truncate", ON_DESCRIPTOR, .kind = WAIT_FILE },
    { SYS_getdents64, "readdir", ON_DESCRIPTOR, .kind = WAIT_FILE },
    { SYS_flock, "flock", ON_DESCRIPTOR, .kind = WAIT_LOCK },
    { SYS_fcntl, "fcntl", ON_DESCRIPTOR, .kind = WAIT_LOCK },
    { SYS_ioctl, "ioctl", ON_DESCRIPTOR, .kind = WAIT_OTHER },
    { SYS_recvfrom, "recv", ON_DESCRIPTOR, .kind = WAIT_NETWORK },
    { SYS_recvmsg, "recv", ON_DESCRIPTOR, .kind = WAIT_NETWORK },
    { SYS_sendto, "send", ON_DESCRIPTOR, .kind = WAIT_NETWORK },
    { SYS_sendmsg, "send", ON_DESCRIPTOR, .kind = WAIT_NETWORK },
    { SYS_connect, "connect", ON_DESCRIPTOR, .kind = WAIT_NETWORK },
    { SYS_accept, "accept", ON_DESCRIPTOR, .kind = WAIT_NETWORK },
    { SYS_accept4, "accept", ON_DESCRIPTOR, .kind = WAIT_NETWORK },
    { SYS_openat, "open", ON_PATH_AT, .kind = WAIT_FILE },
    { SYS_newfstatat, "stat", ON_PATH_AT, .kind = WAIT_FILE },
    { SYS_mkdirat, "mkdir", ON_PATH_AT, .kind = WAIT_FILE },
    { SYS_unlinkat, "unlink", ON_PATH_AT, .kind = WAIT_FILE },
    { SYS_close, "close", .kind = WAIT_FILE },
    { SYS_futex, "futex", ON_NOTHING, WAIT_LOCK, .time_pointer = 3 },
    { SYS_wait4, "wait", .kind = WAIT_CHILD },
    { SYS_waitid, "wait", .kind = WAIT_CHILD },
    { SYS_nanosleep, "sleep", .kind = WAIT_TIMER },
    { SYS_clock_nanosleep, "sleep", .kind = WAIT_TIMER },
    { SYS_restart_syscall, "sleep", .kind = WAIT_TIMER },
    { SYS_ppoll, "poll", ON_POLLED, WAIT_OTHER, .time_pointer = 2 },
    { SYS_pselect6, "select", ON_SELECTED, WAIT_OTHER, .time_pointer = 4 },
    { SYS_epoll_pwait, "poll", ON_EPOLL, WAIT_OTHER, .time_ms = 3 },
#ifdef SYS_poll /* aarch64 has only the newer calls */
    { SYS_poll, "poll", ON_POLLED, WAIT_OTHER, .time_ms = 2 },
    { SYS_select, "select", ON_SELECTED, WAIT_OTHER, .time_pointer = 4 },
    { SYS_epoll_wait, "poll", ON_EPOLL, WAIT_OTHER, .time_ms = 3 },
    { SYS_open, "open", ON_PATH, .kind = WAIT_FILE },
    { SYS_stat, "stat", ON_PATH, .kind = WAIT_FILE },
    { SYS_lstat, "stat", ON_PATH, .kind = WAIT_FILE },
    { SYS_mkdir, "mkdir", ON_PATH, .kind = WAIT_FILE },
    { SYS_unlink, "unlink", ON_PATH, .kind = WAIT_FILE },
    { SYS_rename, "rename", ON_PATH, .kind = WAIT_FILE },
#endif
    /* clang-format on */
};

static bool starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

void call_name_descriptor(int pid, int fd, char *file)
{
    char link[64];
    snprintf(link, sizeof link, fd == AT_FDCWD ? "proc/%d/cwd" : "proc/%d/fd/%d", pid, fd);
    const ssize_t length = readlink(link, file, PATH_MAX - 1);
    file[length > 0 ? length : 0] = '\0';
}

static void name_path(int pid, int directory, uint64_t address, char *file)
{
    char path[PATH_MAX / 4];
    path[memory_read_present(pid, address, path, sizeof path - 1)] = '\0';
    if (*path && *path != '/')
        call_name_descriptor(pid, directory, file);
    const size_t length = strlen(file);
    if (*path)
        snprintf(file + length, PATH_MAX - length, "%s%s", length ? "/" : "", path);
}

static enum wait_kind kind_of_file(const char *file, enum wait_kind on_pipe)
{
    if (starts(file, "socket:"))
        return WAIT_NETWORK;
    if (starts(file, "/dev/nvidia") || starts(file, "/dev/kfd") || starts(file, "/dev/dri/"))
        return WAIT_GPU;
    if (starts(file, "pipe:"))
        return on_pipe;
    return *file == '/' && !starts(file, "/dev/") ? WAIT_FILE : WAIT_OTHER;
}

/* Returns how many of the first descriptors that the call waits for are known. */
static size_t list_polled(int pid, enum operand operand, const uint64_t *arguments,
                          struct pollfd *polled)
{
    size_t count = 0;
    if (operand == ON_POLLED)
        return memory_read_present(pid, arguments[0], polled,
                                   (arguments[1] < MAX_POLLED ? arguments[1] : MAX_POLLED) *
                                       sizeof *polled) /
               sizeof *polled;
    if (operand == ON_SELECTED) {
        uint64_t set = 0;
        memory_read_present(pid, arguments[1], &set, sizeof set);
        for (unsigned fd = 0; fd < 64 && fd < arguments[0] && count < MAX_POLLED; fd++)
            if (set >> fd & 1)
                polled[count++] = (struct pollfd){ .fd = (int)fd };
        return count;
    }
    char *at = procfs_read(NULL, NULL, "proc/%d/fdinfo/%d", pid, (int)arguments[0]);
    while (at && count < MAX_POLLED && (at = strstr(at, "tfd:")))
        polled[count++] = (struct pollfd){ .fd = (int)strtol(at + strlen("tfd:"), &at, 10) };
    return count;
}

/* An event loop has a pipe of its own to wake it, so a socket or a GPU says more. */
static void describe_polled(int pid, enum operand operand, const uint64_t *arguments,
                            struct blocked_call *call)
{
    struct pollfd polled[MAX_POLLED];
    const size_t count = list_polled(pid, operand, arguments, polled);
    for (size_t i = 0; i < count && call->kind != WAIT_NETWORK && call->kind != WAIT_GPU; i++) {
        char file[PATH_MAX];
        call_name_descriptor(pid, polled[i].fd, file);
        const enum wait_kind kind =
            kind_of_file(file, polled[i].events & POLLOUT ? WAIT_PIPE_WRITE : WAIT_PIPE_READ);
        if (kind != WAIT_OTHER && kind != WAIT_FILE && kind != call->kind) {
            call->kind = kind;
            memcpy(call->file, file, strlen(file) + 1);
        }
    }
    if (call->kind == WAIT_OTHER && call->is_timed)
        call->kind = WAIT_TIMER;
}

static void describe(int pid, const struct known_call *known, const uint64_t *arguments,
                     struct blocked_call *call)
{
    call->name = known->name;
    call->kind = known->kind;
    call->is_timed = known->kind == WAIT_TIMER ||
                     (known->time_pointer && arguments[known->time_pointer]) ||
                     (known->time_ms && (int)arguments[known->time_ms] >= 0);
    if (known->operand == ON_DESCRIPTOR)
        call_name_descriptor(pid, (int)arguments[0], call->file);
    else if (known->operand == ON_PATH)
        name_path(pid, AT_FDCWD, arguments[0], call->file);
    else if (known->operand == ON_PATH_AT)
        name_path(pid, (int)arguments[0], arguments[1], call->file);
    else if (known->operand != ON_NOTHING)
        describe_polled(pid, known->operand, arguments, call);
    if (known->operand == ON_DESCRIPTOR && known->kind != WAIT_LOCK && known->kind != WAIT_FILE)
        call->kind = kind_of_file(call->file, known->kind);
}

bool call_lasts(int pid, int tid, const struct blocked_call *call)
{
    const char *line = procfs_read(NULL, NULL, "proc/%d/task/%d/syscall", pid, tid);
    return !line || call->hash == hash_bytes(HASH_START, line, strlen(line));
}

/* The file has "NUMBER ARGUMENT... SP IP", "-1 SP IP" outside a call, or "running". */
enum call_result call_read(int *kept, int pid, int tid, struct blocked_call *call)
{
    uint64_t arguments[ARGUMENTS] = { 0 };
    char *at = procfs_read(kept, NULL, "proc/%d/task/%d/syscall", pid, tid);
    call->name = NULL;
    call->kind = WAIT_OTHER;
    call->is_timed = false;
    call->stack = call->address = call->hash = 0;
    *call->file = '\0';
    if (!at || *at == 'r')
        return at ? CALL_ENDED : CALL_REFUSED;
    call->hash = hash_bytes(HASH_START, at, strlen(at));
    const long number = strtol(at, &at, 10);
    for (int i = 0; number >= 0 && i < ARGUMENTS; i++)
        arguments[i] = strtoull(at, &at, 16);
    call->stack = strtoull(at, &at, 16);
    call->address = strtoull(at, &at, 16);
    const struct known_call *known = known_calls, *end = known + sizeof known_calls / sizeof *known;
    while (known < end && known->number != number)
        known++;
    if (known == end)
        return CALL_READ;
    describe(pid, known, arguments, call);
    /* Once the call has ended, the place of its path may hold the program's data. */
    if ((known->operand == ON_PATH || known->operand == ON_PATH_AT) && !call_lasts(pid, tid, call))
        *call->file = '\0';
    return CALL_READ;
}
