/* Hosts in first-seen order, and the one check of their names. */
#include "hosts/hostlist.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

/* Nothing here means anything to a shell, so a name may end up in a ProxyCommand. */
static const char name_characters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";

bool hostlist_is_ipv6(const char *name)
{
    struct in6_addr address;
    return inet_pton(AF_INET6, name, &address) == 1;
}

static int check_name(const char *name, const char *kind, const char *also, struct error *err)
{
    if (!*name)
        return error_set(err, "a %s name is missing", kind);
    if (strlen(name) > MAX_HOST_NAME)
        return error_set(err, "'%.20s...' is longer than the limit of %d characters for a %s name",
                         name, MAX_HOST_NAME, kind);
    const char *bad = name + strspn(name, name_characters);
    while (*bad && strchr(also, *bad))
        bad += 1 + strspn(bad + 1, name_characters);
    if (*bad && (*bad < ' ' || *bad > '~'))
        return error_set(err, "'%s' is no %s name: it has a character that is not plain ASCII",
                         name, kind);
    if (*bad)
        return error_set(err, "'%s' is no %s name: it has a '%c'", name, kind, *bad);
    if (strchr("-.@", *name))
        return error_set(err, "'%s' is no %s name: it starts with '%c'", name, kind, *name);
    return 0;
}

static int check_host(const char *name, struct error *err)
{
    if (hostlist_is_ipv6(name))
        return 0;
    if (check_name(name, "host", "", err) < 0)
        return -1;
    if (strstr(name, ".."))
        return error_set(err, "'%s' is no host name: it has two dots in a row", name);
    /* A resolver would take "4" for the address 0.0.0.4. */
    if (!name[strspn(name, "0123456789")])
        return error_set(err, "'%s' is a number, not a host name; give slots as HOST:%s", name,
                         name);
    return 0;
}

struct host_key {
    char text[MAX_HOST_NAME + 1];
};

/* As in DNS, case does not count. */
static struct host_key key_of(const char *name)
{
    struct host_key key = { "" };
    for (size_t i = 0; i < MAX_HOST_NAME && name[i]; i++)
        key.text[i] = (char)tolower((unsigned char)name[i]);
    return key;
}

struct host *hostlist_find(const struct hostlist *list, const char *name)
{
    const size_t *position = map_get(&list->positions, key_of(name).text);
    return position ? &list->hosts[*position] : NULL;
}

/* The host of this name, added if it is new; NULL past the limit. */
static struct host *find_or_add(struct hostlist *list, const char *name)
{
    struct host *host = hostlist_find(list, name);
    if (host || list->count == MAX_HOSTS)
        return host;
    size_t *position = alloc_zeroed(1, sizeof *position);
    *position = list->count;
    map_set(&list->positions, key_of(name).text, position);
    host = ARRAY_PUSH(list->hosts, list->count);
    host->name = alloc_string(name);
    return host;
}

static int add_slots(struct host *host, const char *user, long slots, struct error *err)
{
    if (user && host->user && strcmp(user, host->user) != 0)
        return error_set(err, "%s has two users, %s and %s", host->name, host->user, user);
    if (slots < 0 || slots > MAX_SLOTS - host->slots)
        return error_set(err, "%s is past the limit of %d slots", host->name, MAX_SLOTS);
    if (!host->user)
        host->user = alloc_string(user);
    host->slots += slots;
    return 0;
}

int hostlist_add(struct hostlist *list, const char *name, const char *user, long slots,
                 struct error *err)
{
    if (user && check_name(user, "user", "@", err) < 0)
        return -1;
    /* known_hosts has names without the root's dot. */
    char bare[MAX_HOST_NAME + 1];
    const size_t len = strlen(name);
    if (len > 1 && len <= sizeof bare && name[len - 1] == '.' && name[len - 2] != '.') {
        memcpy(bare, name, len - 1);
        bare[len - 1] = '\0';
        name = bare;
    }
    if (check_host(name, err) < 0)
        return -1;
    struct host *host = find_or_add(list, name);
    if (!host)
        return error_set(err, "more than the limit of %d hosts", MAX_HOSTS);
    return add_slots(host, user, slots, err);
}

void hostlist_clear(struct hostlist *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->hosts[i].name);
        free(list->hosts[i].user);
    }
    free(list->hosts);
    map_clear(&list->positions, free);
    *list = (struct hostlist){ 0 };
}
