/* Logs in to a node with libssh. */
#include "transport/ssh/login.h"

#include <errno.h>
#include <fcntl.h>
#include <libssh/callbacks.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/text.h"

/* libssh 0.9 parses known_hosts with strtok(), so there one handshake runs at a time. */
static pthread_mutex_t handshake_lock = PTHREAD_MUTEX_INITIALIZER;

void login_prepare(void)
{
    ssh_key key = NULL;
    unsigned char *hash = NULL;
    size_t length;
    ssh_free(ssh_new());
#if LIBSSH_VERSION_INT >= SSH_VERSION_INT(0, 12, 0)
    ssh_pki_generate_key(SSH_KEYTYPE_ED25519, NULL, &key);
#else
    ssh_pki_generate(SSH_KEYTYPE_ED25519, 0, &key);
#endif
    if (key)
        ssh_get_publickey_hash(key, SSH_PUBLICKEY_HASH_SHA256, &hash, &length);
    ssh_clean_pubkey_hash(&hash);
    ssh_key_free(key);
}

void login_abandon(struct login *login)
{
    pthread_mutex_lock(&login->lock);
    login->abandoned = true;
    if (login->fd >= 0)
        shutdown(login->fd, SHUT_RDWR);
    pthread_mutex_unlock(&login->lock);
}

static bool replace_socket(struct login *login, int fd)
{
    pthread_mutex_lock(&login->lock);
    if (login->fd >= 0)
        close(login->fd);
    login->fd = fd;
    const bool wanted = !login->abandoned;
    pthread_mutex_unlock(&login->lock);
    return wanted;
}

/* libssh tries only a name's first address, and its sockets leak into children. */
static int connect_socket(struct login *login, struct error *err)
{
    char *name = NULL;
    unsigned port = 22;
    ssh_options_get(login->session, SSH_OPTIONS_HOST, &name);
    ssh_options_get_port(login->session, &port);
    const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
    struct addrinfo *addresses;
    const int code = getaddrinfo(name, text_label("%u", port).text, &hints, &addresses);
    ssh_string_free_char(name);
    if (code)
        return error_set(err, "cannot resolve the name: %s", gai_strerror(code));
    int result = -1;
    for (const struct addrinfo *at = addresses; at && result < 0; at = at->ai_next) {
        const int fd = socket(at->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0), on = 1;
        if (fd < 0 || !replace_socket(login, fd) || connect(fd, at->ai_addr, at->ai_addrlen) < 0)
            error_set(err, "cannot connect to port %u: %s", port, strerror(errno));
        else
            result = setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    }
    freeaddrinfo(addresses);
    return result;
}

static void name_in_known_hosts(ssh_session session, struct error *into)
{
    char *name = NULL;
    unsigned port = 22;
    ssh_options_get(session, SSH_OPTIONS_HOST, &name);
    ssh_options_get_port(session, &port);
    error_set(into, port == 22 ? "%s" : "[%s]:%u", name, port);
    ssh_string_free_char(name);
}

static enum cause check_host(const struct login *login, struct error *err)
{
    ssh_session session = login->session;
    if (ssh_connect(session) != SSH_OK) {
        if (!ssh_get_serverbanner(session))
            return CAUSE_DROPPED;
        error_set(err, "SSH handshake failed: %s", ssh_get_error(session));
        return CAUSE_UNSUPPORTED;
    }
    switch (ssh_session_is_known_server(session)) {
    case SSH_KNOWN_HOSTS_OK:
        return CAUSE_NONE;
    case SSH_KNOWN_HOSTS_CHANGED:
        name_in_known_hosts(session, err);
        return login->lenient ? CAUSE_KEY_UNKNOWN : CAUSE_KEY_CHANGED;
    default:
        return CAUSE_KEY_UNKNOWN;
    }
}

static enum cause shake_hands(struct login *login, struct error *err)
{
    if (ssh_version(SSH_VERSION_INT(0, 10, 0)))
        return check_host(login, err);
    struct pollfd banner = { login->fd, POLLIN, 0 }; /* a silent node must not hold the lock */
    poll(&banner, 1, login->timeout_ms);
    pthread_mutex_lock(&handshake_lock);
    const enum cause cause = check_host(login, err);
    pthread_mutex_unlock(&handshake_lock);
    return cause;
}

/* Encrypted keys are the agent's business: a thread must never prompt. */
static int refuse_prompt(const char *prompt, char *answer, size_t size, int echo, int verify,
                         void *context)
{
    (void)prompt, (void)echo, (void)verify, (void)context;
    memset(answer, 0, size);
    return -1;
}

