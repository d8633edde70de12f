/* The path of an event into the recording and the model. For session.c. */
#ifndef RANKTOP_CLI_INTAKE_H
#define RANKTOP_CLI_INTAKE_H

#include "cli/session.h"

/* These fit the pool's and the topologies' handlers, with the session as their context. */
void intake_event(void *context, struct event *event);
void intake_failure(void *context, size_t node, const char *reason);
void intake_explanation(void *context, const char *host, const char *why);

void intake_restart_interval(struct session *session);
void intake_tick(struct session *session);
/* End the interval if all nodes have reported, or it is overdue. */
void intake_tick_if_due(struct session *session);
int64_t intake_now(const struct session *session);
/* A line for standard error, now or when the screen is given back. */
void intake_say(struct session *session, const char *about, const char *text);

#endif
