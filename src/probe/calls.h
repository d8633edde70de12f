/* Tells which system call a thread is blocked in, and on what. */
#ifndef RANKTOP_PROBE_CALLS_H
#define RANKTOP_PROBE_CALLS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "protocol/constants.h"

struct blocked_call {
    const char *name;    /* NULL unless it is a call that we know */
    enum wait_kind kind; /* by the call and its file */
    bool is_timed;       /* the call will end by itself */
    uint64_t stack, address;
    uint64_t hash;       /* of the call with its arguments */
    char file[PATH_MAX]; /* a path, "pipe:[INODE]" or the like; or empty */
};

enum call_result { CALL_REFUSED, CALL_ENDED, CALL_READ };

/* `call` has nothing known in it unless the result is CALL_READ. `kept` is as in procfs.h. */
enum call_result call_read(int *kept, int pid, int tid, struct blocked_call *call);
/* Whether the thread is in that call now, so that what was read of it meanwhile holds. */
bool call_lasts(int pid, int tid, const struct blocked_call *call);
/* What a descriptor stands for, or "". No file system is asked. `file` has room for PATH_MAX. */
void call_name_descriptor(int pid, int fd, char *file);

#endif
