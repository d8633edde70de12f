/* Samples the figures of the node as a whole. */
#include "load.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "metrics.h"
#include "out.h"
#include "procfs.h"
#include "rows.h"

enum { USER, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ, STEAL, FIELDS };

struct pu {
    int os;
    int64_t total[FIELDS], moved[FIELDS];
};

static struct {
    int stat, loadavg, meminfo, uptime; /* kept files */
    struct pu *pus;
    size_t pu_count;
    long load[3]; /* hundredths */
    bool started;
} node;

/* Both lists ascend, so a PU finds its old totals wherever hotplug has moved its row. */
static bool read_pus(void)
{
    char *at = procfs_read(&node.stat, NULL, "proc/stat");
    size_t count = 0, room = node.pu_count + 1, old = 0;
    struct pu *pus = array_resize(NULL, 0, room, sizeof *pus);
    bool changed = false;
    while (at && (at = strchr(at, '\n')) && strncmp(++at, "cpu", 3) == 0) {
        if (count == room)
            pus = array_resize(pus, count, room *= 2, sizeof *pus);
        struct pu *pu = &pus[count++];
        pu->os = (int)strtol(at + 3, &at, 10);
        while (old < node.pu_count && node.pus[old].os < pu->os)
            old++;
        const bool known = old < node.pu_count && node.pus[old].os == pu->os;
        for (size_t f = 0; f < FIELDS; f++) {
            pu->total[f] = strtoll(at, &at, 10);
            /* iowait is known to run backwards, and so does everything after hotplug. */
            const int64_t moved = known ? pu->total[f] - node.pus[old].total[f] : 0;
            pu->moved[f] = moved > 0 ? moved : 0;
        }
        changed = changed || !known;
    }
    changed = changed || count != node.pu_count;
    free(node.pus);
    node.pus = pus;
    node.pu_count = count;
    return changed;
}

/* "12.34" as 1234. */
static long hundredths(char **at)
{
    const long whole = strtol(*at, at, 10);
    return whole * 100 + (**at == '.' ? strtol(*at + 1, at, 10) : 0);
}

static int read_loadavg(void)
{
    char *at = procfs_read(&node.loadavg, NULL, "proc/loadavg");
    for (size_t i = 0; i < 3; i++)
        node.load[i] = at ? hundredths(&at) : -1;
    const char *last = at ? strrchr(at, ' ') : NULL;
    return last ? (int)strtol(last, NULL, 10) : 0;
}

struct load_changes load_read(void)
{
    const bool pus_changed = read_pus();
    struct load_changes changes = { pus_changed && node.started, .last_pid = read_loadavg() };
    for (const struct pu *pu = node.pus; pu < node.pus + node.pu_count; pu++)
        changes.busy_ticks += pu->moved[USER] + pu->moved[NICE] + pu->moved[SYSTEM];
    node.started = true;
    return changes;
}

int *load_busy_pus(size_t *count)
{
    int *busy = array_resize(NULL, 0, node.pu_count + 1, sizeof *busy);
    *count = 0;
    for (const struct pu *pu = node.pus; pu < node.pus + node.pu_count; pu++)
        if (pu->moved[USER] + pu->moved[NICE] + pu->moved[SYSTEM] >
            9 * (pu->moved[IDLE] + pu->moved[IOWAIT]))
            busy[(*count)++] = pu->os;
    return busy;
}

static void send_pus(void)
{
    char *list = array_resize(NULL, 0, node.pu_count + 1, 24), *end = list;
    for (size_t first = 0, last = 0; first < node.pu_count; first = ++last) {
        while (last + 1 < node.pu_count && node.pus[last + 1].os == node.pus[last].os + 1)
            last++;
        end = procfs_add_range(list, end, node.pus[first].os, node.pus[last].os);
    }
    out_text("online", list);
    free(list);
    for (size_t i = 0; i < node.pu_count; i++) {
        const int64_t *moved = node.pus[i].moved;
        ROWS_ADD(moved[USER] + moved[NICE], moved[SYSTEM] + moved[IRQ] + moved[SOFTIRQ],
                 moved[IOWAIT], moved[STEAL], moved[IDLE]);
    }
    rows_send("pus");
}

void load_send(void)
{
    send_pus();
    char *uptime = procfs_read(&node.uptime, NULL, "proc/uptime");
    const long ticks = uptime ? hundredths(&uptime) : -1;
    const char *meminfo = procfs_read(&node.meminfo, NULL, "proc/meminfo");
    out_key("node");
    printf("\"%ld %" PRId64 " %" PRId64 " %ld %ld %ld", ticks,
           procfs_number_after(meminfo, "MemTotal:"), procfs_number_after(meminfo, "MemAvailable:"),
           node.load[0], node.load[1], node.load[2]);
    for (int slot = 0; slot < COUNTER_SLOTS; slot++)
        printf(" %" PRId64, metrics_counter(slot));
    fputs(";\"", stdout);
}
