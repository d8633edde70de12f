/* Learns from the user's ssh set-up how to reach a host, and with which of libssh and ssh. */
#include "transport/ssh/ssh_target.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "transport/ssh/sshconfig.h"
#include "util/alloc.h"
#include "util/text.h"

/* libssh spends about 30 us per hashed line and host; starting ssh costs about 12 ms. */
enum { MAX_HASHED_LINES = 400, SSH_PORT = 22 };

/* clang-format off */
/* Keywords that make no difference to a command without a terminal, or only to a login that
 * libssh would leave to ssh anyway. */
static const char *const harmless[] = {
    "host", "match", "identityfile", "identitiesonly", "connecttimeout", "connectionattempts",
    "loglevel", "sendenv", "hashknownhosts", "gssapi*", "forward*", "localforward", "remoteforward",
    "dynamicforward", "xauthlocation", "compression", "serveralive*", "tcpkeepalive", "batchmode",
    "addkeystoagent", "passwordauthentication", "kbdinteractive*", "challengeresponse*",
    "numberofpasswordprompts", "updatehostkeys", "visualhostkey", "fingerprinthash", "protocol",
    "enablesshkeysign", "escapechar", "requesttty", "controlpersist", "controlmaster", "ipqos",
    "casignaturealgorithms", "hostbasedaccepted*", "hostbasedkeytypes", "ignoreunknown",
    "stricthostkeychecking", NULL,
};
static const char *const conveniences[] = {
    "hostbasedauthentication", "controlpath", "certificatefile", "preferredauthentications",
    "pkcs11provider", NULL,
};
/* clang-format on */

/* The settings of which the first value counts, and that libssh is told. */
enum { HOSTNAME, PORT, USER, USER_KNOWN, GLOBAL_KNOWN, SINGLES };
static const char *const singles[SINGLES] = { "hostname", "port", "user", "userknownhostsfile",
                                              "globalknownhostsfile" };

struct known_file {
    char *name, *path;
    bool exists;
    enum ssh_client need;
    struct error why;
};

struct ssh_targets {
    struct sshconfig config;
    struct known_file *files; /* each is read once */
    size_t file_count;
    char **identities;
    size_t identity_count;
};

static char *expand(const struct ssh_targets *targets, const char *path)
{
    return text_starts(path, "~/") || text_starts(path, "%d/")
               ? alloc_printf("%s%s", targets->config.home, strchr(path, '/'))
               : alloc_string(path);
}

static void require(struct ssh_target *target, enum ssh_client need, const struct error *why)
{
    if (need > target->need) {
        target->need = need;
        target->why = *why;
    }
}

static void require_for_line(struct ssh_target *target, enum ssh_client need,
                             const struct sshconfig_line *line)
{
    struct error why;
    error_set(&why, "%s has '%s %.60s'", line->path, line->keyword, line->value);
    require(target, need, &why);
}

static void scan_known_file(struct known_file *known)
{
    FILE *file = fopen(known->path, "re");
    if (!file) {
        known->need = sshconfig_is_absent(errno) ? SSH_CLIENT_LIBSSH : SSH_CLIENT_OPENSSH_ONLY;
        error_set(&known->why, "%s: %s", known->path, strerror(errno));
        return;
    }
    char *line = NULL;
    size_t room = 0, hashed = 0;
    bool revoked = false, authority = false, negated = false;
    while (getline(&line, &room, file) > 0) {
        const char *start = line + strspn(line, " \t");
        if (*start == '|')
            hashed++;
        if (text_starts(start, "@revoked"))
            revoked = true;
        if (text_starts(start, "@cert-authority"))
            authority = true;
        /* libssh stops at the first pattern that fits, and so misses a later exception. */
        if (*start != '#' && memchr(start, '!', strcspn(start, " \t")))
            negated = true;
    }
    fclose(file);
    free(line);
    known->exists = true;
    known->need = SSH_CLIENT_LIBSSH;
    if (revoked || negated) {
        known->need = SSH_CLIENT_OPENSSH_ONLY;
        error_set(&known->why, "%s has %s", known->path,
                  revoked ? "@revoked keys" : "negated patterns");
    } else if (authority || hashed > MAX_HASHED_LINES) {
        known->need = SSH_CLIENT_OPENSSH_BETTER;
        error_set(&known->why, "%s has %s", known->path,
                  authority ? "a @cert-authority" : "many hashed lines, which libssh reads slowly");
    }
}

static const struct known_file *use_known_file(struct ssh_targets *targets,
                                               struct ssh_target *target, const char *name)
{
    size_t i = 0;
    while (i < targets->file_count && strcmp(targets->files[i].name, name) != 0)
        i++;
    if (i == targets->file_count) {
        *ARRAY_PUSH(targets->files, targets->file_count) =
            (struct known_file){ .name = alloc_string(name),
                                 .path = expand(targets,
                                                strcmp(name, "none") == 0 ? "/dev/null" : name) };
        scan_known_file(&targets->files[i]);
    }
    require(target, targets->files[i].need, &targets->files[i].why);
    return &targets->files[i];
}

/* By default ssh reads a second file, whose name ends in 2. */
static const char *choose_known_file(struct ssh_targets *targets, struct ssh_target *target,
                                     const char *configured, const char *usual)
{
    if (!configured) {
        const struct known_file *second =
            use_known_file(targets, target, text_label("%s2", usual).text);
        struct error why;
        error_set(&why, "libssh does not read %s", second->path);
        require(target, second->exists ? SSH_CLIENT_OPENSSH_BETTER : SSH_CLIENT_LIBSSH, &why);
    }
    return use_known_file(targets, target, configured ? configured : usual)->path;
}

