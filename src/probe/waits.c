/* Tells what blocked threads wait for. */
#include "waits.h"

#include <string.h>

#include "calls.h"
#include "out.h"
#include "parties.h"
#include "procfs.h"
#include "rows.h"

enum { FOLLOW_FROM_PERCENT = 5, FOLLOW_MS = 30000, LONG_SLEEP_MS = 2000 };
enum { IDLE_LOOK_EVERY = 64 }; /* intervals, for a thread that wakes and does next to nothing */
enum { FIRST_INTERVALS = 4, INSPECT_EVERY = 8, BRIEF_INSPECTIONS = 16, KEEP_CALL_INTERVALS = 4 };

/* Few functions ever turn up, so each is searched for once. WAIT_KINDS if it is none of those. */
static enum wait_kind kind_of_function(const struct wanted *wanted, const char *function)
{
    static struct string_list seen[WAIT_KINDS + 1];
    for (enum wait_kind kind = 0; kind <= WAIT_KINDS; kind++)
        if (string_list_have(&seen[kind], function, strlen(function)))
            return kind;
    enum wait_kind found = WAIT_KINDS;
    for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++)
        for (size_t i = 0; i < wanted->waits[kind].count; i++)
            if (strstr(function, wanted->waits[kind].items[i]))
                found = kind;
    string_list_add(&seen[found], function);
    return found;
}

static bool has_party(enum wait_kind kind)
{
    return kind <= WAIT_LOCK;
}

static void send_party(struct thread_waits *waits, int pid, enum wait_kind kind,
                       const struct blocked_call *call)
{
    const char *name = call->name ? call->name : "";
    const uint64_t hash = hash_bytes(hash_bytes(HASH_START + kind, name, strlen(name)), call->file,
                                     strlen(call->file));
    /* The front end counts the calls on files, to name the one that takes most of the time. */
    if (!*call->file || (kind != WAIT_FILE && (hash == waits->party_hash || !parties_may_search())))
        return;
    waits->party_hash = hash;
    struct party party = { 0 };
    if (kind == WAIT_LOCK)
        party = party_of_lock(pid);
    else if (kind == WAIT_NETWORK)
        party = party_of_socket(pid, call->file);
    else if (kind != WAIT_FILE && strncmp(call->file, "socket:", 7) != 0)
        party = party_of_pipe(pid, call->file, kind == WAIT_PIPE_WRITE);
    struct procfs_stat other = { .name = "" };
    if (party.pid)
        procfs_stat(NULL, party.pid, 0, &other);
    out_begin("wait");
    out_number("pid", pid);
    out_number("kind", kind);
    out_number("has_lasted", waits->asleep_ms > 0);
    out_text("call", name);
    out_text("file", *call->file == '/' ? call->file : party.address);
    out_number("other", party.pid);
    out_text("other_name", other.name);
    out_end();
}

/* `kind` is by the kernel's function, or WAIT_KINDS. Returns it, or else the call's. */
static enum wait_kind inspect(struct thread_waits *waits, int pid, enum wait_kind kind,
                              enum call_result result, struct blocked_call *call)
{
    if (result == CALL_ENDED)
        return kind;
    waits->inspections -= waits->inspections > 0;
    if (kind == WAIT_KINDS) {
        kind = waits->call_kind = call->kind;
        waits->call_age = KEEP_CALL_INTERVALS;
    }
    /* Without the call, select() and the like are given the benefit of the doubt. */
    waits->now.is_timed = waits->asleep_ms >= LONG_SLEEP_MS &&
                          (result == CALL_READ ? call->is_timed : kind == WAIT_OTHER);
    if (result == CALL_REFUSED && kind <= WAIT_PIPE_WRITE && parties_may_search())
        parties_guess_file(pid, kind != WAIT_FILE, kind != WAIT_PIPE_READ, call->file);
    /* A FIFO has a file's name. Any other difference means that the thread has moved on. */
    if (has_party(kind) && (result == CALL_REFUSED || call->kind == kind ||
                            (kind <= WAIT_PIPE_WRITE && call->kind == WAIT_FILE)))
        send_party(waits, pid, kind, call);
    return kind;
}

/* WAIT_KINDS if the thread is not blocked. The kernel names no function for a thread that runs, and
 * often none for one that waits for a disk. */
