/* From where on a thread or a core counts as idle, held up or busy. */
#ifndef RANKTOP_MODEL_THRESHOLDS_H
#define RANKTOP_MODEL_THRESHOLDS_H

/* In percent of the time. */
enum {
    IDLE_BELOW = 3,
    MIN_WAIT = 10, /* a rank that waits less for a CPU is not held up */
    BUSY_FROM = 50,
};

#endif
