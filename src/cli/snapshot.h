/* Takes one interval of every node, for the one-shot commands. For session.c. */
#ifndef RANKTOP_CLI_SNAPSHOT_H
#define RANKTOP_CLI_SNAPSHOT_H

#include "cli/session.h"

void snapshot_take(struct session *session);

#endif
