/* Keeps track of a node's processes, and picks those worth telling of: the ones that match, their
 * ancestors, and any other busy one. */
#ifndef RANKTOP_PROBE_TABLE_H
#define RANKTOP_PROBE_TABLE_H

#include "load.h"
#include "wanted.h"

/* Read what has happened in the last `elapsed_ms`, and send the facts that changed, or all facts
 * if `whole`. New processes are looked for only if the last pid has moved, or is 0. */
void table_update(const struct wanted *wanted, int64_t elapsed_ms, struct load_changes load,
                  bool whole);
/* Send the NUMA placement of one matching process, or of all if pid is 0. */
void table_send_memory(int pid);
/* Add the figures of that update to a sample message. */
void table_send(bool whole);

#endif
