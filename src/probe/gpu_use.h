/* Tells which GPUs the watched processes use. It does nothing while none has a GPU's driver mapped.
 */
#ifndef RANKTOP_PROBE_GPU_USE_H
#define RANKTOP_PROBE_GPU_USE_H

#include "wanted.h"

/* Call for each watched process, with its mapped files, before each gpu_use_send(). */
void gpu_use_note(int pid, const struct string_list *mapped);
void gpu_use_send(const struct wanted *wanted, int64_t elapsed_ms); /* adds to a sample message */

#endif
