/* Learns from the user's ssh set-up how to reach a host, and with which of libssh and ssh. */
#include "transport/route.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "transport/sshconfig.h"
#include "util/alloc.h"
#include "util/text.h"

/* libssh spends about 30 us per hashed line and host; starting ssh costs about 12 ms. */
enum { MOST_HASHED_LINES = 400, SSH_PORT = 22 };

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
static const char *const negatives[] = { "[Nn][Oo]", "[Nn]one", "[Oo]ff", "[Ff]alse", NULL };

/* The settings of which the first value counts, and that libssh is told. */
enum { HOSTNAME, PORT, USER, USER_KNOWN, GLOBAL_KNOWN, SINGLES };
static const char *const singles[SINGLES] = { "hostname", "port", "user", "userknownhostsfile",
                                              "globalknownhostsfile" };

struct known_file {
    char *name, *path;
    bool exists;
    enum route_need need;
    struct error why;
};

struct routes {
    struct sshconfig config;
    struct known_file *files; /* each is read once */
    size_t file_count;
    char **identities;
    size_t identity_count;
};

static char *expand(const struct routes *routes, const char *path)
{
    return text_starts(path, "~/") || text_starts(path, "%d/")
               ? alloc_printf("%s%s", routes->config.home, strchr(path, '/'))
               : alloc_string(path);
}

static void require(struct route *route, enum route_need need, const struct error *why)
{
    if (need > route->need) {
        route->need = need;
        route->why = *why;
    }
}

static void require_for_line(struct route *route, enum route_need need,
                             const struct sshconfig_line *line)
{
    struct error why;
    error_set(&why, "%s has '%s %.60s'", line->path, line->keyword, line->value);
    require(route, need, &why);
}

static void scan_known_file(struct known_file *known)
{
    FILE *file = fopen(known->path, "re");
    if (!file) {
        known->need = sshconfig_is_absent(errno) ? ROUTE_LIBSSH : ROUTE_OPENSSH_ONLY;
        error_set(&known->why, "%s: %s", known->path, strerror(errno));
        return;
    }
    char *line = NULL;
    size_t room = 0, hashed = 0;
    bool revoked = false, authority = false, negated = false;
    while (getline(&line, &room, file) > 0) {
        const char *start = line + strspn(line, " \t");
        hashed += *start == '|';
        revoked |= text_starts(start, "@revoked");
        authority |= text_starts(start, "@cert-authority");
        /* libssh stops at the first pattern that fits, and so misses a later exception. */
        negated |= *start != '#' && memchr(start, '!', strcspn(start, " \t"));
    }
    fclose(file);
    free(line);
    known->exists = true;
    known->need = revoked || negated                        ? ROUTE_OPENSSH_ONLY
                  : authority || hashed > MOST_HASHED_LINES ? ROUTE_OPENSSH_BETTER
                                                            : ROUTE_LIBSSH;
    error_set(&known->why, "%s has %s", known->path,
              revoked     ? "@revoked keys"
              : negated   ? "negated patterns"
              : authority ? "a @cert-authority"
                          : "many hashed lines, which libssh reads slowly");
}

static const struct known_file *use_known_file(struct routes *routes, struct route *route,
                                               const char *name)
{
    size_t i = 0;
    while (i < routes->file_count && strcmp(routes->files[i].name, name) != 0)
        i++;
    if (i == routes->file_count) {
        *ARRAY_PUSH(routes->files, routes->file_count) =
            (struct known_file){ .name = alloc_string(name),
                                 .path = expand(routes,
                                                strcmp(name, "none") == 0 ? "/dev/null" : name) };
        scan_known_file(&routes->files[i]);
    }
    require(route, routes->files[i].need, &routes->files[i].why);
    return &routes->files[i];
}

/* By default ssh reads a second file, whose name ends in 2. */
static const char *choose_known_file(struct routes *routes, struct route *route,
                                     const char *configured, const char *usual)
{
    if (!configured) {
        const struct known_file *second =
            use_known_file(routes, route, text_label("%s2", usual).text);
        struct error why;
        error_set(&why, "libssh does not read %s", second->path);
        require(route, second->exists ? ROUTE_OPENSSH_BETTER : ROUTE_LIBSSH, &why);
    }
    return use_known_file(routes, route, configured ? configured : usual)->path;
}

