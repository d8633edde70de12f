/* Tells the hosts in a file from the other words of a table, a heading or a sentence.
 *
 * Nearly any word is a valid host name, so this goes by the company that a word keeps: the hosts of
 * one line look alike, and the columns of a table do not. A doubt is never settled by dropping the
 * word, since it may be a host after all. */
#include "hosts/doubts.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LETTERS CAPITALS "abcdefghijklmnopqrstuvwxyz"

/* Totals, units and states, which are taken for no host even alone on a line. */
static const char *const report_words[] = {
    "total",    "totals",   "subtotal",    "sum",     "average",   "nodes",   "hosts",   "machines",
    "hostname", "nodelist", "cores",       "cpus",    "gpus",      "slots",   "threads", "state",
    "status",   "down",     "idle",        "alloc",   "allocated", "mixed",   "drain",   "drained",
    "draining", "offline",  "online",      "unavail", "reserved",  "unknown", "none",    "spare",
    "unused",   "disabled", "unreachable", NULL,
};

/* Words that may name a machine, but beside another word are part of a table or a sentence. */
static const char *const company_words[] = {
    "up",      "ok",    "free",   "busy",      "closed", "mix",    "dead",   "broken",
    "maint",   "group", "queue",  "partition", "rack*",  "mem",    "memory", "ram",
    "load",    "arch",  "x86?64", "aarch64",   "ppc64*", "lx*-*",  "*.q",    "eth[0-9]",
    "ib[0-9]", "the",   "these",  "this",      "my",     "our",    "all",    "and",
    "or",      "of",    "for",    "to",        "in",     "on",     "with",   "is",
    "are",     "not",   "no",     "use",       "list",   "import", NULL,
};

enum shape { SHAPE_WORD, SHAPE_NAME, SHAPE_ADDRESS }; /* "head", "n1" or "a.example", "10.0.0.1" */

static enum shape shape_of(const char *name)
{
    if (strchr(name, ':') || !strpbrk(name, LETTERS))
        return SHAPE_ADDRESS;
    return strpbrk(name, DIGITS ".") ? SHAPE_NAME : SHAPE_WORD;
}

static bool is_among(const char *name, const char *const *words)
{
    struct label lower = text_label("%s", name);
    text_lower(lower.text);
    return text_matches(lower.text, words);
}

/* A date, a version, or an amount such as 64G. */
static bool is_figure(const char *name)
{
    static const char *const units[] = { "[kmgt]", "[kmgt]b", "[kmgt]ib", "[mg]hz", NULL };
    struct in_addr address;
    if (!isdigit((unsigned char)*name) || strpbrk(name, ":["))
        return false;
    if (!strpbrk(name, LETTERS))
        return inet_pton(AF_INET, name, &address) != 1;
    return is_among(name + strspn(name, DIGITS "."), units);
}

bool doubts_is_no_host(const char *name)
{
    return is_among(name, report_words) || is_figure(name);
}

/* Whether one name is the other with a domain or an interface's ending: n1.example, n1-ib. */
static bool is_alias(const char *a, const char *b)
{
    const size_t shorter = strlen(a) < strlen(b) ? strlen(a) : strlen(b);
    const char *rest = a[shorter] ? a + shorter : b + shorter;
    return *rest && strchr(".-", *rest) && strncasecmp(a, b, shorter) == 0;
}

/* Whether two names belong to one series: n1 and n22, or a.example and b.example. */
static bool is_same_series(const char *a, const char *b)
{
    if (shape_of(a) != shape_of(b))
        return false;
    if (shape_of(a) != SHAPE_NAME)
        return true;
    const size_t stem = strcspn(a, DIGITS "[");
    const char *domain = strchr(a, '.'), *other_domain = strchr(b, '.');
    return (stem == strcspn(b, DIGITS "[") && strncasecmp(a, b, stem) == 0) ||
           (domain && other_domain && strcasecmp(domain, other_domain) == 0);
}

/* The first doubt of a kind is kept. */
static void raise_doubt(const struct doubts *doubts, struct doubt *doubt, const char *word,
                        const char *beside)
{
    if (!doubt->line)
        *doubt = (struct doubt){ doubts->line, text_label("%s", word), text_label("%s", beside) };
}

