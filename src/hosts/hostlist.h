/* Hosts in first-seen order, each with its slots. */
#ifndef RANKTOP_HOSTS_HOSTLIST_H
#define RANKTOP_HOSTS_HOSTLIST_H

#include <stdbool.h>
#include <stddef.h>

#include "util/error.h"
#include "util/map.h"

enum { MAX_HOSTS = 65536 };
enum { MAX_HOST_NAME = 253, MAX_SLOTS = 1000000000 };

struct host {
    char *name; /* checked: safe as an argument of ssh or srun, and on a terminal */
    char *user; /* to log in as, checked likewise; NULL for the default */
    long slots;
    /* Cores as the scheduler counts them, or 0 if it does not say. It may take threads for cores.
     */
    long cpus;      /* how many the batch job holds there */
    long node_cpus; /* how many the node has */
    int part;       /* of a heterogeneous batch job */
};

/* Zeroed is empty. */
struct hostlist {
    struct host *hosts;
    size_t count;
    struct map positions; /* by name in lower case */
};

/* Add a host, or add slots to one that is there. `user` may be NULL. Refuses what is no host or
 * user name, and hosts past the limit. */
int hostlist_add(struct hostlist *list, const char *name, const char *user, long slots,
                 struct error *err);
struct host *hostlist_find(const struct hostlist *list, const char *name); /* or NULL */
void hostlist_clear(struct hostlist *list);

bool hostlist_is_ipv6(const char *name);

#endif
