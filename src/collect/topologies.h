/* Gets each distinct topology once: asks one node for its files, and has a child build the tree. */
#ifndef RANKTOP_COLLECT_TOPOLOGIES_H
#define RANKTOP_COLLECT_TOPOLOGIES_H

#include "model/cluster.h"
#include "transport/pool.h"

#define TOPOLOGIES_ARGUMENT "--build-topology"

struct topologies;

/* `failed` is called for a node whose files are of no use, or do not come within the time-out. */
struct topologies *topologies_create(struct loop *loop, struct cluster *cluster, int timeout_ms,
                                     void (*failed)(void *context, size_t node, const char *reason),
                                     void *context);
void topologies_destroy(struct topologies *topologies);
/* Ask for what is missing, and take in what the children have built. `pool` is NULL in a replay. */
void topologies_step(struct topologies *topologies, struct pool *pool);
/* Start on a node's files, given as a line and parsed. False if they are not wanted. */
bool topologies_offer(struct topologies *topologies, size_t node, const struct message_files *files,
                      const char *line);
bool topologies_busy(const struct topologies *topologies);

/* What the child does: a line on standard input, XML on standard output. Returns its status. */
int topologies_main(void);

#endif
