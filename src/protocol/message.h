/* A probe's messages, typed and checked. docs/protocol.md describes them. */
#ifndef RANKTOP_PROTOCOL_MESSAGE_H
#define RANKTOP_PROTOCOL_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "protocol/constants.h"
#include "protocol/fields.h"
#include "protocol/rows.h"
#include "util/error.h"

/* What not every probe can do. A set of capabilities has bit 1 << capability for each. */
enum capability { CAN_READ_METRICS, CAN_SAMPLE, CAN_READ_CLOCK, CAN_READ_WAITS, CAPABILITY_COUNT };
extern const char *const capability_names[CAPABILITY_COUNT];

enum message_type {
    MESSAGE_UNKNOWN, /* of a later version: to be passed over */
    MESSAGE_HELLO,
    MESSAGE_FILES,
    MESSAGE_LOCATED,
    MESSAGE_PROCESS,
    MESSAGE_THREADS,
    MESSAGE_GONE,
    MESSAGE_MEMORY,
    MESSAGE_WAIT,
    MESSAGE_SAMPLE,
    MESSAGE_CODE,
    MESSAGE_PIECE,
    MESSAGE_STACK,
    MESSAGE_FRAMES, /* no probe sends it: it is a stack that the front end has named */
};

/* Free of control characters, but for the contents of files. */
struct strings {
    const char **items;
    size_t count;
};

/* Each text with a newline after it; "?" for one that is not clean. The caller frees them. */
char *strings_as_lines(const struct strings *texts);

/* The columns of rows. */
enum { PU_USER, PU_SYSTEM, PU_IOWAIT, PU_STEAL, PU_IDLE, PU_COLUMNS };
enum { ROW_PID, ROW_TID_OFFSET, ROW_RAN, ROW_WAITED, ROW_CPU, ROW_STOPPED, ROW_COLUMNS };
enum { UNLISTED_PID, UNLISTED_THREADS, UNLISTED_CHILDREN, UNLISTED_COLUMNS };
enum {
    SAMPLES_PID,
    SAMPLES_ALL,                                    /* by kind of code */
    SAMPLES_IN_SYSTEM = SAMPLES_ALL + CALLER_KINDS, /* likewise */
    SAMPLES_USER_TICKS = SAMPLES_IN_SYSTEM + CALLER_KINDS,
    SAMPLES_SYSTEM_TICKS,
    SAMPLES_DID_IO,
    SAMPLES_WOKE,
    SAMPLES_COLUMNS,
};
enum {
    WAITS_PID,
    WAITS_TID_OFFSET,
    WAITS_WOKE,
    WAITS_TIMED,
    WAITS_LOOKS,
    /* by kind */ WAITS_COLUMNS = WAITS_LOOKS + WAIT_KINDS
};
enum { USAGE_PID, USAGE_READ, USAGE_WRITTEN, USAGE_PEAK, USAGE_COLUMNS };
enum { SLOT_NUMBER, SLOT_FILE, SLOT_OFFSET, SLOT_COLUMNS }; /* file 0 is the stack */
enum { MAX_CODE_FILES = 65535, MAX_FRAMES = 128 };
#define UNSAMPLED_FRAME "[running]" /* the frame of time for which there is no sample */
#define UNNAMED_MPI_CALL "MPI_?"    /* the frame of a call whose name is not known */
enum traffic { FABRIC_IN, FABRIC_OUT, ETHERNET_IN, ETHERNET_OUT, TRAFFIC_KINDS };
enum {
    NODE_UPTIME,
    NODE_MEMORY,
    NODE_AVAILABLE,
    NODE_LOAD, /* three of them, in hundredths */
    NODE_TRAFFIC = NODE_LOAD + 3,
    NODE_COLUMNS = NODE_TRAFFIC + TRAFFIC_KINDS,
};

struct message_hello {
    const char *probe, *id, *fingerprint, *machine, *kernel;
    int again;              /* the same probe has said hello before */
    int64_t uid, gid;       /* the second may be -1 */
    unsigned capabilities;  /* bit 1 << capability */
    struct strings devices; /* like `facts` */
    struct strings facts;   /* path, line, path, line... */
};

struct message_files {
    const char *fingerprint, *machine;
    struct strings files; /* path, content...; each path is one that was asked for */
};

