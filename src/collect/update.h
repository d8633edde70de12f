/* Brings the model up to date with an event. */
#ifndef RANKTOP_COLLECT_UPDATE_H
#define RANKTOP_COLLECT_UPDATE_H

#include "model/cluster.h"
#include "protocol/event.h"

/* Any event but EVENT_LINE. */
void update_with_event(struct cluster *cluster, struct event *event);
/* Any message but MESSAGE_FILES, whose tree comes through update_with_topo(). */
int update_with_message(struct cluster *cluster, struct node *node, const struct message *message,
                        struct error *err);
/* The cluster borrows the tree. */
void update_with_topo(struct cluster *cluster, const char *fingerprint, const struct topo *topo);

#endif
