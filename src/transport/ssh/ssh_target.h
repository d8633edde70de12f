/* Learns from the user's ssh set-up how to reach a host, and whether libssh would treat it as
 * OpenSSH does. It judges no host key: that is left to those two. */
#ifndef RANKTOP_TRANSPORT_SSH_SSH_TARGET_H
#define RANKTOP_TRANSPORT_SSH_SSH_TARGET_H

#include <stdbool.h>
#include <stddef.h>

#include "transport/ssh/algorithms.h"

enum { SSH_MAX_IDENTITIES = 16 };

enum ssh_client {
    SSH_CLIENT_LIBSSH,
    SSH_CLIENT_OPENSSH_BETTER, /* libssh would fail or be slow, but do no harm */
    SSH_CLIENT_OPENSSH_ONLY,   /* libssh could accept a refused key or go round a policy */
};

/* A target's strings last as long as the targets. */
struct ssh_target {
    enum ssh_client need;
    struct error why; /* unless SSH_CLIENT_LIBSSH */
    bool lenient;     /* the configuration may let a changed key pass */
    char address[256];
    unsigned port;
    const char *user; /* or NULL */
    const char *user_known_hosts, *global_known_hosts;
    const char *identities[SSH_MAX_IDENTITIES]; /* besides the usual ones */
    size_t identity_count;
    struct algorithms algorithms;
};

struct ssh_targets;

/* `config` is an ssh configuration file, or NULL for the user's and the system's. */
struct ssh_targets *ssh_targets_read(const char *config);
void ssh_targets_destroy(struct ssh_targets *targets); /* NULL is fine */
struct ssh_target ssh_targets_find(struct ssh_targets *targets, const char *host);
/* The private key files that ssh may try for some host, each once. They need not exist. */
char *const *ssh_targets_identities(const struct ssh_targets *targets, size_t *count);

#endif
