/* What the front end and the native probe must agree on. The probe includes nothing else
 * of ours. */
#ifndef RANKTOP_PROTOCOL_CONSTANTS_H
#define RANKTOP_PROTOCOL_CONSTANTS_H

enum {
    PROTOCOL_VERSION = 1,
    MAX_PUS = 8192,
    TICKS_PER_SECOND = 100,
    MIN_BUSY_PERCENT = 10, /* of a PU: a process that is no rank is reported from here on */
};

#endif
