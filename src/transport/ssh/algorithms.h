/* Keeps libssh to the algorithms that OpenSSH would use under the same configuration. */
#ifndef RANKTOP_TRANSPORT_SSH_ALGORITHMS_H
#define RANKTOP_TRANSPORT_SSH_ALGORITHMS_H

#include <libssh/libssh.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/error.h"

enum { ALGORITHM_KINDS = 5 };

/* What a configuration takes away from OpenSSH's defaults. Zeroed is nothing. */
struct algorithms {
    uint32_t barred[ALGORITHM_KINDS];
    int min_rsa_bits;
};

/* Take in one setting, whose keyword is in lower case. False if it is about something else.
 * Settings add up, which never allows more than ssh does, whichever of them it obeys. */
bool algorithms_read(struct algorithms *algorithms, const char *keyword, const char *value);
/* Fails if libssh has nothing left of some kind. */
int algorithms_apply(const struct algorithms *algorithms, ssh_session session, struct error *err);

#endif
