/* The grammar of a hostfile line.
 *
 *     line   = { hosts { counts | key=value | (address) } }
 *     hosts  = item { , item }  |  name/cpus[*slots] { + name/cpus[*slots] }
 *     item   = [user@] name [:slots] [:adapter [:port]]
 *     counts = slots  |  slots[(xrepeat)] { , slots[(xrepeat)] }
 *
 * Grid Engine's queue and processor columns are cut off first. */
#include "hosts/hostline.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "hosts/range.h"
#include "util/numbers.h"
#include "util/text.h"

#define DIGITS "0123456789"

/* A few lines of ranges must not keep us busy for hours. */
enum { MAX_RANGED = 16 * MAX_HOSTS };

/* A word of hosts, and what the words after it say about them. */
struct entry {
    struct hostline_reader *reader;
    char *hosts;
    const char *user;
    long slots, max_slots; /* -1 if not given */
    bool unscheduled, has_setting;
    bool follows_comma; /* true of the next item */
    const char *counts; /* what is left of Slurm's "2(x3),1", or NULL */
    long repeats;       /* hosts that still get `slots` from it */
};

struct item {
    struct entry *entry;
    const char *user;
    long slots; /* -1 if not given */
    bool ranged;
};

static bool is_number(const char *text)
{
    return *text && !text[strspn(text, DIGITS)];
}

/* Read a count at *text and move past it. */
static bool take_count(const char **text, long *count)
{
    char *end;
    if (!isdigit((unsigned char)**text))
        return false;
    *count = strtol(*text, &end, 10);
    *text = end;
    return *count <= MAX_SLOTS;
}

static bool is_decimal(const char *text)
{
    const size_t whole = strspn(text, DIGITS);
    return whole && text[whole] == '.' && is_number(text + whole + 1);
}

/* A spreadsheet writes 4 as 4.0. Three zeros may be thousands. */
static int read_slots(const char *text, long *slots, struct error *err)
{
    static const char *const whole_numbers[] = { "*.0", "*.00", NULL };
    const bool has_point = is_decimal(text) && text_matches(text, whole_numbers);
    const struct label digits = text_label("%.*s", (int)strcspn(text, has_point ? "." : ""), text);
    long value;
    if (!text_to_long(digits.text, 0, MAX_SLOTS, &value))
        return error_set(err, "'%.60s' is no number of slots (0 to %d)", text, MAX_SLOTS);
    if (*slots >= 0 && *slots != value)
        return error_set(err, "slots are given twice, as %ld and %ld", *slots, value);
    *slots = value;
    return 0;
}

static int next_count(struct entry *entry, struct error *err)
{
    if (!entry->repeats) {
        const char *at = entry->counts;
        if (!*at)
            return error_set(err, "there are fewer slot counts than hosts");
        bool good = take_count(&at, &entry->slots);
        entry->repeats = 1;
        if (good && text_starts(at, "(x")) {
            at += 2;
            good = take_count(&at, &entry->repeats) && entry->repeats && *at++ == ')';
        }
        if (!good || (*at && *at++ != ','))
            return error_set(err, "'%.60s' is no list of slot counts like 2(x3),1", entry->counts);
        entry->counts = at;
    }
    entry->repeats--;
    return 0;
}

static int add_name(const char *name, void *context, struct error *err)
{
    const struct item *item = context;
    struct entry *entry = item->entry;
    entry->reader->names++;
    if (item->ranged && ++entry->reader->ranged > MAX_RANGED)
        return error_set(err, "ranges give more than the limit of %d names, repeats included",
                         MAX_RANGED);
    if (entry->counts && next_count(entry, err) < 0)
        return -1;
    if (item->slots >= 0 && entry->slots >= 0 && item->slots != entry->slots)
        return error_set(err, "slots are given twice, as %ld and %ld", item->slots, entry->slots);
    long slots = item->slots >= 0 ? item->slots : entry->slots;
    if (slots < 0)
        slots = entry->max_slots >= 0 ? entry->max_slots : 1;
    return hostlist_add(entry->reader->list, name, item->user, entry->unscheduled ? 0 : slots, err);
}

/* "mlx5_0": unlike a mistyped count, an adapter's name starts with a letter and ends in a digit. */
static bool is_adapter(const char *text)
{
    return isalpha((unsigned char)*text) && isdigit((unsigned char)text[strlen(text) - 1]);
}