/* libssh is told all that it needs, and reads no configuration: see sshconfig.c. */
static bool configure(const struct login *login, const struct ssh_target *target, const char *user)
{
    static struct ssh_callbacks_struct callbacks = { .size = sizeof callbacks,
                                                     .auth_function = refuse_prompt };
    ssh_session session = login->session;
    const long seconds = login->timeout_ms / 1000 + 2; /* the pool's deadline comes first */
    const bool no = false;
    ssh_set_callbacks(session, &callbacks);
    for (size_t i = target->identity_count; i-- > 0;) /* each goes to the front */
        ssh_options_set(session, SSH_OPTIONS_ADD_IDENTITY, target->identities[i]);
    return ssh_options_set(session, SSH_OPTIONS_PROCESS_CONFIG, &no) == 0 &&
           ssh_options_set(session, SSH_OPTIONS_HOST, target->address) == 0 &&
           ssh_options_set(session, SSH_OPTIONS_PORT, &target->port) == 0 &&
           (!user || ssh_options_set(session, SSH_OPTIONS_USER, user) == 0) &&
           ssh_options_set(session, SSH_OPTIONS_KNOWNHOSTS, target->user_known_hosts) == 0 &&
           ssh_options_set(session, SSH_OPTIONS_GLOBAL_KNOWNHOSTS, target->global_known_hosts) ==
               0 &&
           ssh_options_set(session, SSH_OPTIONS_TIMEOUT, &seconds) == 0;
}

enum cause login_init(struct login *login, const struct ssh_target *target, const char *user,
                      int timeout_ms, struct error *err)
{
    *login = (struct login){ .timeout_ms = timeout_ms,
                             .lenient = target->lenient,
                             .session = alloc_check(ssh_new()),
                             .fd = -1,
                             .copy = -1 };
    pthread_mutex_init(&login->lock, NULL);
    if (configure(login, target, user ? user : target->user))
        return algorithms_apply(&target->algorithms, login->session, err) < 0 ? CAUSE_UNSUPPORTED
                                                                              : CAUSE_NONE;
    error_set(err, "libssh cannot follow the ssh configuration: %s", ssh_get_error(login->session));
    return CAUSE_UNSUPPORTED;
}

/* libssh would stay connected to the agent, which has only about a thousand descriptors. So it is
 * given a socket that we can shut down, and closes that with the session. */
static int lend_agent(ssh_session session)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    const char *path = getenv("SSH_AUTH_SOCK");
    if (!path)
        return -1;
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || (connect(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
                   ssh_set_agent_socket(session, fd) == SSH_OK))
        return fd;
    close(fd);
    return -1;
}

static enum cause authenticate(ssh_session session, struct error *err)
{
    const int agent = lend_agent(session);
    const int answer = ssh_userauth_publickey_auto(session, NULL, NULL);
    if (agent >= 0)
        shutdown(agent, SHUT_RDWR);
    if (answer == SSH_AUTH_SUCCESS)
        return CAUSE_NONE;
    char *banner = ssh_get_issue_banner(session);
    error_set(err, "%.*s", banner ? (int)strcspn(banner, "\r\n") : 0, banner ? banner : "");
    ssh_string_free_char(banner);
    return CAUSE_DENIED;
}

enum cause login_run(struct login *login, struct error *err)
{
    ssh_session session = login->session;
    if (connect_socket(login, err) < 0)
        return CAUSE_UNREACHABLE;
    /* Whether libssh closes a socket that it was given depends on its version, and on how the
     * session ends. It gets a copy, which login_clear() can tell from a reused number. */
    login->copy = fcntl(login->fd, F_DUPFD_CLOEXEC, 0);
    if (login->copy < 0) {
        error_set(err, "cannot connect: %s", strerror(errno));
        return CAUSE_UNREACHABLE;
    }
    ssh_options_set(session, SSH_OPTIONS_FD, &login->copy);
    const enum cause cause = shake_hands(login, err);
    if (cause != CAUSE_NONE)
        return cause;
    return authenticate(session, err);
}

static bool same_file(int a, int b)
{
    struct stat first, second;
    return fstat(a, &first) == 0 && fstat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

void login_clear(struct login *login)
{
    ssh_free(login->session);
    if (same_file(login->fd, login->copy))
        close(login->copy);
    replace_socket(login, -1);
    pthread_mutex_destroy(&login->lock);
}
