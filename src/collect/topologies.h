/* Gets each distinct topology once: asks one node for its files, and has a child build the tree. */
#ifndef RANKTOP_COLLECT_TOPOLOGIES_H
#define RANKTOP_COLLECT_TOPOLOGIES_H

#include "model/cluster.h"
#include "transport/pool.h"

#define TOPOLOGIES_ARGUMENT "--build-topology"

struct topologies;

struct topology_handlers {
    /* The cluster lacks this tree, which is of the files in a node's line. */
    void (*built)(void *context, size_t node, char *line, const char *fingerprint,
                  const struct topo *topo);
    /* A node's files are of no use, or did not come within the time-out. */
    void (*failed)(void *context, size_t node, const char *reason);
    void *context;
};

struct topologies *topologies_create(struct loop *loop, const struct cluster *cluster,
                                     int timeout_ms, struct topology_handlers handlers);
void topologies_stop(struct topologies *topologies);    /* release the children */
void topologies_destroy(struct topologies *topologies); /* and with it the trees */
/* Ask for what is missing, and take in what the children have built. `pool` is NULL in a replay. */
void topologies_step(struct topologies *topologies, struct pool *pool);
/* Start on a node's files, given as a line and parsed, if they are wanted. */
void topologies_offer(struct topologies *topologies, size_t node, const struct message_files *files,
                      char *line);
bool topologies_busy(const struct topologies *topologies);

/* What the child does: a line on standard input, XML on standard output. Returns its status. */
int topologies_main(void);

#endif
