/* The ssh program: how to call it, and what its complaints mean. */
#ifndef RANKTOP_TRANSPORT_OPENSSH_H
#define RANKTOP_TRANSPORT_OPENSSH_H

#include "hosts/hostlist.h"
#include "transport/wire.h"

struct openssh_call {
    const char *argv[20];
};

/* A call that never prompts. It borrows the arguments; `config` may be NULL. */
struct openssh_call openssh_call(const struct host *host, const char *config, bool accept_new_keys,
                                 const char *command);
/* Why ssh gave up, going by what it printed. */
enum wire_fault openssh_fault(const char *errors);
/* For WIRE_UNREACHABLE: the reason, in the words that are used for libssh. */
struct error openssh_complaint(const char *errors);

#endif
