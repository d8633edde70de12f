/* The ssh program: how to call it, and what its complaints mean. */
#ifndef RANKTOP_TRANSPORT_SSH_OPENSSH_H
#define RANKTOP_TRANSPORT_SSH_OPENSSH_H

#include "hosts/hostlist.h"
#include "transport/stream.h"

struct openssh_settings {
    const char *config; /* or NULL */
    int timeout_ms;
    bool accept_new_keys;
    bool verbose;
};

/* A call points into itself, so it must not be copied. */
struct openssh_call {
    const char *argv[24];
    char timeout[32];
};

/* Make a call that never prompts. It borrows the strings. */
void openssh_prepare(struct openssh_call *call, const struct host *host,
                     const struct openssh_settings *settings, const char *command);
/* Why ssh gave up, going by what it printed. The reason is worded as for libssh, or is empty. */
enum cause openssh_cause(const char *errors, struct error *reason);

#endif
