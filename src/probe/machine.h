/* Tells what does not change from sample to sample: identity, topology files and facts. */
#ifndef RANKTOP_PROBE_MACHINE_H
#define RANKTOP_PROBE_MACHINE_H

#include "wanted.h"

/* Boot id and PID namespace: equal for two probes that see the same processes. */
const char *machine_identity(void);
void machine_send_hello(const struct wanted *wanted, bool again);
void machine_send_files(const struct wanted *wanted);
/* Answer "NAME PATH": whether that file exists, what it is really called, and its size. */
void machine_send_located(char *request);

#endif
