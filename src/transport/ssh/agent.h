/* Unlocks an encrypted key once, into an agent of our own that libssh and ssh both use. */
#ifndef RANKTOP_TRANSPORT_SSH_AGENT_H
#define RANKTOP_TRANSPORT_SSH_AGENT_H

#include "hosts/hostlist.h"

struct agent;

/* If a host refuses us and there is a locked key, have ssh-add ask for its passphrase on the
 * terminal. Sets SSH_AUTH_SOCK, so call it before there are threads. NULL if nothing was done. */
struct agent *agent_start_if_needed(const struct hostlist *hosts, const char *config,
                                    bool accept_new_keys);
void agent_stop(struct agent *agent); /* NULL is fine */

#endif
