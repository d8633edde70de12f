/* A stream to a command on a node, through libssh. A thread connects; the loop does the rest. */
#ifndef RANKTOP_TRANSPORT_SSH_STREAM_LIBSSH_H
#define RANKTOP_TRANSPORT_SSH_STREAM_LIBSSH_H

#include "transport/ssh/ssh_target.h"
#include "transport/stream.h"

struct connector;

struct connector *connector_create(struct loop *loop, int timeout_ms);
/* Close the streams first. False if threads are stuck in libssh or the resolver: the process must
 * then end without running exit handlers. */
bool connector_destroy(struct connector *connector);

/* NULL, with the reason in err, if no thread can be started. `user` may be NULL. */
struct stream *stream_libssh_open(struct connector *connector, const struct ssh_target *target,
                                  const char *user, const char *command, struct error *err);

#endif
