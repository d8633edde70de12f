/* Folds host names into ranges. */
#include "hosts/fold.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/buffer.h"
#include "util/numbers.h"

enum { MAX_DIGITS = 9, NUMBERS_TRIED = 4 };

/* A name cut round one of its numbers. With no digits, all of it is the prefix. */
struct cut {
    const char *name;
    int prefix, digits;
    long number;
    size_t position;
};

/* Sorted cuts that differ only in their number. */
struct group {
    const struct cut *cuts;
    size_t count;
    size_t position; /* of the one seen first */
};

/* Cut round the number that has `skip` others after it, or round the first if there are fewer. */
static struct cut cut_name(const char *name, int skip, bool suffixes)
{
    const int len = (int)strlen(name);
    const struct cut whole = { .name = name, .prefix = len };
    struct cut cut = whole;
    for (int at = len; at > 0 && skip >= 0; at--) {
        if (!isdigit((unsigned char)name[at - 1]))
            continue;
        const int end = at;
        while (at > 0 && isdigit((unsigned char)name[at - 1]))
            at--;
        cut.prefix = at;
        cut.digits = end - at;
        skip--;
    }
    const bool has_suffix = cut.prefix + cut.digits < len;
    if (cut.digits > MAX_DIGITS || strchr(name, ':') || (has_suffix && !suffixes))
        return whole;
    cut.number = strtol(name + cut.prefix, NULL, 10);
    return cut;
}

static const char *suffix_of(const struct cut *cut)
{
    return cut->name + cut->prefix + cut->digits;
}

static int compare_shapes(const struct cut *a, const struct cut *b)
{
    if (a->prefix != b->prefix)
        return a->prefix - b->prefix;
    if (!a->digits != !b->digits)
        return a->digits - b->digits;
    const int order = memcmp(a->name, b->name, a->prefix);
    return order ? order : strcmp(suffix_of(a), suffix_of(b));
}

static int compare_cuts(const void *left, const void *right)
{
    const struct cut *a = left, *b = right;
    const int order = compare_shapes(a, b);
    if (order || a->digits != b->digits)
        return order ? order : a->digits - b->digits;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return COMPARE(a->position, b->position);
}

static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    return COMPARE(a->position, b->position);
}

/* Whether a range that reaches `a` spells `b` next: 09 and 9 both lead to 10, neither to 010. */
static bool follows(const struct cut *a, const struct cut *b)
{
    return b->number == a->number + 1 && (b->digits == a->digits || b->name[b->prefix] != '0');
}

static void write_group(struct buffer *out, const struct group *group)
{
    const struct cut *cuts = group->cuts;
    buffer_separate(out, ",");
    if (group->count == 1) {
        buffer_add(out, cuts->name, strlen(cuts->name));
        return;
    }
    buffer_add(out, cuts->name, cuts->prefix);
    for (size_t first = 0, last; first < group->count; first = last + 1) {
        for (last = first; last + 1 < group->count && follows(&cuts[last], &cuts[last + 1]);)
            last++;
        buffer_add(out, first ? "," : "[", 1);
        buffer_add(out, cuts[first].name + cuts->prefix, cuts[first].digits);
        if (last > first)
            buffer_printf(out, "-%0*ld", cuts[last].digits, cuts[last].number);
    }
    buffer_printf(out, "]%s", suffix_of(cuts));
}

static char *fold_at(const char *const *names, size_t count, int skip, bool suffixes)
{
    AUTO_FREE struct cut *cuts = alloc_zeroed(count, sizeof *cuts);
    for (size_t i = 0; i < count; i++) {
        cuts[i] = cut_name(names[i], skip, suffixes);
        cuts[i].position = i;
    }
    qsort(cuts, count, sizeof *cuts, compare_cuts);

    AUTO_FREE struct group *groups = alloc_zeroed(count, sizeof *groups);
    size_t kept = 0, group_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept && strcmp(cuts[kept - 1].name, cuts[i].name) == 0)
            continue;
        if (!kept || compare_shapes(&cuts[kept - 1], &cuts[i]) != 0)
            groups[group_count++] = (struct group){ &cuts[kept], 0, cuts[i].position };
        struct group *group = &groups[group_count - 1];
        if (cuts[i].position < group->position)
            group->position = cuts[i].position;
        group->count++;
        cuts[kept++] = cuts[i];
    }
    qsort(groups, group_count, sizeof *groups, compare_groups);

    struct buffer out = { 0 };
    for (size_t i = 0; i < group_count; i++)
        write_group(&out, &groups[i]);
    return buffer_take(&out);
}

char *fold_hosts(const char *const *names, size_t count)
{
    return fold_at(names, count, 0, false);
}

char *fold_hosts_shortest(const char *const *names, size_t count)
{
    char *best = fold_at(names, count, 0, true);
    for (int skip = 1; skip < NUMBERS_TRIED && strchr(best, ','); skip++) {
        char *other = fold_at(names, count, skip, true);
        const bool shorter = strlen(other) < strlen(best);
        free(shorter ? best : other);
        best = shorter ? other : best;
    }
    return best;
}
