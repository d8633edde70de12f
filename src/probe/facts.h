/* Quotes single lines of files: about the node, and about its GPUs and network cards. */
#ifndef RANKTOP_PROBE_FACTS_H
#define RANKTOP_PROBE_FACTS_H

#include "wanted.h"

/* Each adds a list to a message. */
void facts_send(const struct wanted *wanted);
void facts_send_devices(const struct wanted *wanted);

#endif
