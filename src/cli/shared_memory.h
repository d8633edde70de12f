/* The front end's shared memory, in bytes, before the command of `run` starts. */
#ifndef RANKTOP_CLI_SHARED_MEMORY_H
#define RANKTOP_CLI_SHARED_MEMORY_H

#include <stdint.h>

int64_t shared_memory_total(void);
int64_t shared_memory_own(void); /* in the user's files in /dev/shm */

#endif