static enum route_need need_of(const char *keyword, const char *value)
{
    const bool off = text_matches(value, negatives);
    if (text_matches(keyword, harmless))
        return ROUTE_LIBSSH;
    if (strcmp(keyword, "pubkeyauthentication") == 0)
        return off ? ROUTE_OPENSSH_ONLY : ROUTE_LIBSSH;
    if (strcmp(keyword, "identityagent") == 0)
        return ROUTE_OPENSSH_BETTER;
    return off                                   ? ROUTE_LIBSSH
           : text_matches(keyword, conveniences) ? ROUTE_OPENSSH_BETTER
                                                 : ROUTE_OPENSSH_ONLY;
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

static void take_line(struct route *route, const char **values, const struct sshconfig_line *line,
                      bool certain)
{
    for (size_t i = 0; i < SINGLES; i++) {
        if (strcmp(line->keyword, singles[i]) != 0)
            continue;
        if (!values[i] && certain && is_plain(i, line->value))
            values[i] = line->value;
        else if (!values[i])
            require_for_line(route, ROUTE_OPENSSH_ONLY, line);
        return;
    }
    if (!algorithms_read(&route->algorithms, line->keyword, line->value))
        require_for_line(route, need_of(line->keyword, line->value), line);
    if (strcmp(line->keyword, "stricthostkeychecking") == 0)
        route->lenient |= text_matches(line->value, negatives);
    if (strcmp(line->keyword, "identityfile") != 0 || !certain)
        return;
    for (size_t i = 0; i < route->identity_count; i++)
        if (route->identities[i] == line->value)
            return;
    if (route->identity_count < ROUTE_MOST_IDENTITIES)
        route->identities[route->identity_count++] = line->value;
}

static void take_lines(const struct sshconfig *config, struct route *route, const char **values,
                       const char *host, bool second_pass)
{
    for (size_t i = 0; i < config->count; i++) {
        const enum sshconfig_fit fit = sshconfig_fits(config, &config->lines[i], host, second_pass);
        if (fit != SSHCONFIG_NO)
            take_line(route, values, &config->lines[i], fit == SSHCONFIG_YES);
    }
}

static void set_address(struct route *route, const char *pattern, const char *host)
{
    const char *token = strchrnul(pattern, '%');
    snprintf(route->address, sizeof route->address, "%.*s%s%s", (int)(token - pattern), pattern,
             *token ? host : "", *token ? token + 2 : "");
    for (char *at = route->address; *at; at++)
        *at = (char)tolower((unsigned char)*at);
}

struct route routes_find(struct routes *routes, const char *host)
{
    const struct sshconfig *config = &routes->config;
    struct route route = { 0 };
    const char *values[SINGLES] = { 0 };
    require(&route, *config->fault.text ? ROUTE_OPENSSH_ONLY : ROUTE_LIBSSH, &config->fault);
    take_lines(config, &route, values, host, false);
    set_address(&route, values[HOSTNAME] ? values[HOSTNAME] : "%h", host);
    if (config->twice)
        take_lines(config, &route, values, route.address, true);
    route.port = values[PORT] ? (unsigned)strtoul(values[PORT], NULL, 10) : SSH_PORT;
    route.user = values[USER];
    route.user_known_hosts =
        choose_known_file(routes, &route, values[USER_KNOWN], "~/.ssh/known_hosts");
    route.global_known_hosts =
        choose_known_file(routes, &route, values[GLOBAL_KNOWN], "/etc/ssh/ssh_known_hosts");
    return route;
}

static void add_identity(struct routes *routes, const char *name)
{
    char *path = expand(routes, name);
    for (size_t i = 0; i < routes->identity_count; i++) {
        if (strcmp(routes->identities[i], path) == 0) {
            free(path);
            return;
        }
    }
    *ARRAY_PUSH(routes->identities, routes->identity_count) = path;
}

struct routes *routes_read(const char *config)
{
    static const char *const usual[] = { "~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ed25519" };
    struct routes *routes = alloc_zeroed(1, sizeof *routes);
    sshconfig_read(&routes->config, config);
    for (size_t i = 0; i < routes->config.count; i++)
        if (strcmp(routes->config.lines[i].keyword, "identityfile") == 0)
            add_identity(routes, routes->config.lines[i].value);
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        add_identity(routes, usual[i]);
    return routes;
}

char *const *routes_identities(const struct routes *routes, size_t *count)
{
    *count = routes->identity_count;
    return routes->identities;
}

void routes_destroy(struct routes *routes)
{
    if (!routes)
        return;
    for (size_t i = 0; i < routes->file_count; i++) {
        free(routes->files[i].name);
        free(routes->files[i].path);
    }
    for (size_t i = 0; i < routes->identity_count; i++)
        free(routes->identities[i]);
    free(routes->files);
    free(routes->identities);
    sshconfig_clear(&routes->config);
    free(routes);
}
