/* Reads the user's ssh set-up to learn which hosts libssh would not treat as OpenSSH does. */
#include "transport/route.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/text.h"

/* libssh spends about 30 us per hashed line and host; starting ssh costs about 12 ms. */
enum { MOST_HASHED_LINES = 400, DEEPEST_INCLUDE = 16 };

static const char blanks[] = " \t\r\n\"";

/* Keywords that libssh follows, or that make no difference to a command without a terminal. */
static const char *const harmless[] = { "hostname",
                                        "user",
                                        "port",
                                        "identityfile",
                                        "identitiesonly",
                                        "connecttimeout",
                                        "connectionattempts",
                                        "loglevel",
                                        "sendenv",
                                        "hashknownhosts",
                                        "gssapi*",
                                        "forward*",
                                        "localforward",
                                        "remoteforward",
                                        "dynamicforward",
                                        "xauthlocation",
                                        "compression",
                                        "serveralive*",
                                        "tcpkeepalive",
                                        "batchmode",
                                        "addkeystoagent",
                                        "passwordauthentication",
                                        "kbdinteractive*",
                                        "challengeresponse*",
                                        "numberofpasswordprompts",
                                        "updatehostkeys",
                                        "visualhostkey",
                                        "fingerprinthash",
                                        "protocol",
                                        "enablesshkeysign",
                                        "escapechar",
                                        "requesttty",
                                        "controlpersist",
                                        "controlmaster",
                                        "ipqos",
                                        "casignaturealgorithms",
                                        "hostbasedaccepted*",
                                        "hostbasedkeytypes",
                                        "ignoreunknown",
                                        NULL };
static const char *const conveniences[] = { "hostbasedauthentication", "controlpath",
                                            "certificatefile",         "preferredauthentications",

                                            "pkcs11provider",          NULL };
static const char *const destinations[] = { "hostname", "port", "user", "*knownhostsfile", NULL };
static const char *const plain_matches[] = { "all", "final", "final all", "canonical all", NULL };

struct rule {
    char *hosts; /* the patterns of its Host line */
    struct route route;
};

struct routes {
    char *home;
    struct rule *rules;
    size_t rule_count;
    char **identities;
    size_t identity_count;
    bool final; /* while reading: inside "Match final", which libssh passes over */
};

static struct route *add_rule(struct routes *routes, const char *hosts, enum route_need need,
                              char *why)
{
    struct rule *rule = ARRAY_PUSH(routes->rules, routes->rule_count);
    *rule =
        (struct rule){ alloc_string(hosts), { .need = need, .why = why ? text_clean(why) : NULL } };
    return &rule->route;
}

static char *expand(const struct routes *routes, const char *path, const char *base)
{
    if (text_starts(path, "~/") || text_starts(path, "%d/"))
        return alloc_printf("%s%s", routes->home, strchr(path, '/'));
    return base && *path != '/' ? alloc_printf("%s/%s", base, path) : alloc_string(path);
}

/* A file that is there for ssh, but not for us just now, may forbid anything. */
static FILE *open_file(struct routes *routes, const char *hosts, const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file && errno != ENOENT && errno != ENOTDIR && errno != EACCES)
        add_rule(routes, hosts, ROUTE_OPENSSH_ONLY, alloc_printf("%s: %s", path, strerror(errno)));
    return file;
}

