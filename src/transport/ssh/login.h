/* Logs in to a node with libssh. It blocks, so it runs in a thread of its own. */
#ifndef RANKTOP_TRANSPORT_SSH_LOGIN_H
#define RANKTOP_TRANSPORT_SSH_LOGIN_H

#include <libssh/libssh.h>
#include <pthread.h>

#include "transport/ssh/ssh_target.h"
#include "transport/stream.h"

struct login {
    int timeout_ms;
    bool lenient; /* whether a changed host key passes is for the ssh program to say */
    ssh_session session;
    int copy;             /* of fd, for libssh */
    pthread_mutex_t lock; /* for the two below */
    int fd;
    bool abandoned;
};

/* Have the library for ciphers set itself up, which costs as much as a login, so that the processes
 * that are forked later need not. */
void login_prepare(void);
/* `user` overrides the target's unless it is NULL. Returns CAUSE_NONE, or CAUSE_UNSUPPORTED and the
 * reason. login_clear() must follow either way. */
enum cause login_init(struct login *login, const struct ssh_target *target, const char *user,
                      int timeout_ms, struct error *err);
/* Connect, check the host key and authenticate. Returns CAUSE_NONE, or the cause and its reason. */
enum cause login_run(struct login *login, struct error *err);
/* From another thread: make login_run() give up soon. */
void login_abandon(struct login *login);
void login_clear(struct login *login);

#endif
