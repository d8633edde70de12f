/* Unlocks an encrypted key once. */
#include "transport/agent.h"

#include <fcntl.h>
#include <libssh/libssh.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "transport/openssh.h"
#include "transport/route.h"
#include "util/alloc.h"
#include "util/child.h"
#include "util/text.h"

enum { HOSTS_TRIED = 3, TRIAL_MS = 3000 };

struct agent {
    struct child child;
    pid_t pid;
};

static int note_prompt(const char *prompt, char *answer, size_t size, int echo, int verify,
                       void *prompted)
{
    (void)prompt, (void)echo, (void)verify;
    memset(answer, 0, size);
    *(bool *)prompted = true;
    return -1;
}

static bool is_locked(const char *path)
{
    bool prompted = false;
    ssh_key key = NULL;
    ssh_pki_import_privkey_file(path, NULL, note_prompt, &prompted, &key);
    ssh_key_free(key);
    return prompted;
}

/* Hostbased login, Kerberos or the user's own agent may make the key needless: ask ssh. */
static bool is_refused(const struct hostlist *hosts, const char *config, bool accept_new_keys)
{
    bool refused = false, admitted = false;
    for (size_t i = 0; i < hosts->count && i < HOSTS_TRIED && !refused && !admitted; i++) {
        struct buffer printed = { 0 };
        struct error err;
        const struct openssh_call call =
            openssh_call(&hosts->hosts[i], config, accept_new_keys, "true");
        admitted = child_run(call.argv, TRIAL_MS, &printed, &printed, &err) == 0;
        refused = !admitted && openssh_fault(buffer_text(&printed)) == WIRE_DENIED;
        buffer_clear(&printed);
    }
    return refused;
}

/* The agent ends with its command, and that with our end of its input, however we end. */
static struct agent *start(void)
{
    static const char *const argv[] = { "ssh-agent", "/bin/sh", "-c",
                                        "echo \"$SSH_AGENT_PID $SSH_AUTH_SOCK\"; read -r x", NULL };
    struct child child;
    struct error err;
    if (child_start(&child, argv, NULL, &err) < 0)
        return NULL;
    struct buffer line = { 0 };
    struct pollfd output = { child.io, POLLIN, 0 };
    while (!strchr(buffer_text(&line), '\n') && poll(&output, 1, TRIAL_MS) > 0 &&
           child_read(child.io, &line))
        continue;
    char *rest = line.data;
    const char *number = strsep(&rest, " ");
    long pid;
    struct agent *agent = NULL;
    if (rest && text_to_long(number, 2, INT32_MAX, &pid)) {
        setenv("SSH_AUTH_SOCK", strsep(&rest, "\n"), 1);
        agent = alloc_zeroed(1, sizeof *agent);
        *agent = (struct agent){ child, (pid_t)pid };
    } else {
        child_release(&child, SIGTERM);
    }
    buffer_clear(&line);
    return agent;
}

static bool has_terminal(void)
{
    const int fd = open("/dev/tty", O_RDWR | O_CLOEXEC);
    const bool ours = fd >= 0 && tcgetpgrp(fd) == getpgrp();
    if (fd >= 0)
        close(fd);
    return ours;
}

/* ssh-add tries a passphrase on the further keys before it asks again. It reads it from the
 * terminal only if that is its standard input. */
static void add_keys(char **argv)
{
    posix_spawn_file_actions_t actions;
    pid_t pid;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/tty", O_RDWR, 0);
    if (posix_spawnp(&pid, argv[0], &actions, NULL, argv, environ) == 0)
        waitpid(pid, NULL, 0);
    posix_spawn_file_actions_destroy(&actions);
}

struct agent *agent_start_if_needed(const struct hostlist *hosts, const char *config,
                                    bool accept_new_keys)
{
    if (!has_terminal())
        return NULL;
    struct routes *routes = routes_read(config);
    size_t count, words = 3;
    char *const *keys = routes_identities(routes, &count);
    char **argv = alloc_zeroed(count + 4, sizeof *argv);
    memcpy(argv, (char *[]){ "ssh-add", "-q", "--" }, words * sizeof *argv);
    for (size_t i = 0; i < count; i++)
        if (is_locked(keys[i]))
            argv[words++] = keys[i];
    struct agent *agent = words > 3 && is_refused(hosts, config, accept_new_keys) ? start() : NULL;
    if (agent)
        add_keys(argv);
    free(argv);
    routes_destroy(routes);
    return agent;
}

void agent_stop(struct agent *agent)
{
    if (!agent)
        return;
    kill(agent->pid, SIGTERM);
    child_release(&agent->child, 0);

    free(agent);
}
