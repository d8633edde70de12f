/* A wire to a command on a node, through libssh. A thread connects; the loop does the rest. */
#ifndef RANKTOP_TRANSPORT_WIRE_LIBSSH_H
#define RANKTOP_TRANSPORT_WIRE_LIBSSH_H

#include "transport/route.h"
#include "transport/wire.h"

struct dialer;

struct dialer *dialer_create(struct loop *loop, int timeout_ms);
/* Close the wires first. False if threads are stuck in libssh or the resolver: the process must
 * then end without running exit handlers. */
bool dialer_destroy(struct dialer *dialer);

/* NULL, with the reason in err, if no thread can be started. `user` may be NULL. */
struct wire *wire_libssh_open(struct dialer *dialer, const struct route *route, const char *user,
                              const char *command, struct error *err);

#endif
