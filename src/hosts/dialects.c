/* Turns what the grammar of hostline.c does not cover into what it does. */
#include "hosts/dialects.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hosts/sshlogin.h"
#include "util/alloc.h"
#include "util/text.h"

#define DIGITS "0123456789"
#define BLANKS " \t"

void dialects_plain_spaces(char *text)
{
    static const char *const spaces[] = {
        "\u00a0", "\u2007", "\u2009", "\u200b", "\u202f", "\ufeff"
    };
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        for (char *at = text; (at = strstr(at, spaces[i]));)
            memset(at, ' ', strlen(spaces[i]));
}

bool dialects_is_header(const char *line)
{
    static const char *const titles[] = { "hostname", "hostnames", "nodelist", "nodename", NULL };
    static const char *const names[] = {
        "host", "hosts", "node", "nodes", "name", "machine", NULL
    };
    static const char *const counts[] = {
        "slots", "cpus", "ncpus", "cores", "count", "procs", NULL
    };
    struct label lower = text_label("%s", line + strspn(line, BLANKS));
    text_lower(lower.text);
    char *rest;
    const char *first = strtok_r(lower.text, BLANKS ",", &rest);
    const char *second = first ? strtok_r(NULL, BLANKS ",", &rest) : NULL;
    if (!second)
        return first && text_matches(first, titles);
    return (text_matches(first, titles) || text_matches(first, names)) &&
           text_matches(second, counts);
}

/* A line is "HOST CPUS [NUMA-NODES] [POLICY]". Where each task has one CPU and no more columns,
 * only the numbers can tell: no host is given 0 slots and then 1, or 4, 5 and then 6. */
bool dialects_is_affinity_file(const char *origin, const char *text)
{
    bool is_sure = strcasestr(basename(origin), "affinity") != NULL, has_slots = false;
    const char *previous = NULL;
    long previous_cpu = 0, rises = 0;
    for (; *text; text += strcspn(text, "\r\n"), text += strspn(text, "\r\n")) {
        const char *host = text + strspn(text, BLANKS);
        if (strchr("#\r\n", *host))
            continue;
        const size_t name = strcspn(host, BLANKS "\r\n");
        const char *cpus = host + name + strspn(host + name, BLANKS);
        const size_t digits = strspn(cpus, DIGITS);
        if (!digits || !strchr("#\r\n", cpus[strspn(cpus, DIGITS "," BLANKS)]) ||
            strcspn(host, "[,") < name)
            return false;
        const long cpu = strtol(cpus, NULL, 10);
        const bool is_rise = previous && strncmp(previous, host, name) == 0 &&
                             isblank((unsigned char)previous[name]) && cpu > previous_cpu;
        rises = is_rise ? rises + 1 : 0;
        if (isdigit((unsigned char)cpus[digits + strspn(cpus + digits, "," BLANKS)]) ||
            (is_rise && previous_cpu == 0) || rises >= 2)
            is_sure = true;
        has_slots = has_slots || cpu > 0;
        previous = host;
        previous_cpu = cpu;
    }
    return previous && (is_sure || !has_slots);
}

/* "rank 0=n1 slot=0:0-3" */
static int rewrite_rank(const char *line, struct buffer *out, struct error *err)
{
    int host = 0;
    sscanf(line, " rank %*[0-9] = %n", &host);
    if (!host)
        return 0;
    line += host;
    if (*line == '+')
        return error_set(err,
                         "this rankfile names hosts by their place in an allocation ('%.*s'): "
                         "use -j or the allocation's hostfile",
                         (int)strcspn(line, BLANKS), line);
    buffer_printf(out, "%.*s", (int)strcspn(line, BLANKS), line);
    return 1;
}

/* Moves *text behind "4*" or Julia's "auto*", which counts as one. Otherwise -1. */
static long take_factor(const char **text)
{
    const char *start = *text + strspn(*text, BLANKS);
    const size_t length = text_starts(start, "auto") ? strlen("auto") : strspn(start, DIGITS);
    const char *star = start + length + strspn(start + length, BLANKS);
    if (!length || *star != '*')
        return -1;
    *text = star + 1 + strspn(star + 1, BLANKS);
    return *start == 'a' ? 1 : strtol(start, NULL, 10);
}

/* Julia's "4*guest@n1:PORT ADDRESS", and what bjobs prints: "4*n1:n2:4*n3". */
static int rewrite_factors(const char *line, struct buffer *out)
{
    long factor = take_factor(&line);
    if (factor < 0)
        return 0;
    for (bool is_first = true;; is_first = false) {
        const size_t length = strcspn(line, ":" BLANKS);
        const bool is_port = !is_first && factor < 0 && strspn(line, DIGITS) == length;
        if (!is_port)
            buffer_printf(out, "%.*s %ld ", (int)length, line, factor < 0 ? 1 : factor);
        const char separator = line[length];
        line += separator ? length + 1 : length;
        factor = take_factor(&line);
        if (factor < 0 && separator != ':')
            return 1;
    }
}

int dialects_rewrite(const char *line, struct buffer *out, struct error *err)
{
    int result = rewrite_rank(line, out, err);
    if (!result)
        result = sshlogin_rewrite(line, out, err);
    return result ? result : rewrite_factors(line, out);
}
