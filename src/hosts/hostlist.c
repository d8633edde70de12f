/* Hosts in first-seen order, and the one check of their names. */
#include "hosts/hostlist.h"

#include <arpa/inet.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "util/alloc.h"

enum { INDEX_SIZE = 2 * MAX_HOSTS };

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

/* The index cell of a name. It holds the host's position plus one, or 0. As in DNS, case does not
 * count. */
static uint32_t *find_cell(struct hostlist *list, const char *name)
{
    if (!list->index)
        list->index = alloc_zeroed(INDEX_SIZE, sizeof(uint32_t));
    uint32_t *cells = list->index;
    uint64_t hash = 0;
    for (const char *at = name; *at; at++)
        hash = (hash ^ ((unsigned char)*at | 0x20U)) * 0x9e3779b97f4a7c15U;
    size_t at = (hash >> 40) % INDEX_SIZE;
    while (cells[at] && strcasecmp(list->hosts[cells[at] - 1].name, name) != 0)
        at = (at + 1) % INDEX_SIZE;
    return &cells[at];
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
    uint32_t *cell = find_cell(list, name);
    if (!*cell) {
        if (list->count == MAX_HOSTS)
            return error_set(err, "more than the limit of %d hosts", MAX_HOSTS);
        ARRAY_PUSH(list->hosts, list->count)->name = alloc_string(name);
        *cell = (uint32_t)list->count;
    }
    return add_slots(&list->hosts[*cell - 1], user, slots, err);
}

void hostlist_clear(struct hostlist *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->hosts[i].name);
        free(list->hosts[i].user);
    }
    free(list->hosts);
    free(list->index);
    *list = (struct hostlist){ 0 };
}
