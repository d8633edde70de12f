/* Finds out why a run has ended, and puts that into its recording. */
#ifndef RANKTOP_CLI_END_CAUSE_H
#define RANKTOP_CLI_END_CAUSE_H

#include "cli/session.h"

/* Call once the command or the batch job has ended. `command` is that of `run`, or NULL. */
void end_cause_find(struct session *session, char *const *command);

#endif
