/* Runs nvidia-smi, the only source of NVIDIA's load and memory, without ever waiting for it. */
#ifndef RANKTOP_PROBE_NVIDIA_SMI_H
#define RANKTOP_PROBE_NVIDIA_SMI_H

#include <stdbool.h>
#include <stdint.h>

/* Add what it has said since the last call to a sample message, and start or end it as wanted. */
void nvidia_smi_step(bool is_wanted, bool asks_for_processes, int64_t interval_ms);

#endif
