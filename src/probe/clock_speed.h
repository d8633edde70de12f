/* Reads how fast a few of the busy PUs run. */
#ifndef RANKTOP_PROBE_CLOCK_SPEED_H
#define RANKTOP_PROBE_CLOCK_SPEED_H

/* In `pattern`, % stands for a PU's number. */
void clock_speed_set(const char *pattern);
/* Add the speeds to a sample message, after load_read(). */
void clock_speed_send(void);

#endif
