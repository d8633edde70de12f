/* How the formats that releases have written differ from today's. A field that a header or a
 * message lacks needs nothing here: its reader takes it as unknown. */
#ifndef RANKTOP_RECORDING_UPGRADE_H
#define RANKTOP_RECORDING_UPGRADE_H

#include "hosts/session_info.h"
#include "protocol/event.h"

/* Zeroed changes nothing. */
struct upgrade {
    bool lacks_index;     /* and the line that says that the recording was closed */
    char *job_ended_text; /* of the EVENT_DOWN that stands for CAUSE_JOB_ENDED, or NULL */
};

struct upgrade upgrade_from(int format, const struct session_info *info);
void upgrade_event(const struct upgrade *upgrade, struct event *event);
void upgrade_clear(struct upgrade *upgrade);

#endif
