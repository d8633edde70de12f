/* The mp_host_list of an Abaqus environment file.
 *
 * The file is Python, and is never run. So the list must be written out: [['n1', 32], ...]. */
#include "hosts/abaqus.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

#define BLANKS " \t"
#define LINE_ENDS "\r\n"

static const char variable[] = "mp_host_list";

/* The variable's name in the next line that starts with it, or NULL. */
static const char *find_statement(const char *text)
{
    for (; *text; text += strcspn(text, LINE_ENDS)) {
        text += strspn(text, BLANKS LINE_ENDS);
        if (!text_starts(text, variable))
            continue;
        const char next = text[strlen(variable)];
        if (!isalnum((unsigned char)next) && next != '_')
            return text;
    }
    return NULL;
}

bool abaqus_has_list(const char *text)
{
    return find_statement(text) != NULL;
}

static void skip_space(const char **at)
{
    for (*at += strspn(*at, BLANKS LINE_ENDS "\\"); **at == '#';
         *at += strspn(*at, BLANKS LINE_ENDS "\\"))
        *at += strcspn(*at, LINE_ENDS);
}

/* Move past the next character if it is one of `choices`, and return it. Otherwise 0. */
static char take(const char **at, const char *choices)
{
    skip_space(at);
    if (!**at || !strchr(choices, **at))
        return '\0';
    return *(*at)++;
}

static int refuse(const char *at, const char *wanted, struct error *err)
{
    const size_t length = strcspn(at, LINE_ENDS);
    if (!*at)
        return error_set(err, "%s ends before %s", variable, wanted);
    return error_set(err, "%s must be written out like [['n1', 32]]: expected %s at '%.*s'",
                     variable, wanted, length < 40 ? (int)length : 40, at);
}

static int take_closing(const char **at, char opening, struct error *err)
{
    return take(at, opening == '[' ? "]" : ")") ? 0 : refuse(*at, "a closing bracket", err);
}

/* The caller frees the text. NULL if there is none in quotes. */
static char *take_string(const char **at)
{
    const char quote = take(at, "'\"");
    const size_t length = strcspn(*at, "'\"" LINE_ENDS);
    if (!quote || (*at)[length] != quote)
        return NULL;
    char *text = alloc_printf("%.*s", (int)length, *at);
    *at += length + 1;
    return text;
}

static int take_cpus(const char **at, long *cpus, struct error *err)
{
    if (!take(at, ","))
        return refuse(*at, "a comma and a number of CPUs", err);
    const char quote[] = { take(at, "'\""), '\0' };
    if (!isdigit((unsigned char)**at))
        return refuse(*at, "a number of CPUs", err);
    char *end;
    *cpus = strtol(*at, &end, 10);
    *at = end;
    return !*quote || take(at, quote) ? 0 : refuse(*at, "a closing quote", err);
}

static int add_pair(struct hostlist *list, const char **at, char opening, struct error *err)
{
    char *name = take_string(at);
    if (!name)
        return refuse(*at, "a host name in quotes", err);
    long cpus = 0;
    const int result =
        take_cpus(at, &cpus, err) < 0 ? -1 : hostlist_add(list, name, NULL, cpus, err);
    free(name);
    if (result < 0)
        return -1;
    take(at, ",");
    return take_closing(at, opening, err);
}

static int add_pairs(struct hostlist *list, const char **at, struct error *err)
{
    if (!take(at, "="))
        return refuse(*at, "'='", err);
    const char opening = take(at, "[(");
    char inner = take(at, "[(");
    if (!inner)
        return refuse(*at, "a host and its CPUs in brackets", err);
    do {
        if (add_pair(list, at, inner, err) < 0)
            return -1;
    } while (take(at, ",") && (inner = take(at, "[(")));
    if (take_closing(at, opening, err) < 0)
        return -1;
    *at += strspn(*at, BLANKS);
    return strchr("#;" LINE_ENDS, **at) ? 0 : refuse(*at, "the end of the line", err);
}

static size_t line_of(const char *text, const char *at)
{
    size_t line = 1;
    for (; text < at; text++)
        if (*text == '\n' || (*text == '\r' && text[1] != '\n'))
            line++;
    return line;
}

int abaqus_parse(struct hostlist *list, const char *text, size_t *line, struct error *err)
{
    const char *first = find_statement(text), *last = first;
    for (const char *next; (next = find_statement(last + strcspn(last, LINE_ENDS)));)
        last = next;
    const char *at = last + strlen(variable);
    const int result =
        last != first && isblank((unsigned char)last[-1])
            ? error_set(err, "%s is set again in an indented block, which may not run", variable)
            : add_pairs(list, &at, err);
    *line = line_of(text, *at ? at : last);
    return result;
}
