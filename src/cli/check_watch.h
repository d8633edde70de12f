/* Watches a job until its verdict is sure. */
#ifndef RANKTOP_CLI_CHECK_WATCH_H
#define RANKTOP_CLI_CHECK_WATCH_H

#include "cli/session.h"

/* Opens the session, and analyses it if the status is STATUS_FINE. session_close() must follow. */
int check_watch(struct session *session, const struct options *options, bool is_unattended);

#endif
