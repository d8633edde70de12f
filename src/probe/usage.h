/* A process's rate of I/O and its peak memory, which are too costly to read in every sample. */
#ifndef RANKTOP_PROBE_USAGE_H
#define RANKTOP_PROBE_USAGE_H

#include "procfs.h"

/* Zeroed is a new process. */
struct usage {
    int64_t read, written, child_ticks; /* totals, `ms` ago */
    int64_t ms;
    unsigned age;
    int64_t read_rate, write_rate, peak_kib; /* -1 is unknown */
    bool changed;
    int io; /* a kept file */
};

/* `may_have_peaked` has the peak read now. */
void usage_update(struct usage *usage, int pid, const struct procfs_stat *stat, int64_t elapsed_ms,
                  bool may_have_peaked);
void usage_destroy(struct usage *usage); /* NULL is fine */
void usage_send_row(const struct usage *usage, int pid, bool whole);

#endif
