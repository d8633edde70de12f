/* What the front end has asked for. The probe has no lists of its own. */
#ifndef RANKTOP_PROBE_WANTED_H
#define RANKTOP_PROBE_WANTED_H

#include "protocol/constants.h"
#include "util.h"

struct wanted {
    struct string_list matches;           /* variables that make a process worth watching */
    struct string_list names;             /* process names that do so too */
    struct string_list variables;         /* further variables to send */
    struct string_list options;           /* command-line options to send, with their values */
    struct string_list libraries;         /* how the names of mapped files to send start */
    struct string_list signs;             /* likewise, but only this start is sent */
    struct string_list waits[WAIT_KINDS]; /* parts of the names of kernel functions */
    struct string_list topology;          /* file patterns, hashed into the fingerprint */
    struct string_list ignored;           /* how lines start that are left out of those files */
    struct string_list facts;   /* "PATTERN" or "PATTERN TEXT": files, or their lines with TEXT */
    struct string_list cpusets; /* "DIRECTORY FILE": where a cgroup's CPUs may be listed */
    struct string_list code[CODE_SYSTEM + 1]; /* how the names of each kind's files start */
    struct string_list devices;               /* "PATTERN [START]": files that mark a device */
    struct string_list device_facts;          /* like `facts`, in a device's directory */
    struct string_list driver_facts;          /* like `facts`, if there is a device */
    bool may_run_nvidia_smi;
    bool is_brief; /* the watch will end soon */
    int pid;       /* a process that is a match whatever it has, or 0 */
    int64_t interval_ms;
    int64_t period_us; /* between two samples of a thread; 0 for none */
    int stacks;        /* of each main thread in an interval */
    int64_t stacks_ms; /* for so much longer */
};

#endif
