/* Expands the ranges in a host name. */
#include "hosts/range.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hosts/hostlist.h"

enum { MAX_DIGITS = 18 };

struct padded_range {
    long long first, last;
    int width;
};

struct expansion {
    char name[MAX_HOST_NAME + 1];
    range_visitor *visit;
    void *context;
    struct error *err;
};

static const char *read_number(const char *text, long long *number)
{
    const size_t digits = strspn(text, "0123456789");
    *number = strtoll(text, NULL, 10);
    return digits && digits <= MAX_DIGITS ? text + digits : NULL;
}

/* Read "7" or "01-16". Returns the comma or bracket after it, or NULL. */
static const char *read_span(const char *text, struct padded_range *span)
{
    const char *end = read_number(text, &span->first);
    if (!end)
        return NULL;
    span->width = (int)(end - text);
    span->last = span->first;
    if (*end == '-')
        end = read_number(end + 1, &span->last);
    return end && (*end == ',' || *end == ']') ? end : NULL;
}

static int check_pattern(const char *pattern, struct error *err)
{
    long long names = 1;
    size_t longest = 0;
    for (const char *at = pattern; *at; at++) {
        size_t width = 1;
        if (*at == '[') {
            if (!strchr(at, ']'))
                return error_set(err, "'%.60s' has a '[' that is never closed", pattern);
            for (long long numbers = 0, before = names; *at != ']';) {
                struct padded_range span;
                at = read_span(at + 1, &span);
                if (!at)
                    return error_set(err, "'%.60s': a range is numbers like [01-16,20]", pattern);
                if (span.last < span.first)
                    return error_set(err, "'%.60s': the range %lld-%lld runs backwards", pattern,
                                     span.first, span.last);
                numbers += span.last - span.first + 1;
                if (numbers > MAX_HOSTS / before)
                    return error_set(err, "'%.60s' is more than the limit of %d hosts", pattern,
                                     MAX_HOSTS);
                names = before * numbers;
                const size_t digits = snprintf(NULL, 0, "%0*lld", span.width, span.last);
                width = digits > width ? digits : width;
            }
        }
        longest += width;
        if (longest > MAX_HOST_NAME)
            return error_set(err, "'%.20s...' gives names longer than the limit of %d characters",
                             pattern, MAX_HOST_NAME);
    }
    return 0;
}

/* The name has `len` characters so far, and `rest` is what remains of a checked pattern. */
static int expand_rest(struct expansion *expansion, size_t len, const char *rest)
{
    const size_t plain = strcspn(rest, "[");
    memcpy(expansion->name + len, rest, plain);
    len += plain;
    expansion->name[len] = '\0';
    if (!rest[plain])
        return expansion->visit(expansion->name, expansion->context, expansion->err);
    const char *close = strchr(rest + plain, ']');
    struct padded_range span;
    for (const char *at = rest + plain; at != close && (at = read_span(at + 1, &span));)
        for (long long number = span.first; number <= span.last; number++) {
            const int digits = snprintf(expansion->name + len, sizeof expansion->name - len,
                                        "%0*lld", span.width, number);
            if (expand_rest(expansion, len + digits, close + 1) < 0)
                return -1;
        }
    return 0;
}

int range_expand(const char *pattern, range_visitor *visit, void *context, struct error *err)
{
    if (!strchr(pattern, '['))
        return visit(pattern, context, err);
    if (check_pattern(pattern, err) < 0)
        return -1;
    struct expansion expansion = { .visit = visit, .context = context, .err = err };
    return expand_rest(&expansion, 0, pattern);
}
