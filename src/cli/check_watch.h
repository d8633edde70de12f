/* Watches a job until its verdict is sure. */
#ifndef RANKTOP_CLI_CHECK_WATCH_H
#define RANKTOP_CLI_CHECK_WATCH_H

#include <stdatomic.h>

#include "cli/session.h"

/* Opens the session, and analyses it if the status is STATUS_FINE. session_close() must follow.
 * For one job of many, whose watch asks nothing, `has_started` is set once its nodes have answered;
 * otherwise it is NULL. */
int check_watch(struct session *session, const struct options *options, atomic_bool *has_started);

#endif
