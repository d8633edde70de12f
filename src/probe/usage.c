/* A process's rate of I/O and its peak memory. */
#include "usage.h"

#include <stdlib.h>

#include "rows.h"

enum { IO_EVERY_MS = 4500, PEAK_SAMPLES = 64 };

static int64_t rate_of(int64_t now, int64_t before, int64_t ms)
{
    return ms && before >= 0 && now >= before
               ? (int64_t)((double)(now - before) * 1000 / (double)ms)
               : -1;
}

/* All the bytes of a child are added to its parent's when it ends. */
static void read_io(struct usage *usage, int pid, const struct procfs_stat *stat)
{
    const char *text = procfs_read(&usage->io, NULL, "proc/%d/io", pid);
    const int64_t read = procfs_number_after(text, "rchar:");
    const int64_t written = procfs_number_after(text, "wchar:");
    const int64_t ms = usage->age && stat->child_ticks == usage->child_ticks ? usage->ms : 0;
    const int64_t read_rate = rate_of(read, usage->read, ms),
                  write_rate = rate_of(written, usage->written, ms);
    usage->changed = read_rate != usage->read_rate || write_rate != usage->write_rate;
    usage->read_rate = read_rate;
    usage->write_rate = write_rate;
    usage->read = read;
    usage->written = written;
    usage->child_ticks = stat->child_ticks;
    usage->ms = 0;
}

void usage_update(struct usage *usage, int pid, const struct procfs_stat *stat, int64_t elapsed_ms,
                  bool may_have_peaked)
{
    usage->ms += elapsed_ms;
    usage->changed = false;
    if (usage->age < 2 || usage->ms >= IO_EVERY_MS)
        read_io(usage, pid, stat);
    if (usage->age++ % PEAK_SAMPLES == 0 || may_have_peaked) {
        const int64_t before = usage->peak_kib;
        usage->peak_kib =
            procfs_number_after(procfs_read(NULL, NULL, "proc/%d/status", pid), "VmHWM:");
        usage->changed = usage->changed || usage->peak_kib != before;
    }
}

void usage_destroy(struct usage *usage)
{
    if (usage)
        procfs_close(&usage->io);
    free(usage);
}

void usage_send_row(const struct usage *usage, int pid, bool whole)
{
    if (usage->age && (usage->changed || whole))
        ROWS_ADD(pid, usage->read_rate, usage->write_rate, usage->peak_kib);
}