static enum wait_kind look(struct thread_waits *waits, const struct wanted *wanted, int pid,
                           int tid)
{
    /* A wait for a fast disk may be over in a moment, so its call is read first. */
    struct blocked_call call;
    const bool has_call = wanted->period_us && waits->inspections && waits->sent.looks[WAIT_FILE] &&
                          call_read(NULL, pid, tid, &call) == CALL_READ && call.kind == WAIT_FILE;
    const char *function = procfs_read(waits->follow_ms > 0 ? &waits->wchan : NULL, NULL,
                                       "proc/%d/task/%d/wchan", pid, tid);
    const bool is_named = function && *function > '0';
    enum wait_kind kind = is_named ? kind_of_function(wanted, function) : WAIT_KINDS;
    struct procfs_stat stat;
    if (has_call && kind == WAIT_KINDS)
        kind = WAIT_FILE;
    if (kind == WAIT_KINDS) {
        if (!procfs_stat(waits->stat ? &waits->stat : NULL, pid, tid, &stat) || stat.state == 'R')
            return WAIT_KINDS;
        if (stat.state != 'S')
            kind = stat.state == 'D' ? WAIT_FILE : WAIT_OTHER;
        else if (is_named && waits->call_age && !waits->inspections)
            return waits->call_kind;
        else if (!wanted->period_us || !waits->matters)
            return is_named ? WAIT_OTHER : WAIT_KINDS;
    }
    /* An idle pool has no other party, and a helper's sockets are not the program's. */
    const bool is_of_interest =
        has_party(kind) && (waits->matters || kind == WAIT_FILE || kind == WAIT_PIPE_WRITE);
    if (!wanted->period_us || (kind != WAIT_KINDS && !(waits->inspections && is_of_interest)))
        return kind;
    return inspect(waits, pid, kind, has_call ? CALL_READ : call_read(NULL, pid, tid, &call),
                   &call);
}

void waits_look(struct thread_waits *waits, const struct wanted *wanted, int pid, int tid)
{
    const enum wait_kind kind = look(waits, wanted, pid, tid);
    if (kind != WAIT_KINDS && waits->now.looks[kind] < UINT8_MAX)
        waits->now.looks[kind]++;
}

/* Returns how many kinds were seen. The count of a single one says nothing, and would be sent. */
static int reduce_looks(uint8_t *looks)
{
    int kinds = 0, last = 0;
    for (int kind = 0; kind < WAIT_KINDS; kind++) {
        kinds += looks[kind] > 0;
        last = looks[kind] ? kind : last;
    }
    if (kinds == 1)
        looks[last] = 1;
    return kinds;
}

/* A thread that has not run still waits for the same, so it is looked at when it has fallen asleep,
 * and once more when that has lasted. Idle helpers get no more than that. */
bool waits_end_interval(struct thread_waits *waits, const struct wanted *wanted,
                        struct thread_interval interval)
{
    const int64_t before = waits->asleep_ms;
    const bool is_new = !waits->age++;
    waits->matters = interval.tid == interval.pid || interval.has_worked;
    const bool blocks = interval.blocked_ms * 100 > interval.ms * FOLLOW_FROM_PERCENT;
    const bool was_followed = waits->follow_ms > 0;
    waits->asleep_ms = interval.woke || is_new ? 0 : before + interval.ms;
    waits->call_age -= waits->call_age > 0;
    waits->follow_ms -= interval.ms;
    if (waits->asleep_ms >= LONG_SLEEP_MS)
        waits->follow_ms = 0;
    else if ((is_new || wanted->is_brief) && waits->matters)
        waits->follow_ms = 1;
    else if (interval.woke && blocks && (interval.tid == interval.pid || interval.ran_ms > 0))
        waits->follow_ms = interval.may_be_queued && !waits->is_known ? 1 : FOLLOW_MS;
    const bool has_lasted = before < LONG_SLEEP_MS && waits->asleep_ms >= LONG_SLEEP_MS;
    const bool is_due = is_new || has_lasted || (blocks && !waits->is_known) ||
                        (waits->asleep_ms && !before) ||
                        (interval.woke && blocks && !was_followed &&
                         (waits->age + (unsigned)interval.tid) % IDLE_LOOK_EVERY == 0);
    waits->now.is_timed = waits->now.is_timed && waits->asleep_ms;
    if (waits->age <= FIRST_INTERVALS || wanted->is_brief ||
        (waits->age + (unsigned)interval.tid) % INSPECT_EVERY == 0 || has_lasted)
        waits->inspections = wanted->is_brief ? BRIEF_INSPECTIONS : 1;
    if (is_due && interval.state != 'R' && (has_lasted || !reduce_looks(waits->now.looks)))
        waits_look(waits, wanted, interval.pid, interval.tid);
    struct wait_row row = waits->sent;
    if (reduce_looks(waits->now.looks)) {
        memcpy(row.looks, waits->now.looks, sizeof row.looks);
        waits->is_known = true;
    }
    row.woke = interval.woke;
    /* Without sampling no call is read, and select() gets the benefit of the doubt. */
    row.is_timed =
        wanted->period_us ? waits->now.is_timed : waits->asleep_ms && row.looks[WAIT_OTHER];
    waits->must_send = memcmp(&row, &waits->sent, sizeof row) != 0;
    waits->sent = row;
    memset(waits->now.looks, 0, sizeof waits->now.looks);
    if (waits->follow_ms <= 0)
        procfs_close(&waits->wchan);
    return waits->follow_ms > 0;
}

void waits_send_row(const struct thread_waits *waits, int pid, int tid, bool whole)
{
    if (!waits->age || !(waits->must_send || whole))
        return;
    enum { FIRST_KIND = 4 };
    int64_t row[FIRST_KIND + WAIT_KINDS] = { pid, tid - pid, waits->sent.woke,
                                             waits->sent.is_timed };
    for (int kind = 0; kind < WAIT_KINDS; kind++)
        row[FIRST_KIND + kind] = waits->sent.looks[kind];
    rows_add(row, FIRST_KIND + WAIT_KINDS);
}
