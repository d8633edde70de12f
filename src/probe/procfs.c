/* Reads the kernel's files. */
#include "procfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "util.h"

/* An open /proc file costs the kernel a page, so the limit on them is raised only this far. */
enum { EXITING = 4 }; /* among the flags of a process */
enum { MAX_OPEN = 8192, SPARE_FDS = 16, WORD_BITS = sizeof(unsigned long) * CHAR_BIT };

static bool is_real;
static int keep_below, open_below; /* what is between them is for sampling */
static char *text;
static size_t capacity;

bool procfs_is_real(void)
{
    return is_real;
}

bool procfs_open(const char *root)
{
    struct rlimit limit;
    is_real = !root;
    if (is_real && getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max < MAX_OPEN ? limit.rlim_max : MAX_OPEN;
        if (setrlimit(RLIMIT_NOFILE, &limit) == 0) {
            open_below = (int)limit.rlim_cur - SPARE_FDS;
            keep_below = open_below / 2;
        }
    }
    return chdir(root ? root : "/") == 0;
}

/* The files worth keeping open are made in one piece, so a short read is their end. */
static char *read_all(int fd, bool in_one_piece, size_t *len)
{
    size_t used = 0;
    for (;;) {
        if (capacity - used < 4096) {
            capacity = capacity ? capacity * 2 : 16384;
            text = array_resize(text, capacity, capacity, 1);
        }
        const size_t room = capacity - used - 1;
        const ssize_t got = pread(fd, text + used, room, (off_t)used);
        if (got < 0)
            return NULL;
        used += (size_t)got;
        if (got == 0 || (in_one_piece && (size_t)got < room))
            break;
    }
    text[used] = '\0';
    if (len)
        *len = used;
    return text;
}