static bool is_off(const char *value)
{
    return strcasecmp(value, "no") == 0 || strcasecmp(value, "none") == 0 ||
           strcasecmp(value, "off") == 0 || strcasecmp(value, "false") == 0;
}

static enum ssh_client need_of(const char *keyword, const char *value)
{
    const bool off = is_off(value);
    if (text_matches(keyword, harmless))
        return SSH_CLIENT_LIBSSH;
    if (strcmp(keyword, "pubkeyauthentication") == 0)
        return off ? SSH_CLIENT_OPENSSH_ONLY : SSH_CLIENT_LIBSSH;
    if (strcmp(keyword, "identityagent") == 0)
        return SSH_CLIENT_OPENSSH_BETTER;
    if (off)
        return SSH_CLIENT_LIBSSH;
    return text_matches(keyword, conveniences) ? SSH_CLIENT_OPENSSH_BETTER
                                               : SSH_CLIENT_OPENSSH_ONLY;
}

/* One word, with no token but a host name's own. */
static bool is_plain(size_t single, const char *value)
{
    const char *token = single == HOSTNAME ? strstr(value, "%h") : NULL;
    long port;
    if (single == PORT)
        return text_to_long(value, 1, UINT16_MAX, &port);
    return *value && !strpbrk(value, " \t\"'\\$") && strchr(value, '%') == token &&
           strrchr(value, '%') == token && (*value != '~' || value[1] == '/');
}

static void take_line(struct ssh_target *target, const char **values,
                      const struct sshconfig_line *line, bool certain)
{
    for (size_t i = 0; i < SINGLES; i++) {
        if (strcmp(line->keyword, singles[i]) != 0)
            continue;
        if (!values[i] && certain && is_plain(i, line->value))
            values[i] = line->value;
        else if (!values[i])
            require_for_line(target, SSH_CLIENT_OPENSSH_ONLY, line);
        return;
    }
    if (!algorithms_read(&target->algorithms, line->keyword, line->value))
        require_for_line(target, need_of(line->keyword, line->value), line);
    if (strcmp(line->keyword, "stricthostkeychecking") == 0 && is_off(line->value))
        target->lenient = true;
    if (strcmp(line->keyword, "identityfile") != 0)
        return;
    if (!certain) {
        require_for_line(target, SSH_CLIENT_OPENSSH_BETTER, line);
        return;
    }
    for (size_t i = 0; i < target->identity_count; i++)
        if (target->identities[i] == line->value)
            return;
    if (target->identity_count < SSH_MAX_IDENTITIES)
        target->identities[target->identity_count++] = line->value;
}

static void take_lines(const struct sshconfig *config, struct ssh_target *target,
                       const char **values, const char *host, bool second_pass)
{
    for (size_t i = 0; i < config->count; i++) {
        const enum sshconfig_fit fit = sshconfig_fits(config, &config->lines[i], host, second_pass);
        if (fit != SSHCONFIG_NO)
            take_line(target, values, &config->lines[i], fit == SSHCONFIG_YES);
    }
}

static void set_address(struct ssh_target *target, const char *pattern, const char *host)
{
    const char *token = strchrnul(pattern, '%');
    snprintf(target->address, sizeof target->address, "%.*s%s%s", (int)(token - pattern), pattern,
             *token ? host : "", *token ? token + 2 : "");
    text_lower(target->address);
}

struct ssh_target ssh_targets_find(struct ssh_targets *targets, const char *host)
{
    const struct sshconfig *config = &targets->config;
    struct ssh_target target = { 0 };
    const char *values[SINGLES] = { 0 };
    require(&target, *config->error.text ? SSH_CLIENT_OPENSSH_ONLY : SSH_CLIENT_LIBSSH,
            &config->error);
    take_lines(config, &target, values, host, false);
    set_address(&target, values[HOSTNAME] ? values[HOSTNAME] : "%h", host);
    if (config->twice)
        take_lines(config, &target, values, target.address, true);
    target.port = values[PORT] ? (unsigned)strtoul(values[PORT], NULL, 10) : SSH_PORT;
    target.user = values[USER];
    target.user_known_hosts =
        choose_known_file(targets, &target, values[USER_KNOWN], "~/.ssh/known_hosts");
    target.global_known_hosts =
        choose_known_file(targets, &target, values[GLOBAL_KNOWN], "/etc/ssh/ssh_known_hosts");
    return target;
}

static void add_identity(struct ssh_targets *targets, const char *name)
{
    char *path = expand(targets, name);
    for (size_t i = 0; i < targets->identity_count; i++) {
        if (strcmp(targets->identities[i], path) == 0) {
            free(path);
            return;
        }
    }
    *ARRAY_PUSH(targets->identities, targets->identity_count) = path;
}

struct ssh_targets *ssh_targets_read(const char *config)
{
    static const char *const usual[] = { "~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ed25519" };
    struct ssh_targets *targets = alloc_zeroed(1, sizeof *targets);
    sshconfig_read(&targets->config, config);
    for (size_t i = 0; i < targets->config.count; i++)
        if (strcmp(targets->config.lines[i].keyword, "identityfile") == 0)
            add_identity(targets, targets->config.lines[i].value);
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        add_identity(targets, usual[i]);
    return targets;
}

char *const *ssh_targets_identities(const struct ssh_targets *targets, size_t *count)
{
    *count = targets->identity_count;
    return targets->identities;
}

void ssh_targets_destroy(struct ssh_targets *targets)
{
    if (!targets)
        return;
    for (size_t i = 0; i < targets->file_count; i++) {
        free(targets->files[i].name);
        free(targets->files[i].path);
    }
    for (size_t i = 0; i < targets->identity_count; i++)
        free(targets->identities[i]);
    free(targets->files);
    free(targets->identities);
    sshconfig_clear(&targets->config);
    free(targets);
}
