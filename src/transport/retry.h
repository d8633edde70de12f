/* The rules for what follows a failure: another transport, another attempt, or nothing. */
#ifndef RANKTOP_TRANSPORT_RETRY_H
#define RANKTOP_TRANSPORT_RETRY_H

#include <stdint.h>

#include "transport/failure_text.h"

enum { RETRY_NEVER = -1 };

/* A host's failures in a row. Zeroed is none. */
struct retry_count {
    int failures;
    int refusals; /* the failures that are worth only a few more attempts */
};

/* The transport with which an attempt starts. */
enum method retry_first_method(const struct transport_settings *settings, struct retry_count count);
/* The transport with which the same attempt goes on, or METHOD_AUTO if it is over. */
enum method retry_next_method(const struct failed_attempt *attempt, enum method method);
/* Count an attempt that is over. Returns the pause before the next in ms, or RETRY_NEVER. */
int64_t retry_pause(struct retry_count *count, const struct failed_attempt *attempt,
                    enum method method);
bool retry_is_exhausted(struct retry_count count);
/* The pause in ms before connecting again within an attempt, after so many such tries. */
int64_t retry_reconnect_pause(int reconnects);

#endif
