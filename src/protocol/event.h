/* What a transport delivers. A recording is these events, in order. */
#ifndef RANKTOP_PROTOCOL_EVENT_H
#define RANKTOP_PROTOCOL_EVENT_H

#include <stddef.h>
#include <stdint.h>

#include "protocol/cause.h"

enum { MAX_EVENT_TEXT = 32 << 20 };
#define MAX_EVENT_TIME (INT64_C(1) << 46)
enum { MAX_INTERVAL_MS = INT32_MAX / 4 };
enum { MAX_USERS = 65536 }; /* EVENT_USER in one session */

/* The values are the letters that recordings use. */
enum event_kind {
    EVENT_LINE = '<',     /* a message from the node's probe */
    EVENT_OPEN = 'o',     /* the node was reached; the text names the transport */
    EVENT_DOWN = 'd',     /* the node was lost or not reached; the text says why */
    EVENT_USER = 'u',     /* "UID NAME", as the front end knows it */
    EVENT_INTERVAL = 't', /* an interval is complete */
    EVENT_FOLLOW =
        'a', /* the host is another name for the node of this index, and shares its probe */
    EVENT_PACE = 'i',   /* the interval is now so many ms */
    EVENT_FAILED = 'x', /* the command of `run` has failed */
    EVENT_CAUSE = 'y',  /* why the job has ended: see ending_read_cause() */
    EVENT_ENDED = 'z',  /* the command has ended, in whatever way: see command_end_text() */
};

struct event {
    enum event_kind kind;
    size_t node;
    int64_t time; /* ms since watching began */
    char *text;   /* NUL-terminated; the receiver may change it, but not keep it */
    size_t len;
    enum cause cause; /* of EVENT_DOWN */
};

typedef void event_handler(void *context, struct event *event);

#endif
