/* Logs in to a node with libssh. It blocks, so it runs in a thread of its own. */
#ifndef RANKTOP_TRANSPORT_LOGIN_H
#define RANKTOP_TRANSPORT_LOGIN_H

#include <libssh/libssh.h>
#include <pthread.h>

#include "transport/route.h"
#include "transport/wire.h"

struct login {
    int timeout_ms;
    ssh_session session;
    int copy;             /* of fd, for libssh */
    pthread_mutex_t lock; /* for the two below */
    int fd;
    bool abandoned;
};

/* `user` overrides the route's unless it is NULL. Returns WIRE_OPEN, or WIRE_UNSUPPORTED and the
 * reason. login_clear() must follow either way. */
enum wire_fault login_init(struct login *login, const struct route *route, const char *user,
                           int timeout_ms, struct error *err);
/* Connect, check the host key and authenticate. Returns WIRE_OPEN, or a fault and its reason. */
enum wire_fault login_run(struct login *login, struct error *err);
/* From another thread: make login_run() give up soon. */
void login_abandon(struct login *login);
void login_clear(struct login *login);

#endif
