/* Logs in to a node with libssh. It blocks, so it runs in a thread of its own. */
#ifndef RANKTOP_TRANSPORT_LOGIN_H
#define RANKTOP_TRANSPORT_LOGIN_H

#include <libssh/libssh.h>
#include <pthread.h>

#include "transport/algorithms.h"
#include "transport/wire.h"

struct login {
    char *host, *user, *config; /* user and config may be NULL */
    int timeout_ms;
    struct algorithms algorithms; /* for the caller to set */
    ssh_session session;
    int copy;             /* of fd, for libssh */
    pthread_mutex_t lock; /* for the two below */
    int fd;
    bool abandoned;
};

void login_init(struct login *login, const char *host, const char *user, const char *config,
                int timeout_ms);
/* Connect, check the host key and authenticate. Returns WIRE_OPEN, or a fault and its reason. */
enum wire_fault login_run(struct login *login, struct error *err);
/* From another thread: make login_run() give up soon. */
void login_abandon(struct login *login);
void login_clear(struct login *login);

#endif