char *procfs_read(int *kept, size_t *len, const char *format, ...)
{
    if (kept && *kept)
        return read_all(*kept, true, len);
    char path[PATH_MAX];
    va_list args;
    va_start(args, format);
    vsnprintf(path, sizeof path, format, args);
    va_end(args);
    const int fd = open(path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    char *content = read_all(fd, kept != NULL, len);
    if (kept && fd < keep_below)
        *kept = fd;
    else
        close(fd);
    return content;
}

bool procfs_may_keep(int fd)
{
    return fd < open_below;
}

void procfs_close(int *kept)
{
    if (*kept)
        close(*kept);
    *kept = 0;
}

int64_t procfs_number_after(const char *content, const char *key)
{
    const char *found = content ? strstr(content, key) : NULL;
    return found ? strtoll(found + strlen(key), NULL, 10) : -1;
}

static int by_number(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

int *procfs_list(const char *directory, size_t *count)
{
    size_t room = 16;
    int *numbers = array_resize(NULL, 0, room, sizeof *numbers);
    *count = 0;
    DIR *dir = opendir(directory);
    if (!dir)
        return numbers;
    bool sorted = true;
    for (const struct dirent *entry; (entry = readdir(dir));) {
        const int number = (int)strtol(entry->d_name, NULL, 10);
        if (number <= 0)
            continue;
        if (*count == room)
            numbers = array_resize(numbers, *count, room *= 2, sizeof *numbers);
        sorted = sorted && (!*count || numbers[*count - 1] < number);
        numbers[(*count)++] = number;
    }
    closedir(dir);
    if (!sorted)
        qsort(numbers, *count, sizeof *numbers, by_number);
    return numbers;
}

bool procfs_stat(int *kept, int pid, int tid, struct procfs_stat *stat)
{
    const char *line = tid ? procfs_read(kept, NULL, "proc/%d/task/%d/stat", pid, tid)
                           : procfs_read(kept, NULL, "proc/%d/stat", pid);
    /* The name may hold anything, brackets too. */
    const char *first = line ? strchr(line, '(') : NULL, *last = NULL;
    for (const char *at = first; at && (at = strchr(at + 1, ')'));) /* musl's strrchr() is slow */
        last = at;
    if (!last || strnlen(last, 4) < 4)
        return false;
    uint64_t field[53] = { 0 }; /* numbered as in proc(5) */
    size_t n = 4;
    for (const char *at = last + 3; *at == ' ' && n < 53; n++) {
        uint64_t value = 0;
        for (at += at[1] == '-' ? 2 : 1; *at >= '0' && *at <= '9'; at++)
            value = value * 10 + (uint64_t)(*at - '0');
        field[n] = value;
    }
    if (n <= 39)
        return false;
    const size_t length = (size_t)(last - first - 1);
    *stat = (struct procfs_stat){
        .state = last[2],
        .parent = (int)field[4],
        .tty = (int)field[7],
        .flags = (unsigned)field[9],
        .ticks = (int64_t)(field[14] + field[15]),
        .system_ticks = (int64_t)field[15],
        .faults = (int64_t)(field[10] + field[12]),
        .child_ticks = (int64_t)(field[16] + field[17]),
        .threads = (int)field[20],
        .start = (int64_t)field[22],
        .status =
            last[2] == 'Z' || (field[9] & EXITING && field[52]) ? (int)(field[52] & 0xffff) : -1,
        .size = field[23],
        .stack_start = field[28],
        .rss_pages = (int64_t)field[24],
        .cpu = (int)field[39],
        .image = hash_bytes(HASH_START + field[27] + field[51], first, length + 1),
    };
    memcpy(stat->name, first + 1, length < sizeof stat->name ? length : sizeof stat->name - 1);
    return true;
}

struct procfs_schedstat procfs_schedstat(int *kept, int pid, int tid)
{
    char *at = procfs_read(kept, NULL, "proc/%d/task/%d/schedstat", pid, tid);
    if (!at)
        return (struct procfs_schedstat){ -1, -1, -1 };
    const int64_t run_ns = strtoll(at, &at, 10), queued_ns = strtoll(at, &at, 10);
    return (struct procfs_schedstat){ run_ns, queued_ns, strtoll(at, NULL, 10) };
}

bool procfs_has_ended(const struct procfs_stat *stat)
{
    return stat->status > 0 || (stat->state == 'Z' && stat->threads <= 1);
}

int procfs_live_thread(int pid, const struct procfs_stat *stat)
{
    if (stat->state != 'Z')
        return 0;
    char directory[32];
    size_t count;
    snprintf(directory, sizeof directory, "proc/%d/task", pid);
    int *tids = procfs_list(directory, &count), live = 0;
    for (size_t i = 0; i < count && !live; i++)
        if (tids[i] != pid)
            live = tids[i];
    free(tids);
    return live;
}

int64_t procfs_cpu_time(int pid)
{
    if (!is_real) {
        struct procfs_stat stat;
        return procfs_stat(NULL, pid, 0, &stat) ? stat.ticks * NS_PER_TICK : -1;
    }
    /* The kernel's id for that clock. clock_getcpuclockid() would cost a second system call. */
    const clockid_t clock = (clockid_t)(~(unsigned)pid << 3 | 2);
    struct timespec time;
    if (clock_gettime(clock, &time) < 0)
        return -1;
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

char *procfs_add_range(const char *list, char *end, int first, int last)
{
    if (end != list)
        *end++ = ',';
    return end + (first == last ? sprintf(end, "%d", first) : sprintf(end, "%d-%d", first, last));
}

static const char *mask_from_status(int pid, int tid)
{
    static const char key[] = "\nCpus_allowed_list:\t";
    char *status = procfs_read(NULL, NULL, "proc/%d/task/%d/status", pid, tid);
    char *list = status ? strstr(status, key) : NULL;
    return list ? strtok(list + strlen(key), "\n") : NULL;
}

const char *procfs_mask(int pid, int tid)
{
    static char list[MAX_PUS * 5];
    unsigned long words[MAX_PUS / WORD_BITS];
    if (!is_real)
        return mask_from_status(pid, tid);
    /* Unlike its libc wrapper, the system call says how many bytes matter. */
    const long bits = syscall(SYS_sched_getaffinity, tid, sizeof words, words) * CHAR_BIT;
    if (bits <= 0)
        return NULL;
    /* Most threads have the mask of the one before. */
    static unsigned long listed[MAX_PUS / WORD_BITS];
    if (*list && memcmp(listed, words, (size_t)bits / CHAR_BIT) == 0)
        return list;
    memcpy(listed, words, (size_t)bits / CHAR_BIT);
    char *end = list;
    *end = '\0';
    for (int pu = 0, first = -1; pu <= bits; pu++) {
        const bool set = pu < bits && (words[pu / WORD_BITS] >> (pu % WORD_BITS) & 1);
        if (set && first < 0) {
            first = pu;
        } else if (!set && first >= 0) {
            end = procfs_add_range(list, end, first, pu - 1);
            first = -1;
        }
    }
    return list;
}
