/* Reads the lines that a probe's hello quotes from a node's files. */
#include "model/facts.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

/* Keep the first value that is not blank, without the given characters round it. */
static void keep(char **slot, const char *text, const char *trimmed)
{
    text += strspn(text, trimmed);
    size_t length = strlen(text);
    while (length && strchr(trimmed, text[length - 1]))
        length--;
    if (!*slot && length)
        *slot = alloc_check(strndup(text, length));
}

static uint64_t bytes_in(const char *line)
{
    return strtoull(line + strcspn(line, "0123456789"), NULL, 10) * 1024;
}

static void read_fact(struct facts *facts, const char *path, const char *line)
{
    const char *digits = line + strcspn(line, "0123456789");
    if (strcmp(path, "proc/meminfo") == 0) {
        facts->memory = bytes_in(line);
    } else if (fnmatch("*/meminfo", path, 0) == 0) {
        const unsigned long node = strtoul(path + strcspn(path, "0123456789"), NULL, 10);
        *ARRAY_PUSH(facts->numa, facts->numa_count) =
            (struct numa_share){ (unsigned)node, bytes_in(line) };
    } else if (fnmatch("*/sys_vendor", path, 0) == 0) {
        keep(&facts->vendor, line, " ");
    } else if (fnmatch("*/product_name", path, 0) == 0) {
        keep(&facts->platform, line, " ");
    } else if (fnmatch("*/os-release", path, 0) == 0) {
        keep(&facts->os, line + strcspn(line, "="), "=\"'");
    } else if (fnmatch("*/libc.so.6", path, 0) == 0) {
        keep(&facts->glibc, text_label("%.*s", (int)strspn(digits, "0123456789."), digits).text,
             ".");
    } else if (text_starts(path, "sys/module/") && !facts->rdma) {
        const char *module = path + strlen("sys/module/");
        facts->rdma = alloc_printf("%.*s %s", (int)strcspn(module, "/"), module, line);
    }
}

void facts_set(struct facts *facts, const struct message_hello *hello)
{
    facts_clear(facts);
    keep(&facts->kernel, hello->kernel, " ");
    for (size_t i = 0; i < hello->facts.count; i += 2)
        read_fact(facts, hello->facts.items[i], hello->facts.items[i + 1]);
}

uint64_t facts_numa_memory(const struct facts *facts, unsigned node)
{
    for (size_t i = 0; i < facts->numa_count; i++)
        if (facts->numa[i].node == node)
            return facts->numa[i].bytes;
    return 0;
}

void facts_clear(struct facts *facts)
{
    void *const owned[] = { facts->vendor, facts->platform, facts->kernel, facts->os,
                            facts->glibc,  facts->rdma,     facts->numa };
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    *facts = (struct facts){ 0 };
}
