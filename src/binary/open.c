/* What --binary names: a file, a program in PATH, or a directory of them. */
#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "binary/binary.h"
#include "binary/image.h"
#include "binary/object.h"
#include "util/alloc.h"
#include "util/text.h"

enum { MAX_ENTRIES = 1000000, MAX_FILES = 20000, OPEN_DIRECTORIES = 16 };

/* nftw() passes no context. */
static struct listing {
    char **paths;
    size_t count, entries;
    char *unreadable; /* the first such file or directory, or NULL */
} listing;

static int on_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)place;
    const bool is_file = kind == FTW_F && S_ISREG(status->st_mode);
    if (!listing.unreadable && (kind == FTW_DNR || (is_file && access(path, R_OK) < 0)))
        listing.unreadable = alloc_string(path);
    if (is_file && image_is_loadable(path))
        *ARRAY_PUSH(listing.paths, listing.count) = alloc_string(path);
    return ++listing.entries > MAX_ENTRIES || listing.count > MAX_FILES;
}

static int list_files(const char *directory, struct error *err)
{
    const int result = nftw(directory, on_entry, OPEN_DIRECTORIES, 0);
    if (result < 0)
        return error_set(err, "cannot read all of %s: %s", directory, strerror(errno));
    if (result > 0)
        return error_set(err, "%s holds more than the limit of %d entries or %d ELF files",
                         directory, MAX_ENTRIES, MAX_FILES);
    if (!listing.count)
        return error_set(err, "%s is a directory without ELF programs or shared objects",
                         directory);
    qsort(listing.paths, listing.count, sizeof *listing.paths, text_compare);
    return 0;
}

/* `seen` has the positions of the directory's libraries, by path or else by name. */
static void add_libraries(struct binary *directory, struct binary *file, struct map *seen)
{
    for (size_t i = 0; i < file->library_count; i++) {
        struct binary_library library = file->libraries[i];
        const char *key = library.path ? library.path : library.name;
        size_t *position = map_get(seen, key);
        file->libraries[i].number = library.number =
            position ? *position : directory->library_count;
        if (position && library.direct)
            directory->libraries[*position].direct = true;
        if (position || directory->library_count >= OBJECT_MAX_LIBRARIES)
            continue;
        position = alloc_zeroed(1, sizeof *position);
        *position = directory->library_count;
        map_set(seen, key, position);
        library.name = alloc_string(library.name);
        library.path = alloc_string(library.path);
        library.file = alloc_string(library.file);
        library.places = alloc_string(library.places);
        library.fixed_path = alloc_string(library.fixed_path);
        *ARRAY_PUSH(directory->libraries, directory->library_count) = library;
    }
}

/* Packages ship helpers for several machine types, of which only one is ever run. */
static void keep_commonest_machine(struct binary *directory)
{
    struct map counts = { 0 };
    size_t most = 0, kept = 0;
    EACH_POINTER (struct binary, file, directory->files, directory->file_count) {
        size_t *count = map_get(&counts, file->machine);
        if (!count)
            map_set(&counts, file->machine, count = alloc_zeroed(1, sizeof *count));
        if (++*count > most) {
            most = *count;
            directory->machine = file->machine;
            directory->elf_machine = file->elf_machine;
            directory->scanned = file->scanned;
        }
    }
    map_clear(&counts, free);
    for (size_t i = 0; i < directory->file_count; i++) {
        if (strcmp(directory->files[i]->machine, directory->machine) == 0)
            directory->files[kept++] = directory->files[i];
        else
            binary_destroy(directory->files[i]);
    }
    directory->file_count = kept;
}

/* An extension module may count on a library that another has loaded before. */
static struct binary *open_listed(const char *path, struct object_cache *cache, struct error *err)
{
    struct binary *directory = alloc_zeroed(1, sizeof *directory);
    struct map siblings = { 0 }, seen = { 0 };
    directory->path = alloc_string(path);
    directory->unreadable = alloc_string(listing.unreadable);
    for (size_t i = 0; i < listing.count; i++)
        map_set(&siblings, basename(listing.paths[i]), listing.paths[i]);
    for (size_t i = 0; i < listing.count; i++) {
        struct binary *file = binary_open_cached(listing.paths[i], cache, &siblings, err);
        if (file)
            *ARRAY_PUSH(directory->files, directory->file_count) = file;
        else if (!directory->unreadable)
            directory->unreadable = alloc_string(listing.paths[i]);
    }
    keep_commonest_machine(directory);
    for (size_t i = 0; i < directory->file_count; i++)
        add_libraries(directory, directory->files[i], &seen);
    map_clear(&siblings, NULL);
    map_clear(&seen, free);
    if (directory->file_count)
        return directory;
    binary_destroy(directory);
    return NULL;
}

static struct binary *open_directory(const char *path, struct object_cache *cache,
                                     struct error *err)
{
    AUTO_FREE char *real_path = realpath(path, NULL);
    struct binary *directory =
        list_files(real_path ? real_path : path, err) == 0 ? open_listed(path, cache, err) : NULL;
    for (size_t i = 0; i < listing.count; i++)
        free(listing.paths[i]);
    free(listing.paths);
    free(listing.unreadable);
    listing = (struct listing){ 0 };
    return directory;
}

/* A file of that name here comes first. The caller frees the result. */
static char *find_program(const char *name)
{
    const char *rest = strchr(name, '/') || access(name, F_OK) == 0 ? NULL : getenv("PATH");
    while (rest && *rest) {
        const size_t length = strcspn(rest, ":");
        char *path = alloc_printf("%.*s/%s", (int)length, rest, name);
        struct stat status;
        if (length && access(path, X_OK) == 0 && stat(path, &status) == 0 &&
            S_ISREG(status.st_mode))
            return path;
        free(path);
        rest += rest[length] ? length + 1 : length;
    }
    return alloc_string(name);
}

struct binary *binary_open(const char *name, struct error *err)
{
    struct object_cache *cache = object_cache_create();
    AUTO_FREE char *path = find_program(name);
    struct stat status;
    struct binary *binary = stat(path, &status) == 0 && S_ISDIR(status.st_mode)
                                ? open_directory(path, cache, err)
                                : binary_open_cached(path, cache, NULL, err);
    if (binary)
        binary->cache = cache;
    else
        object_cache_destroy(cache);
    return binary;
}