/* What follows the name's colon: "4", "mlx5_0" or "4:mlx5_0:1". */
static int read_fields(char *fields, long *slots, struct error *err)
{
    const char *field = strsep(&fields, ":");
    if (!is_adapter(field)) {
        if (read_slots(field, slots, err) < 0)
            return -1;
        field = strsep(&fields, ":");
    }
    if (field && (!is_adapter(field) || (fields && !is_number(fields))))
        return error_set(err,
                         "'%.60s' does not fit HOST:SLOTS:ADAPTER:PORT, and is no IPv6 address",
                         is_adapter(field) ? fields : field);
    return 0;
}

static void note_candidate(const struct item *item, const char *name)
{
    const struct entry *entry = item->entry;
    struct candidate candidate = { name, SLOTS_ABSENT, entry->follows_comma };
    if (entry->has_setting)
        candidate.slots = SLOTS_SETTING;
    else if (item->slots >= 0)
        candidate.slots = SLOTS_COLON;
    else if (entry->slots >= 0 || entry->counts)
        candidate.slots = SLOTS_NUMBER;
    if (entry->reader->doubts)
        doubts_note(entry->reader->doubts, candidate);
}

static int add_item(struct entry *entry, char *name, struct error *err)
{
    struct item item = { .entry = entry, .user = entry->user, .slots = -1 };
    char *at = strrchr(name, '@');
    if (at) {
        *at = '\0';
        item.user = name;
        name = at + 1;
    }
    char *fields = NULL;
    char *close = strchr(name, ']');
    if (*name == '[' && close && memchr(name, ':', close - name)) {
        *close++ = '\0';
        if (!hostlist_is_ipv6(++name) || (*close && *close != ':'))
            return error_set(err, "'[%.60s]%.20s' is no IPv6 address", name, close);
        fields = *close ? close + 1 : NULL;
    } else if (!hostlist_is_ipv6(name)) {
        fields = name;
        strsep(&fields, ":");
    }
    if (fields && read_fields(fields, &item.slots, err) < 0)
        return -1;
    item.ranged = strchr(name, '[');
    note_candidate(&item, name);
    return range_expand(name, add_name, &item, err);
}

static int add_items(struct entry *entry, struct error *err)
{
    char *item = entry->hosts;
    bool in_range = false;
    for (char *at = item;; at++) {
        const char seen = *at;
        in_range = seen == '[' || (in_range && seen != ']');
        if (seen && (seen != ',' || in_range))
            continue;
        *at = '\0';
        if (*item && add_item(entry, item, err) < 0)
            return -1;
        if (!seen)
            return 0;
        item = at + 1;
        entry->follows_comma = true;
    }
}

/* The slots in Torque's "0-3,8" or PBS Pro's "0*16", or -1. */
static long count_cpus(const char *at)
{
    long total = 0;
    for (struct number_range range; number_range_read(&at, &range) && range.last <= MAX_SLOTS;) {
        if (*at == '*' && range.first == range.last) {
            at++;
            return take_count(&at, &total) && !*at ? total : -1;
        }
        total += range.last - range.first + 1;
        if (!*at)
            return total;
        if (*at++ != ',' || total > MAX_SLOTS)
            break;
    }
    return -1;
}

static int add_exec_hosts(struct entry *entry, struct error *err)
{
    for (char *rest = entry->hosts, *chunk; (chunk = strsep(&rest, "+"));) {
        char *cpus = strchr(chunk, '/');
        struct item item = { entry, entry->user, cpus ? count_cpus(cpus + 1) : -1, false };
        if (!cpus || item.slots < 0)
            return error_set(err, "'%.60s' is neither a host name nor HOST/CPUS as PBS writes it",
                             chunk);
        *cpus = '\0';
        if (add_name(chunk, &item, err) < 0)
            return -1;
    }
    return 0;
}

static int add_entry(struct entry *entry, struct error *err)
{
    if (!entry->hosts)
        return 0;
    if ((strchr(entry->hosts, '/') ? add_exec_hosts(entry, err) : add_items(entry, err)) < 0)
        return -1;
    if (entry->counts && (*entry->counts || entry->repeats))
        return error_set(err, "there are more slot counts than hosts");
    return 0;
}

