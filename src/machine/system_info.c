/* Reads the lines that a probe's hello quotes from a node's files. */
#include "machine/system_info.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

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

static void read_fact(struct system_info *system, const char *path, const char *line)
{
    const char *digits = line + strcspn(line, "0123456789");
    if (strcmp(path, "proc/meminfo") == 0) {
        system->memory = bytes_in(line);
    } else if (fnmatch("*/meminfo", path, 0) == 0) {
        const unsigned long node = strtoul(path + strcspn(path, "0123456789"), NULL, 10);
        *ARRAY_PUSH(system->numa, system->numa_count) =
            (struct numa_bytes){ (unsigned)node, bytes_in(line) };
    } else if (fnmatch("*/sys_vendor", path, 0) == 0) {
        keep(&system->vendor, line, " ");
    } else if (fnmatch("*/product_name", path, 0) == 0) {
        keep(&system->platform, line, " ");
    } else if (fnmatch("*/os-release", path, 0) == 0) {
        keep(&system->os, line + strcspn(line, "="), "=\"'");
    } else if (fnmatch("*/libc.so.6", path, 0) == 0) {
        keep(&system->glibc, text_label("%.*s", (int)strspn(digits, "0123456789."), digits).text,
             ".");
    } else if (strcmp(path, "proc/self/mounts") == 0) {
        system->hides_processes = true;
    } else if (fnmatch("*/perf_event_paranoid", path, 0) == 0) {
        system->paranoia = strtol(line, NULL, 10);
    } else if (strcmp(path, "proc/1/comm") ==
               0) { /* the file comes later: we are exempt from hidepid */
        system->hides_processes = false;
    } else if (text_starts(path, "sys/module/") && !system->rdma) {
        const char *module = path + strlen("sys/module/");
        system->rdma = alloc_printf("%.*s %s", (int)strcspn(module, "/"), module, line);
    }
}

void system_info_set(struct system_info *system, const struct message_hello *hello)
{
    system_info_clear(system);
    keep(&system->kernel, hello->kernel, " ");
    for (size_t i = 0; i < hello->facts.count; i += 2)
        read_fact(system, hello->facts.items[i], hello->facts.items[i + 1]);
}

uint64_t system_info_numa_memory(const struct system_info *system, unsigned node)
{
    for (size_t i = 0; i < system->numa_count; i++)
        if (system->numa[i].node == node)
            return system->numa[i].bytes;
    return 0;
}

void system_info_clear(struct system_info *system)
{
    void *const owned[] = { system->vendor, system->platform, system->kernel, system->os,
                            system->glibc,  system->rdma,     system->numa };
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    *system = (struct system_info){ 0 };
}
