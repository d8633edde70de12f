/* What the front end has asked to be told. The probe has no lists of its own. */
#ifndef RANKTOP_PROBE_WANTED_H
#define RANKTOP_PROBE_WANTED_H

#include "words.h"

struct wanted {
    struct words matches;   /* variables that make a process worth watching */
    struct words names;     /* process names that do so too */
    struct words variables; /* further variables to send */
    struct words options;   /* command-line options to send, with their values */
    struct words libraries; /* how the names of mapped files to send start */
    struct words topology;  /* file patterns, hashed into the fingerprint */
    struct words ignored;   /* how lines start that are left out of those files */
    struct words facts;     /* "PATTERN" or "PATTERN TEXT": files, or their lines with TEXT */
    struct words cpusets;   /* "FOLDER FILE": where a cgroup's CPUs may be listed */
    struct words counters;  /* "SLOT PATTERN": counters to add up */
};

#endif
