/* Takes a sample's rows into a node's processes and their threads. */
#ifndef RANKTOP_MODEL_PROCESS_SAMPLE_H
#define RANKTOP_MODEL_PROCESS_SAMPLE_H

#include "model/process_list.h"

/* No process may be gone. The node has `pus` PUs. Returns whether a process has worked for the
 * first time. */
bool process_list_take_sample(struct process_list *list, const struct message_sample *sample,
                              int pus);

#endif
