/* The time, in milliseconds. */
#ifndef RANKTOP_UTIL_CLOCK_H
#define RANKTOP_UTIL_CLOCK_H

#include <stdint.h>

int64_t clock_steady_ms(void); /* for deadlines and ages */
int64_t clock_wall_ms(void);   /* since 1970, for display */

int64_t clock_cpu_ms(void); /* the time that this process has used */

#endif
