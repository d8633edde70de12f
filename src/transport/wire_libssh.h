/* A wire to a command on a node, through libssh. A thread connects; the loop does the rest. */
#ifndef RANKTOP_TRANSPORT_WIRE_LIBSSH_H
#define RANKTOP_TRANSPORT_WIRE_LIBSSH_H

#include "hosts/hostlist.h"
#include "transport/algorithms.h"
#include "transport/wire.h"

struct dialer;

/* `config` is an ssh configuration file, or NULL for the usual ones. It is borrowed. */
struct dialer *dialer_create(struct loop *loop, const char *config, int timeout_ms);
/* Close the wires first. False if threads are stuck in libssh or the resolver: the process must
 * then end without running exit handlers. */
bool dialer_destroy(struct dialer *dialer);

/* NULL, with the reason in err, if no thread can be started. */
struct wire *wire_libssh_open(struct dialer *dialer, const struct host *host,
                              const struct algorithms *algorithms, const char *command,
                              struct error *err);

#endif
