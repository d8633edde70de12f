/* The front end says where to look, and chooses among the variants for different CPUs. */
#include "libraries.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "elf_versions.h"
#include "loader_cache.h"
#include "out.h"
#include "procfs.h"

struct library_search {
    const char *number, *name;
    int machine;
};

/* The loader prefers them in this order. The last stands for the directory itself. */
static const char *const variants[] = { "/glibc-hwcaps/x86-64-v4/", "/glibc-hwcaps/x86-64-v3/",
                                        "/glibc-hwcaps/x86-64-v2/", "/glibc-hwcaps/power10/",
                                        "/glibc-hwcaps/power9/",    "/" };
enum { PLAIN = sizeof variants / sizeof *variants - 1 };

static struct string_list directories;

void libraries_add_directory(const char *path)
{
    string_list_add(&directories, path);
}

static void send_names(const char *key, struct string_list *list, bool is_sound)
{
    out_list(key);
    for (size_t i = 0; is_sound && i < list->count; i++)
        out_item(list->items[i]);
    out_list_end();
    string_list_clear(list);
}

static void begin_answer(const struct library_search *search, const char *path, const char *file,
                         long long size)
{
    out_begin("located");
    out_text("name", search->number);
    out_text("file", file);
    out_number("size", size);
    out_text("path", path);
}

/* Returns whether the loader would stop at this file. */
static bool send_file(const struct library_search *search, const char *path)
{
    const char *relative = path + strspn(path, "/");
    struct elf_versions versions = { 0 };
    struct stat status;
    const int fd = stat(relative, &status) == 0 && S_ISREG(status.st_mode)
                       ? open(relative, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                       : -1;
    if (fd < 0)
        return false;
    const enum elf_result result = elf_versions_read(&versions, fd, search->machine);
    close(fd);
    if (result == ELF_OF_OTHER_MACHINE)
        return false;
    char *real = realpath(relative, NULL);
    begin_answer(search, path, real ? strrchr(real, '/') + 1 : search->name, status.st_size);
    out_number("damaged", result == ELF_DAMAGED);
    send_names("defines", &versions.defined, result == ELF_READ);
    send_names("needs", &versions.needed, result == ELF_READ);
    out_end();
    free(real);
    return true;
}

static bool search_directory(const struct library_search *search, const char *directory)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "./%s/glibc-hwcaps", directory);
    for (size_t i = access(path, F_OK) == 0 ? 0 : PLAIN; i <= PLAIN; i++)
        if (snprintf(path, sizeof path, "%s%s%s", directory, variants[i], search->name) <
                PATH_MAX &&
            send_file(search, path) && i == PLAIN)
            return true;
    return false;
}

static bool search_cache(const struct library_search *search)
{
    struct string_list paths = { 0 };
    size_t size = 0;
    bool is_found = false;
    const char *cache = procfs_read(NULL, &size, "etc/ld.so.cache");
    if (cache)
        loader_cache_find(&paths, cache, size, search->name);
    for (size_t variant = 0; variant < PLAIN; variant++)
        for (size_t i = 0; i < paths.count; i++)
            if (strstr(paths.items[i], variants[variant]))
                send_file(search, paths.items[i]);
    for (size_t i = 0; !is_found && i < paths.count; i++)
        is_found = !strstr(paths.items[i], "/glibc-hwcaps/") && send_file(search, paths.items[i]);
    string_list_clear(&paths);
    return is_found;
}

void libraries_resolve(char *request)
{
    const char *number = strsep(&request, " "), *machine = strsep(&request, " ");
    char *places = strsep(&request, " ");
    if (!request)
        return;
    const struct library_search search = { number, request, (int)strtol(machine, NULL, 10) };
    bool is_found = *request == '/' && send_file(&search, request);
    while (!is_found && places && *request != '/') {
        const char *place = strsep(&places, ",");
        const size_t index = strtoul(place, NULL, 10);
        is_found =
            strcmp(place, "cache") == 0
                ? search_cache(&search)
                : index < directories.count && search_directory(&search, directories.items[index]);
    }
    if (!is_found) {
        begin_answer(&search, "", "", 0);
        out_end();
    }
}