struct message_located {
    const char *name, *file;
    int64_t size;
    /* Only in an answer to `resolve`, and else NULL. An empty path ends a search without a result.
     */
    const char *path;
    bool is_damaged;
    struct strings defines, needs; /* the second has pairs: file, version */
};

struct message_process {
    int parent, tty, readable, operands;
    int64_t start, flags, uid, gid;
    const char *name, *program, *cgroup;
    struct strings variables, options, libraries;
    struct strings cpusets; /* CPU lists or "", from the cgroup upwards */
    struct strings cgroups; /* "CONTROLLER:PATH", in the hierarchies that have metrics */
};

/* Rows that start with a pid are in its order. */
struct message_sample {
    int64_t ms;         /* since the sample before; 0 in the first, which has no figures */
    int64_t cost;       /* the probe's own CPU time, in us */
    const char *online; /* a CPU list, with one row of `pus` each */
    struct rows pus, node, threads;
    struct rows unlisted;         /* time that `threads` lacks */
    struct rows samples, blocked; /* the second has only pids */
    struct rows waits;            /* the rows that have changed */
    struct rows stack_signs;      /* pid, sign */
    const char *unsampled;        /* why sampling has failed, or NULL */
    /* Each of these has NULL `items` if it is absent. */
    struct strings devices, gpu_users, nvidia_gpus, nvidia_processes;
    struct rows usage;
    struct rows clock;      /* kHz of some busy PUs */
    struct rows rss;        /* pid, KiB */
    struct strings metrics; /* name, instance, value...: those that have changed */
};

/* Texts are empty where there is nothing to say. */
struct message_wait {
    enum wait_kind kind;
    const char *call, *file; /* the second is a path, or a network address */
    int other;               /* the process at the pipe's other end, or with the lock; or 0 */
    const char *other_name;
    bool has_lasted; /* for a whole interval */
};

struct message_code {
    int number;
    enum code_kind kind;
    const char *path, *id;
};

/* Of STACK and FRAMES. Texts are empty where there is nothing to say. */
/* Of a file that the front end has asked for. The last has no `hex`. */
struct message_piece {
    int number;
    int64_t offset;
    const char *hex;
    bool is_whole; /* of the last */
};

/* Why a process that has Python shows none of its frames. Recordings hold the names. */
enum python_failure { PYTHON_FINE, PYTHON_REFUSED, PYTHON_UNKNOWN, PYTHON_FAILURES };
extern const char *const python_failure_names[PYTHON_FAILURES];

struct message_stack {
    int64_t ms, clock_ms; /* what the stack stands for; and the time since the process's last one */
    int thread;           /* a number in the process; the main one has 0 */
    const char *call, *file; /* what the thread sleeps in, and on */
    enum python_failure python_failure;
    struct rows slots;     /* this and the next three are of STACK */
    bool is_at_return;     /* the innermost frame is the caller of an MPI call */
    struct strings python; /* name, file, line...; outermost first */
    int interpreter;       /* the number of Python's own file */
    struct strings frames; /* this and the rest are of FRAMES: outermost first */
    struct strings places; /* one for each frame, or none */
    const char *place;     /* the one that says most: "solver.c:12" */
};

/* How a process has ended, as far as that was seen. */
struct message_exit {
    int signal;      /* or 0 */
    int status;      /* or -1 */
    int64_t when_us; /* on the node's wall clock, or -1 */
    int64_t ago_ms;
};

/* CPU lists in it are well formed and below MAX_PUS. */
struct message {
    enum message_type type;
    int pid;                  /* of those about one process */
    int64_t ticks;            /* of GONE and THREADS: its CPU time that is known already; or -1 */
    struct message_exit exit; /* of GONE */
    struct message_hello hello;
    struct message_files files;
    struct message_located located;
    struct message_process process;
    struct strings threads;   /* tid, name, mask...; the main thread is first */
    struct rows thread_ticks; /* the total of each, if the probe tells it */
    struct message_wait wait;
    struct rows memory; /* NUMA node, KiB */
    struct message_sample sample;
    struct message_code code;
    struct message_piece piece;
    struct message_stack stack;
    struct fields fields; /* owns the texts and lists */
    int64_t *tables[16];  /* and these the rows */
    size_t table_count;
};

/* Parse a line, which is changed. Whatever the result, message_clear() must follow. */
int message_parse(struct message *message, char *line, struct error *err);
void message_clear(struct message *message);
bool message_is_cpu_list(const char *list); /* as a message may have it */

#endif
