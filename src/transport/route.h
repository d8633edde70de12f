/* Learns from the user's ssh set-up how to reach a host, and whether libssh would treat it as
 * OpenSSH does. It judges no host key: that is left to those two. */
#ifndef RANKTOP_TRANSPORT_ROUTE_H
#define RANKTOP_TRANSPORT_ROUTE_H

#include <stdbool.h>
#include <stddef.h>

#include "transport/algorithms.h"

enum { ROUTE_MOST_IDENTITIES = 16 };

enum route_need {
    ROUTE_LIBSSH,
    ROUTE_OPENSSH_BETTER, /* libssh would fail or be slow, but do no harm */
    ROUTE_OPENSSH_ONLY,   /* libssh could accept a refused key or go round a policy */
};

/* Its strings last as long as the routes. */
struct route {
    enum route_need need;
    struct error why; /* unless ROUTE_LIBSSH */
    bool lenient;     /* the configuration may let a changed key pass */
    char address[256];
    unsigned port;
    const char *user; /* or NULL */
    const char *user_known_hosts, *global_known_hosts;
    const char *identities[ROUTE_MOST_IDENTITIES]; /* besides the usual ones */
    size_t identity_count;
    struct algorithms algorithms;
};

struct routes;

/* `config` is an ssh configuration file, or NULL for the user's and the system's. */
struct routes *routes_read(const char *config);
void routes_destroy(struct routes *routes); /* NULL is fine */
struct route routes_find(struct routes *routes, const char *host);
/* The private key files that ssh may try for some host, each once. They need not exist. */
char *const *routes_identities(const struct routes *routes, size_t *count);

#endif
