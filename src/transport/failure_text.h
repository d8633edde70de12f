/* Words a failure for people, with what to do about it. Nothing reads these sentences back. */
#ifndef RANKTOP_TRANSPORT_FAILURE_TEXT_H
#define RANKTOP_TRANSPORT_FAILURE_TEXT_H

#include "transport/transport.h"

/* How far an attempt had come. */
enum progress { PROGRESS_NO_ANSWER, PROGRESS_BOOTSTRAP, PROGRESS_PROBE };

struct failed_attempt {
    const struct failure *failure;
    const struct transport_settings *settings;
    const struct host *host;   /* NULL for the front end */
    const struct demux *demux; /* NULL if no stream was opened */
    enum progress progress;
};

/* The caller frees these. The second says why libssh leaves a host to the ssh program. */
char *failure_text(const struct failed_attempt *attempt);
char *failure_text_of_libssh(const struct failed_attempt *attempt);

#endif