static void scan_known_hosts(struct routes *routes, const char *hosts, const char *name)
{
    char *path = expand(routes, name, NULL), *line = NULL;
    FILE *file = open_file(routes, hosts, path);
    size_t room = 0, hashed = 0;
    bool revoked = false, authority = false, negated = false;
    while (file && getline(&line, &room, file) > 0) {
        const char *start = line + strspn(line, blanks);
        hashed += *start == '|';
        revoked |= text_starts(start, "@revoked");
        authority |= text_starts(start, "@cert-authority");
        negated |= *start != '#' && *start != '@' && memchr(start, '!', strcspn(start, blanks));
    }
    if (revoked)
        add_rule(routes, hosts, ROUTE_OPENSSH_ONLY, alloc_printf("%s has @revoked keys", path));
    else if (negated) /* libssh stops at the first pattern that fits */
        add_rule(routes, hosts, ROUTE_OPENSSH_ONLY, alloc_printf("%s has negated patterns", path));
    else if (file && text_matches(path, (const char *const[]){ "*known_hosts2", NULL }))
        add_rule(routes, hosts, ROUTE_OPENSSH_BETTER,
                 alloc_printf("libssh does not read %s", path));
    else if (authority)
        add_rule(routes, hosts, ROUTE_OPENSSH_BETTER,
                 alloc_printf("%s has a @cert-authority", path));
    else if (hashed > MOST_HASHED_LINES)
        add_rule(routes, hosts, ROUTE_OPENSSH_BETTER,
                 alloc_printf("%s has %zu hashed lines, which libssh reads slowly", path, hashed));
    if (file)
        fclose(file);
    free(line);
    free(path);
}

static enum route_need need_of(const char *keyword, const char *value)
{
    const bool off = strcasecmp(value, "no") == 0 || strcasecmp(value, "none") == 0;
    if (strcmp(keyword, "match") == 0)
        return text_matches(value, plain_matches) ? ROUTE_LIBSSH : ROUTE_OPENSSH_ONLY;
    if (text_matches(keyword, harmless))
        return ROUTE_LIBSSH;
    if (strcmp(keyword, "pubkeyauthentication") == 0)
        return off ? ROUTE_OPENSSH_ONLY : ROUTE_LIBSSH;
    if (strcmp(keyword, "identityagent") == 0) /* "none" too: login.c would use the usual one */
        return ROUTE_OPENSSH_BETTER;
    if (text_matches(keyword, conveniences))
        return off ? ROUTE_LIBSSH : ROUTE_OPENSSH_BETTER;
    return off ? ROUTE_LIBSSH : ROUTE_OPENSSH_ONLY;
}

static void read_config(struct routes *routes, const char *path, const char *base,
                        const char *outer_hosts, int depth);

static void include(struct routes *routes, char *patterns, const char *base, const char *hosts,
                    int depth)
{
    for (char *word; depth < DEEPEST_INCLUDE && (word = strsep(&patterns, blanks));) {
        if (*word && *word != '/' && !ssh_version(SSH_VERSION_INT(0, 10, 0)))
            add_rule(routes, hosts, ROUTE_OPENSSH_ONLY,
                     alloc_printf("this libssh cannot find 'Include %s'", word));
        char *pattern = expand(routes, word, base);
        glob_t found;
        if (*word && glob(pattern, 0, NULL, &found) == 0) {
            for (size_t i = 0; i < found.gl_pathc; i++)
                read_config(routes, found.gl_pathv[i], base, hosts, depth + 1);
            globfree(&found);
        }
        free(pattern);
    }
}

static void read_setting(struct routes *routes, const char *path, const char *hosts,
                         const char *keyword, const char *value)
{
    enum route_need need = ROUTE_LIBSSH;
    struct algorithms algorithms = { 0 };
    if (algorithms_read(&algorithms, keyword, value)) {
        add_rule(routes, hosts, ROUTE_LIBSSH, NULL)->algorithms = algorithms;
    } else if (strcmp(keyword, "stricthostkeychecking") == 0) {
        if (text_matches(value, (const char *const[]){ "[Nn]o", "[Oo]ff", "[Ff]alse", NULL }))
            add_rule(routes, hosts, ROUTE_LIBSSH, NULL)->lenient = true;
    } else if (fnmatch("*knownhostsfile", keyword, 0) == 0) {
        if (strpbrk(value, " \t%$")) /* libssh reads one file, and knows few tokens */
            need = ROUTE_OPENSSH_ONLY;
        else
            scan_known_hosts(routes, hosts, value);
    } else {
        if (strcmp(keyword, "identityfile") == 0)
            *ARRAY_PUSH(routes->identities, routes->identity_count) = expand(routes, value, NULL);
        need = need_of(keyword, value);
    }
    if (routes->final && text_matches(keyword, destinations))
        need = ROUTE_OPENSSH_ONLY;
    if (need != ROUTE_LIBSSH)
        add_rule(routes, hosts, need, alloc_printf("%s has '%s %.60s'", path, keyword, value));
}