static void note_alone(struct doubts *doubts, struct candidate candidate)
{
    const char *name = candidate.name;
    const bool has_capital = strpbrk(name, CAPITALS) != NULL;
    const enum shape shape = shape_of(name);
    doubts->has_numbered = doubts->has_numbered || shape != SHAPE_WORD;
    doubts->has_lower_case = doubts->has_lower_case || !has_capital;
    /* A node file repeats a host for each slot, and nobody repeats a title. */
    if (candidate.slots == SLOTS_ABSENT && strcmp(doubts->title.word.text, name) == 0)
        doubts->title.line = 0;
    else if (has_capital && shape == SHAPE_WORD && candidate.slots < SLOTS_COLON)
        raise_doubt(doubts, &doubts->title, name, "");
    if (candidate.slots != SLOTS_SETTING && doubts_is_no_host(name))
        raise_doubt(doubts, &doubts->certain, name, "");
}

/* Commas, ranges, and slots for every name show that a line is meant as a list. */
static void note_in_company(struct doubts *doubts, struct candidate candidate)
{
    const char *name = candidate.name, *first = doubts->first.text;
    const bool same_form = candidate.slots == doubts->first_slots;
    if (same_form && candidate.slots == SLOTS_SETTING)
        return;
    const bool is_list = candidate.follows_comma || (same_form && candidate.slots != SLOTS_ABSENT);
    const bool same_series = is_same_series(first, name);
    if (!same_series && is_among(name, company_words))
        raise_doubt(doubts, &doubts->certain, name, first);
    if (is_list) {
        if (same_series || strchr(name, '['))
            return;
        if (doubts->listed_column.line && doubts->listed_column.line != doubts->line)
            raise_doubt(doubts, &doubts->certain, name, first);
        raise_doubt(doubts, &doubts->listed_column, name, first);
    } else if (shape_of(name) != shape_of(first) || is_alias(first, name) ||
               (!same_form && (!same_series || shape_of(name) == SHAPE_WORD))) {
        raise_doubt(doubts, &doubts->certain, name, first);
    } else if (shape_of(name) == SHAPE_WORD) {
        const bool is_prose = is_among(name, company_words) || is_among(first, company_words);
        raise_doubt(doubts, is_prose ? &doubts->certain : &doubts->sentence, name, first);
    } else if (same_series || strchr(name, '[')) {
        doubts->series_line = doubts->line;
    } else {
        const bool follows_series = doubts->series_line == doubts->line;
        raise_doubt(doubts, follows_series ? &doubts->column : &doubts->certain, name, first);
    }
}

void doubts_note(struct doubts *doubts, struct candidate candidate)
{
    struct label name = text_label("%.90s", candidate.name);
    const size_t length = strlen(name.text);
    if (length && name.text[length - 1] == '.')
        name.text[length - 1] = '\0';
    candidate.name = name.text;
    if (doubts->last_line == doubts->line) {
        note_in_company(doubts, candidate);
    } else {
        doubts->first = name;
        doubts->first_slots = candidate.slots;
        doubts->last_line = doubts->line;
    }
    if (!doubts->first_line)
        doubts->first_line = doubts->line;
    note_alone(doubts, candidate);
}

static int refuse(const struct doubt *doubt, size_t *line, struct error *err)
{
    const char *word = doubt->word.text, *beside = doubt->beside.text;
    *line = doubt->line;
    if (!*beside)
        return error_set(err,
                         "'%s' looks like a heading, a total or a note, and not like a host: "
                         "remove it or, if it is a host, write '%s slots=N'",
                         word, word);
    if ((shape_of(word) == SHAPE_ADDRESS) != (shape_of(beside) == SHAPE_ADDRESS) ||
        is_alias(word, beside))
        return error_set(err,
                         "'%s' and '%s' may be one machine, as in /etc/hosts: keep one of them "
                         "or, if they are two hosts, give each its own line",
                         beside, word);
    return error_set(err,
                     "'%s' after '%s' looks like a column of a table or a note, and not like a "
                     "host: keep only hosts and slots or, if it is a host, give it its own line",
                     word, beside);
}

int doubts_check_line(const struct doubts *doubts, size_t *line, struct error *err)
{
    return doubts->certain.line ? refuse(&doubts->certain, line, err) : 0;
}

int doubts_check_file(const struct doubts *doubts, size_t *line, struct error *err)
{
    if (doubts->title.line && doubts->has_lower_case)
        return refuse(&doubts->title, line, err);
    if (doubts->sentence.line && doubts->has_numbered)
        return refuse(&doubts->sentence, line, err);
    if (doubts->column.line && doubts->first_line != doubts->last_line)
        return refuse(&doubts->column, line, err);
    return 0;
}
