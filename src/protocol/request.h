/* Every request that the front end makes of a probe. The one list of files to read is here.
 * Each function returns whole lines, for the caller to free. `probe` is the id from a hello. */
#ifndef RANKTOP_PROTOCOL_REQUEST_H
#define RANKTOP_PROTOCOL_REQUEST_H

#include "registry/registry.h"
#include "util/buffer.h"

#include <stdint.h>

/* Does the node have this file? The answer is a `located` message with the same number. */
struct request_file {
    size_t number;
    char *path; /* request_is_path() must hold */
};

struct request_files {
    struct request_file *items;
    size_t count;
    char *searches; /* lines from request_add_directory() and request_add_search(); or NULL */
};

/* Which files could the node's loader take for a library? `places` has the numbers of directories,
 * in the order of their adding, and "cache", with commas between. */
void request_add_directory(struct buffer *out, const char *path);
void request_add_search(struct buffer *out, size_t number, int elf_machine, const char *places,
                        const char *name);

struct request_watch {
    const struct registry *registry;
    const char *process;      /* a program to watch though it has no ranks, or NULL */
    const char *scheduler;    /* the plugin whose jobs' processes are watched too, or NULL */
    const char *batch_job;    /* the id of the one that is watched, or NULL */
    const char *job_cgroup;   /* a name that its cgroup may have in place of the id, or NULL */
    const char *command_node; /* the probe that is to watch `command_pid` too, or NULL */
    int command_pid;
    int interval_ms;
    bool samples; /* the busy threads */
    bool runs_nvidia_smi;
    bool once;     /* one interval */
    bool is_brief; /* a few at most: sample often, and tell where the ranks' memory is */
};

/* The first requests to a probe. With a NULL watch, it only describes the machine. */
char *request_initial(const struct request_watch *watch, struct request_files files);
char *request_topology(const char *probe);
char *request_sample(const char *probe, int interval_ms);  /* one more interval */
char *request_memory(const char *probe, int pid);          /* NULL and 0: of every rank */
char *request_stacks(int per_interval, int64_t ms);        /* of each rank, for so long */
char *request_interval(const struct request_watch *watch); /* go on at another interval */
char *request_code(const char *probe, int number, int pid);
char *request_state(void);
char *request_ping(void);
char *request_quit(const char *name); /* by the name that the bootstrap announced */

/* Whether the path fits into a request. */
bool request_is_path(const char *path);
/* Whether a node was asked for this topology file. No such path can leave a directory. */
bool request_covers(const char *path);

#endif