static void read_config(struct routes *routes, const char *path, const char *base,
                        const char *outer_hosts, int depth)
{
    FILE *file = open_file(routes, outer_hosts, path);
    char *line = NULL, *hosts = alloc_string(outer_hosts);
    const bool outer_final = routes->final;
    size_t room = 0;
    while (file && getline(&line, &room, file) > 0) {
        char *value = line + strspn(line, blanks), *keyword = strsep(&value, " \t=");
        if (!value || *keyword == '#')
            continue;
        for (char *at = keyword; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        value += strspn(value, " \t=\"");
        for (size_t end = strlen(value); end && strchr(blanks, value[end - 1]);)
            value[--end] = '\0';
        const bool match = strcmp(keyword, "match") == 0;
        if (match) /* may apply to any host */
            alloc_replace(&hosts, outer_hosts);
        if (match || strcmp(keyword, "host") == 0)
            routes->final = outer_final || (match && strcmp(value, "all") != 0);
        if (strcmp(keyword, "host") == 0)
            alloc_replace(&hosts, value);
        else if (strcmp(keyword, "include") == 0)
            include(routes, value, base, hosts, depth);
        else
            read_setting(routes, path, hosts, keyword, value);
    }
    if (file)
        fclose(file);
    routes->final = outer_final;
    free(hosts);
    free(line);
}

struct routes *routes_read(const char *config)
{
    static const char *const known[] = { "~/.ssh/known_hosts", "~/.ssh/known_hosts2",
                                         "/etc/ssh/ssh_known_hosts", "/etc/ssh/ssh_known_hosts2" };
    static const char *const keys[] = { "id_rsa", "id_ecdsa", "id_ed25519" };
    struct routes *routes = alloc_zeroed(1, sizeof *routes);
    const struct passwd *user = getpwuid(getuid()); /* ssh ignores $HOME */
    routes->home = alloc_string(user ? user->pw_dir : "/");
    char *folder = alloc_printf("%s/.ssh", routes->home), *own = expand(routes, "config", folder);
    read_config(routes, config ? config : own, folder, "*", 0);
    if (!config)
        read_config(routes, "/etc/ssh/ssh_config", "/etc/ssh", "*", 0);
    for (size_t i = 0; i < COUNT_OF(known); i++)
        scan_known_hosts(routes, "*", known[i]);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        *ARRAY_PUSH(routes->identities, routes->identity_count) = expand(routes, keys[i], folder);
    free(own);
    free(folder);
    return routes;
}

static bool applies(const char *patterns, const char *host)
{
    char *copy = alloc_string(patterns), *rest = copy;
    bool named = false, excepted = false;
    for (const char *word; (word = strsep(&rest, blanks));) {
        if (*word == '!')
            excepted |= fnmatch(word + 1, host, 0) == 0;
        else
            named |= fnmatch(word, host, FNM_CASEFOLD) == 0;
    }
    free(copy);
    return named && !excepted;
}

struct route routes_find(const struct routes *routes, const char *host)
{
    struct route route = { 0 };
    for (size_t i = 0; i < routes->rule_count; i++) {
        const struct rule *rule = &routes->rules[i];
        if (!applies(rule->hosts, host))
            continue;
        route.lenient |= rule->route.lenient;
        algorithms_merge(&route.algorithms, &rule->route.algorithms);
        if (rule->route.need > route.need) {
            route.need = rule->route.need;
            route.why = rule->route.why;
        }
    }
    return route;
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
    for (size_t i = 0; i < routes->rule_count; i++) {
        free(routes->rules[i].hosts);
        free((char *)routes->rules[i].route.why);
    }
    for (size_t i = 0; i < routes->identity_count; i++)
        free(routes->identities[i]);
    free(routes->rules);
    free(routes->identities);
    free(routes->home);
    free(routes);
}
