/* Samples the busy threads of one process, and sorts the samples by whose code they are in. */
#ifndef RANKTOP_PROBE_SAMPLER_H
#define RANKTOP_PROBE_SAMPLER_H

#include "process_info.h"
#include "threads.h"

struct sampler;

/* Try whether the kernel allows it at all. */
void sampler_try_kernel(void);
/* Take the last interval's samples. *slot starts as NULL, and stays so for an idle process that has
 * neither MPI nor OpenMP, unless stacks are wanted. */
void sampler_update(struct sampler **slot, const struct wanted *wanted,
                    const struct process_info *info, struct threads *threads, uint64_t stack_start,
                    int64_t elapsed_ms);
void sampler_send_row(const struct sampler *sampler, int pid);  /* NULL is fine */
void sampler_send_sign(const struct sampler *sampler, int pid); /* likewise */
void sampler_destroy(struct sampler *sampler);                  /* likewise */

#endif
