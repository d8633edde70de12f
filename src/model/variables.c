/* Packed variables. Each is a mark that compares it with the usual one in its place, and a text if
 * the two differ. */
#include "model/variables.h"

#include <string.h>
#include <sys/param.h>

#include "ranktop/plugin.h"
#include "util/alloc.h"

enum mark { MARK_END, MARK_SAME, MARK_OTHER_VALUE, MARK_OTHER_NAME };

struct variable {
    const char *text;  /* "NAME=value" */
    const char *value; /* to stand in place of the text's, or NULL */
};

static size_t name_size(const char *text) /* with the equals sign */
{
    return strcspn(text, "=") + 1;
}

/* Returns the text to keep, or NULL. */
static const char *compare(const struct strings *own, const struct strings *usual, size_t i,
                           char *mark)
{
    const char *text = own->items[i];
    const size_t name = name_size(text);
    if (i >= usual->count || strncmp(text, usual->items[i], name) != 0) {
        *mark = MARK_OTHER_NAME;
        return text;
    }
    *mark = strcmp(text, usual->items[i]) == 0 ? MARK_SAME : MARK_OTHER_VALUE;
    return *mark == MARK_SAME ? NULL : text + name;
}

char *variables_pack(const struct strings *own, const struct strings *usual)
{
    size_t size = own->count + 1;
    char mark;
    for (size_t i = 0; i < own->count; i++) {
        const char *kept = compare(own, usual, i, &mark);
        size += kept ? strlen(kept) + 1 : 0;
    }
    char *const packed = alloc_resize(NULL, size, 1), *at = packed;
    for (size_t i = 0; i < own->count; i++) {
        const char *kept = compare(own, usual, i, at++);
        at = kept ? stpcpy(at, kept) + 1 : at;
    }
    *at = MARK_END;
    return packed;
}

/* Takes the first variable off the rest. False if there is none. */
static bool take_next(struct variables *rest, struct variable *next)
{
    const char mark = *rest->packed;
    if (mark == MARK_END)
        return false;
    const char *kept = ++rest->packed;
    *next = (struct variable){ mark == MARK_OTHER_NAME ? kept : *rest->usual,
                               mark == MARK_OTHER_VALUE ? kept : NULL };
    rest->packed += mark == MARK_SAME ? 0 : strlen(kept) + 1;
    rest->usual += mark != MARK_OTHER_NAME || *rest->usual; /* the usual ones may have ended */
    return true;
}

const char *variables_value(struct variables variables, const char *name)
{
    for (struct variable next; take_next(&variables, &next);) {
        const char *value = ranktop_value((const char *[]){ next.text, NULL }, name);
        if (value)
            return next.value ? next.value : value;
    }
    return NULL;
}

size_t variables_unpacked_size(struct variables variables)
{
    size_t size = sizeof(char *);
    for (struct variable next; take_next(&variables, &next);)
        size += sizeof(char *) + (next.value ? name_size(next.text) + strlen(next.value) + 1 : 0);
    return roundup(size, sizeof(char *));
}

void variables_unpack(struct variables variables, const char **list)
{
    struct variable next;
    const char **end = list;
    for (struct variables rest = variables; take_next(&rest, &next);)
        end++;
    *end = NULL;
    for (char *text = (char *)(end + 1); take_next(&variables, &next); list++) {
        *list = next.value ? text : next.text;
        if (next.value)
            text = stpcpy(mempcpy(text, next.text, name_size(next.text)), next.value) + 1;
    }
}
