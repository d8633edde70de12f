/* Unlocks an encrypted key once. */
#include "transport/ssh/agent.h"

#include <fcntl.h>
#include <libssh/libssh.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "transport/ssh/openssh.h"
#include "transport/ssh/ssh_target.h"
#include "util/alloc.h"
#include "util/child.h"

enum { HOSTS_TRIED = 3, TRIAL_MS = 3000 };

struct agent {
    struct child child;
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

/* Hostbased login, Kerberos or the user's own agent may make the key needless: ask ssh. If a host
 * refuses, returns ssh's account of that, for the caller to free. */
static char *find_refusal(const struct hostlist *hosts, const char *config, bool accept_new_keys)
{
    const struct openssh_settings settings = { config, TRIAL_MS, accept_new_keys, true };
    bool admitted = false;
    for (size_t i = 0; i < hosts->count && i < HOSTS_TRIED && !admitted; i++) {
        struct buffer printed = { 0 };
        struct error err;
        struct openssh_call call;
        openssh_prepare(&call, &hosts->hosts[i], &settings, "true");
        admitted = child_run(call.argv, TRIAL_MS, &printed, &printed, &err) == 0;
        if (!admitted && openssh_cause(buffer_text(&printed), &err) == CAUSE_DENIED)
            return buffer_take(&printed);
        buffer_clear(&printed);
    }
    return NULL;
}

/* Whether ssh would have asked for this key's passphrase. A key whose public half it cannot read
 * is tried without being offered first. */
static bool is_wanted(const char *refusal, const char *key)
{
    AUTO_FREE char *accepted = alloc_printf("Server accepts key: %s ", key),
                   *tried = alloc_printf("Trying private key: %s", key);
    return strstr(refusal, accepted) || strstr(refusal, tried);
}

/* The agent's command ends it when our end of its input closes, however we end. */
static struct agent *start(void)
{
    static const char *const argv[] = { "ssh-agent", "/bin/sh", "-c",
                                        "echo \"$SSH_AUTH_SOCK\"; read -r x; kill $SSH_AGENT_PID",
                                        NULL };
    struct child child;
    struct error err;
    if (child_start(&child, argv, NULL, &err) < 0)
        return NULL;
    AUTO_CLEAR(buffer_clear) struct buffer line = { 0 };
    struct pollfd output = { child.io, POLLIN, 0 };
    while (!strchr(buffer_text(&line), '\n') && poll(&output, 1, TRIAL_MS) > 0 &&
           child_read(child.io, &line))
        continue;
    char *end = line.data ? strchr(line.data, '\n') : NULL;
    struct agent *agent = NULL;
    if (end) {
        *end = '\0';
        setenv("SSH_AUTH_SOCK", line.data, 1);
        agent = alloc_zeroed(1, sizeof *agent);
        agent->child = child;
    } else {
        child_release(&child, SIGTERM);
    }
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
    struct ssh_targets *targets = ssh_targets_read(config);
    size_t count, words = 3;
    char *const *keys = ssh_targets_identities(targets, &count);
    AUTO_FREE char **argv = alloc_zeroed(count + 4, sizeof *argv);
    memcpy(argv, (char *[]){ "ssh-add", "-q", "--" }, words * sizeof *argv);
    bool locked = false;
    for (size_t i = 0; i < count && !locked; i++)
        locked = is_locked(keys[i]);
    AUTO_FREE char *refusal = locked ? find_refusal(hosts, config, accept_new_keys) : NULL;
    for (size_t i = 0; refusal && i < count; i++)
        if (is_wanted(refusal, keys[i]) && is_locked(keys[i]))
            argv[words++] = keys[i];
    struct agent *agent = words > 3 ? start() : NULL;
    if (agent)
        add_keys(argv);
    ssh_targets_destroy(targets);
    return agent;
}

void agent_stop(struct agent *agent)
{
    if (!agent)
        return;
    child_release(&agent->child, 0);
    free(agent);
}