static int read_attribute(struct entry *entry, char *key, struct error *err)
{
    static const char *const slots[] = { "slots", "cpu", "count", "np", "ncpus", NULL };
    static const char *const maxima[] = {
        "max[-_]slots", "slots[-_]max", "max[-_]cpu", "cpu[-_]max",
        "max[-_]count", "count[-_]max", NULL
    };
    static const char *const users[] = { "user", "username", "user[-_]name", NULL };
    static const char *const unused[] = { "ifhn",   "binding", "port",  "prefix",        "gpus",
                                          "boards", "sockets", "cores", "*[-_]per[-_]*", NULL };
    char *value = key;
    strsep(&value, "=");
    text_lower(key);
    entry->has_setting = true;
    if (text_matches(key, slots))
        return read_slots(value, &entry->slots, err);
    if (text_matches(key, maxima))
        return read_slots(value, &entry->max_slots, err);
    if (text_matches(key, users))
        entry->user = value;
    else if (strcmp(key, "schedule") == 0)
        entry->unscheduled = strcasecmp(value, "no") == 0;
    else if (!text_matches(key, unused))
        return error_set(err, "'%.60s=' is no known setting; did you mean slots= or user=?", key);
    return 0;
}

/* mpdtrace -l prints "NAME_PORT (ADDRESS)". */
static void cut_port(char *name)
{
    char *port = strrchr(name, '_');
    if (port && is_number(port + 1))
        *port = '\0';
}

static int read_word(struct entry *entry, char *word, bool follows_comma, struct error *err)
{
    if (entry->hosts && is_decimal(word))
        return read_slots(word, &entry->slots, err);
    const bool counts = !word[strspn(word, DIGITS "(x),")] && isdigit((unsigned char)*word);
    const bool address = *word == '(' && word[strlen(word) - 1] == ')';
    const bool attribute = *word != '-' && strchr(word, '=');
    if (!counts && !address && !attribute) {
        if (add_entry(entry, err) < 0)
            return -1;
        *entry = (struct entry){ entry->reader, word, .slots = -1, .max_slots = -1,
                                 .follows_comma = follows_comma };
        return 0;
    }
    if (!entry->hosts)
        return error_set(err, "a host name must come before '%.60s'", word);
    if (attribute)
        return read_attribute(entry, word, err);
    if (address) {
        cut_port(entry->hosts);
        return 0;
    }
    if (word[strlen(word) - 1] == ',')
        word[strlen(word) - 1] = '\0';
    if (is_number(word))
        return read_slots(word, &entry->slots, err);
    entry->counts = word;
    return 0;
}

/* Leave one space between words, and none around '=' or inside brackets. */
static void squeeze(char *line)
{
    char *to = line;
    bool in_range = false;
    for (const char *at = line; *at; at++) {
        in_range = *at == '[' || (in_range && *at != ']');
        if (!isspace((unsigned char)*at)) {
            *to++ = *at;
            continue;
        }
        const bool joins = to == line || strchr(in_range ? "[,-" : "=", to[-1]) ||
                           strchr(in_range ? "],-" : "=", at[1]);
        if (!joins && !isspace((unsigned char)at[1]))
            *to++ = ' ';
    }
    *to = '\0';
}

/* In "n1 4 all.q@n1 UNDEFINED" the third word is a queue, though it looks like user@host. */
static void cut_queue(char *line)
{
    static const char *const columns[] = { "*.q", "*.q[@ ]*", "* UNDEFINED", "* <NULL>", NULL };
    const size_t name = strcspn(line, " ");
    if (!line[name])
        return;
    char *rest = line + name + 1 + strspn(line + name + 1, DIGITS);
    if (*rest != ' ')
        return;
    const char *at = rest + 1 + strcspn(rest + 1, "@ ");
    const size_t label = strcspn(line, ". ");
    const bool same_host =
        *at == '@' && strcspn(at + 1, ". ") == label && strncasecmp(at + 1, line, label) == 0;
    if (same_host || text_matches(rest, columns))
        *rest = '\0';
}

int hostline_parse(struct hostline_reader *reader, char *line, struct error *err)
{
    static const char label[] = "exec_host=";
    squeeze(line);
    if (text_starts(line, label))
        line += sizeof label - 1;
    cut_queue(line);
    struct entry entry = { .reader = reader };
    bool follows_comma = false;
    for (char *word; (word = strsep(&line, " "));) {
        if (!*word)
            continue;
        const bool ends_in_comma = word[strlen(word) - 1] == ',';
        if (read_word(&entry, word, follows_comma, err) < 0)
            return -1;
        follows_comma = ends_in_comma;
    }
    return add_entry(&entry, err);
}
