/* The nodelist file of Charm++ and NAMD.
 *
 *     line      = [ group NAME | host NAME ] { qualifier }
 *     qualifier = [++]key value
 *
 * A host starts with the settings of its group, and a group with those of the lines before it that
 * have only qualifiers. */
#include "hosts/charm.h"

#include <stdlib.h>
#include <string.h>

#include "hosts/dialects.h"
#include "hosts/doubts.h"
#include "util/alloc.h"
#include "util/text.h"

#define BLANKS " \t"

bool charm_is_nodelist(const char *text)
{
    for (; *text; text += strcspn(text, "\r\n")) {
        text += strspn(text, BLANKS "\r\n");
        if (!text_starts(text, "host ") && !text_starts(text, "host\t"))
            continue;
        /* A machine may be called "host", and be followed by its slots or a setting. */
        const char *name = text + strlen("host") + strspn(text + strlen("host"), BLANKS);
        const size_t length = strcspn(name, BLANKS "\r\n#=");
        const bool is_count = strspn(name, "0123456789") == length;
        const bool is_setting = name[length + strspn(name + length, BLANKS)] == '=';
        if (!is_count && !is_setting &&
            !dialects_is_header(text_label("host %.*s", (int)length, name).text))
            return true;
    }
    return false;
}

/* Cut off the next word. NULL at the end of the line. */
static char *take_word(char **rest)
{
    if (*rest)
        *rest += strspn(*rest, BLANKS);
    return *rest && **rest ? strsep(rest, BLANKS) : NULL;
}

static int read_qualifiers(struct charm_settings *settings, const char *word, char *rest,
                           struct error *err)
{
    static const char *const commands[] = { "shell", "setup", "debugger", "xterm", NULL };
    static const char *const others[] = { "cpus", "login", "passwd",  "speed",
                                          "nice", "ext",   "pathfix", NULL };
    for (; word; word = take_word(&rest)) {
        const char *key = word + strspn(word, "+");
        if (!text_matches(key, commands) && !text_matches(key, others))
            return error_set(err,
                             "'%.60s' does not fit a Charm++ nodelist, which has 'group NAME', "
                             "'host NAME' and qualifiers such as ++cpus",
                             word);
        const char *value = take_word(&rest);
        if (!value || text_starts(value, "++") ||
            (strcmp(key, "pathfix") == 0 && !take_word(&rest)))
            return error_set(err, "'%s' lacks a value", word);
        if (strcmp(key, "cpus") == 0 && !text_to_long(value, 1, MAX_SLOTS, &settings->cpus))
            return error_set(err, "'%.60s' is no number of CPUs (1 to %d)", value, MAX_SLOTS);
        if (strcmp(key, "login") == 0)
            settings->user = value;
        if (rest && text_matches(key, commands))
            rest = strstr(rest, "++");
    }
    return 0;
}

/* A run uses one group, so a host's slots in several do not add up. */
static int add_host(struct charm_reader *reader, struct hostlist *list, char *name,
                    struct charm_settings settings, struct error *err)
{
    const char *group = reader->group_name ? reader->group_name : "main";
    char *key = alloc_string(name);
    text_lower(key);
    if (!map_get(&reader->group_of, key))
        map_set(&reader->group_of, key, alloc_string(group));
    const bool counts = strcmp(map_get(&reader->group_of, key), group) == 0;
    free(key);
    char *at = strrchr(name, '@');
    if (at) {
        *at = '\0';
        settings.user = name;
        name = at + 1;
    }
    if (!counts)
        return 0;
    return hostlist_add(list, name, settings.user, settings.cpus ? settings.cpus : 1, err);
}

int charm_parse(struct charm_reader *reader, struct hostlist *list, char *line, struct error *err)
{
    const char *command = take_word(&line);
    if (!command)
        return 0;
    const bool is_host = strcmp(command, "host") == 0;
    if (!is_host && strcmp(command, "group") != 0)
        return read_qualifiers(&reader->file, command, line, err);
    char *name = take_word(&line);
    if (!name || *name == '+')
        return error_set(err, "a name must follow '%s'", command);
    struct charm_settings settings = is_host ? reader->group : reader->file;
    const char *first = take_word(&line);
    if (read_qualifiers(&settings, first, line, err) < 0)
        return -1;
    if (is_host && !settings.cpus && doubts_is_no_host(name))
        return error_set(
            err,
            "'host %s' looks like a note: remove it or, if that is a host's name, add '++cpus N'",
            name);
    if (is_host)
        return add_host(reader, list, name, settings, err);
    reader->group = settings;
    reader->group_name = name;
    return 0;
}

void charm_clear(struct charm_reader *reader)
{
    map_clear(&reader->group_of, free);
}
