/* Quotes single lines of files. */
#include "facts.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "out.h"
#include "procfs.h"

/* The first line that holds `needle`. A NUL ends a line too, so that a library can be searched. */
static void send_fact(const char *path, const char *needle)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return;
    char block[32768], *line = NULL; /* musl would read a library in pieces of 1 KiB */
    size_t room = 0;
    setvbuf(file, block, _IOFBF, sizeof block);
    for (ssize_t len; (len = getline(&line, &room, file)) > 0;) {
        char *hit = memmem(line, (size_t)len, needle, strlen(needle));
        if (!hit)
            continue;
        hit[strcspn(hit, "\n")] = '\0';
        out_item(path);
        out_item(hit);
        break;
    }
    free(line);
    fclose(file);
}

/* `request` is "PATTERN [TEXT]", and the pattern is below `directory`. */
static void send_each(const char *directory, const char *request)
{
    const size_t length = strcspn(request, " ");
    char pattern[PATH_MAX];
    glob_t found;
    snprintf(pattern, sizeof pattern, "%s%.*s", directory, (int)length, request);
    if (glob(pattern, 0, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++)
        send_fact(found.gl_pathv[i], request[length] ? request + length + 1 : "");
    globfree(&found);
}

void facts_send(const struct wanted *wanted)
{
    out_list("facts");
    for (size_t i = 0; i < wanted->facts.count; i++)
        send_each("", wanted->facts.items[i]);
    out_list_end();
}

/* `request` is "PATTERN [START]". A device's directory ends with the pattern's first wildcard. */
static void find_devices(struct string_list *directories, const char *request)
{
    char *pattern = string_copy(request), *start = pattern;
    strsep(&start, " ");
    const size_t wildcard = strcspn(pattern, "*");
    glob_t found;
    if (glob(pattern, 0, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++) {
            char *path = found.gl_pathv[i], *end = strchr(path + wildcard, '/');
            const char *text = start ? procfs_read(NULL, NULL, "%s", path) : "";
            if (!end || !text || (start && strncmp(text, start, strlen(start)) != 0))
                continue;
            end[1] = '\0';
            string_list_add_once(directories, path);
        }
        globfree(&found);
    }
    free(pattern);
}

void facts_send_devices(const struct wanted *wanted)
{
    static struct string_list directories;
    static bool has_looked;
    for (size_t i = 0; !has_looked && i < wanted->devices.count; i++)
        find_devices(&directories, wanted->devices.items[i]);
    has_looked = true;
    out_list("devices");
    for (size_t d = 0; d < directories.count; d++)
        for (size_t i = 0; i < wanted->device_facts.count; i++)
            send_each(directories.items[d], wanted->device_facts.items[i]);
    for (size_t i = 0; directories.count && i < wanted->driver_facts.count; i++)
        send_each("", wanted->driver_facts.items[i]);
    out_list_end();
}
