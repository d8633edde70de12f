/* Reads the kernel's files. Paths are relative to the root, which is the working directory. */
#ifndef RANKTOP_PROBE_PROCFS_H
#define RANKTOP_PROBE_PROCFS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "protocol/constants.h"

enum { NS_PER_TICK = 1000000000 / TICKS_PER_SECOND };

struct procfs_stat {
    char name[64];
    char state;
    int parent, tty, threads, cpu;
    unsigned flags;
    int status; /* of a zombie or a process that is dying, as wait() gives it; or -1 */
    int64_t ticks, start, rss_pages;
    int64_t system_ticks; /* of `ticks` */
    int64_t faults;       /* of pages */
    int64_t child_ticks;  /* of the children that it has waited for */
    uint64_t size, stack_start;
    uint64_t image; /* changes when the process runs another program */
};

/* A thread's totals. All are -1 if the kernel does not tell. */
struct procfs_schedstat {
    int64_t run_ns, queued_ns, turns;
};

/* A root other than NULL is a made-up machine, which system calls know nothing of. */
bool procfs_open(const char *root);
bool procfs_is_real(void);

/* A whole file, NUL-terminated, or NULL. The text lasts until the next read. `kept`, unless NULL,
 * holds the file open for next time; it starts as 0. */
char *procfs_read(int *kept, size_t *len, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void procfs_close(int *kept);
bool procfs_may_keep(int fd); /* open, and still leave enough for reading */
/* The number that follows `key` in a file's text, or -1. The text may be NULL. */
int64_t procfs_number_after(const char *content, const char *key);

/* The numbered entries of a directory, ascending. The caller frees them. */
int *procfs_list(const char *directory, size_t *count);
bool procfs_stat(int *kept, int pid, int tid, struct procfs_stat *stat); /* tid 0: the process */
struct procfs_schedstat procfs_schedstat(int *kept, int pid, int tid);
/* The main thread is a zombie from its own end on, while the others may run for long. A
 * process that dies counts as ended at once, since its environment goes first. */
bool procfs_has_ended(const struct procfs_stat *stat);
/* A thread that shows the process's memory, and so its environment: 0 for the process itself, but
 * not once its main thread has ended. */
int procfs_live_thread(int pid, const struct procfs_stat *stat);
/* A process's CPU time in nanoseconds, or -1 if it is gone. */
int64_t procfs_cpu_time(int pid);
/* A thread's mask as a kernel list, or NULL. The text lasts until the next call or read. */
const char *procfs_mask(int pid, int tid);
/* Append P#first-last to a kernel list that ends at `end`. Returns the new end. */
char *procfs_add_range(const char *list, char *end, int first, int last);

#endif
