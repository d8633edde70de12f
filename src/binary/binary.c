/* A file and the libraries that the loader would load for it, found without running the loader. */
#include "binary/binary.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "binary/object.h"
#include "binary/search_path.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"

/* A file whose needs are to be met. The first is the program. */
struct loaded {
    const struct object *object;
    char *origin;
    size_t parent; /* the file that needed it */
    bool system;
};

struct loader {
    struct binary *binary;
    struct object_cache *cache;
    const struct map *siblings;
    struct search_path system;
    struct loaded *files;
    size_t file_count;
};

static char *directory_of(const char *path)
{
    AUTO_FREE char *copy = alloc_string(path);
    return alloc_string(dirname(copy));
}

static struct tokens tokens_of(const struct loader *loader, size_t file)
{
    return (struct tokens){ loader->files[file].origin, loader->binary->machine };
}

static bool in_system_directory(const struct loader *loader, const char *path)
{
    AUTO_FREE char *directory = directory_of(path);
    AUTO_FREE char *real_path = realpath(directory, NULL);
    return real_path && search_path_has(&loader->system, real_path);
}

/* Where ld.so looks before the system's directories, in its order. */
static void list_directories(const struct loader *loader, size_t file,
                             struct search_path *directories)
{
    const struct object *object = loader->files[file].object;
    for (size_t at = file; !object->runpath; at = loader->files[at].parent) {
        search_path_add_list(directories, loader->files[at].object->rpath, ":",
                             tokens_of(loader, at));
        if (at == 0)
            break;
    }
    search_path_add_list(directories, getenv("LD_LIBRARY_PATH"), ":;", tokens_of(loader, 0));
    search_path_add_list(directories, object->runpath, ":", tokens_of(loader, file));
    /* A private loader, as in Nix or EESSI, has its own libc beside it. */
    const char *interpreter = loader->files[0].object->interpreter;
    if (interpreter && !in_system_directory(loader, interpreter)) {
        AUTO_FREE char *directory = directory_of(interpreter);
        search_path_add_list(directories, directory, "", (struct tokens){ 0 });
    }
}

static void note_file(struct binary_library *library)
{
    AUTO_FREE char *real_path = realpath(library->path, NULL);
    struct stat status;
    library->file = alloc_string(basename(real_path ? real_path : library->path));
    library->size = stat(library->path, &status) == 0 ? status.st_size : -1;
}

/* Takes the path. The loader passes over files of other machines, and stops at a damaged one. */
static void try_path(const struct loader *loader, struct binary_library *library, char *path)
{
    struct error ignored;
    const bool exists = access(path, R_OK) == 0;
    const struct object *object = exists ? object_read(loader->cache, path, &ignored) : NULL;
    if (!exists || (object && strcmp(object->machine, loader->binary->machine) != 0)) {
        free(path);
        return;
    }
    library->path = path;
    note_file(library);
    library->object = object;
    library->system = in_system_directory(loader, path);
}

static void try_directories(const struct loader *loader, struct binary_library *library,
                            const struct search_path *directories)
{
    for (size_t i = 0; i < directories->count && !library->path; i++)
        try_path(loader, library, alloc_printf("%s/%s", directories->items[i].path, library->name));
}

static bool has_soname(const struct object *object, const char *name)
{
    return object && object->soname && strcmp(object->soname, name) == 0;
}

static struct binary_library *find_loaded(const struct binary *binary, const char *name)
{
    for (size_t i = 0; i < binary->library_count; i++) {
        struct binary_library *library = &binary->libraries[i];
        if (strcmp(library->name, name) == 0 || has_soname(library->object, name))
            return library;
    }
    return NULL;
}

/* The default directories are those of Debian and of the others. A newline in a path gives a line
 * that no node is asked about. */
static char *places_of(const struct search_path *directories, const char *machine,
                       const char *sibling)
{
    struct buffer lines = { 0 };
    for (size_t i = 0; i < directories->count; i++)
        buffer_printf(&lines, "%s\n",
                      strchr(directories->items[i].path, '\n') ? "\t" : directories->items[i].path);
    buffer_printf(
        &lines,
        LOADER_CACHE
        "\n/lib64\n/usr/lib64\n/lib/%s-linux-gnu\n/usr/lib/%s-linux-gnu\n/lib\n/usr/lib\n",
        machine, machine);
    AUTO_FREE char *directory = sibling ? directory_of(sibling) : NULL;
    if (directory)
        buffer_printf(&lines, "%s\n", directory);
    return buffer_take(&lines);
}

static void load(struct loader *loader, size_t file, const char *name,
                 const struct search_path *directories)
{
    struct binary *binary = loader->binary;
    struct binary_library *library = ARRAY_PUSH(binary->libraries, binary->library_count);
    const char *interpreter = loader->files[0].object->interpreter;
    library->name = alloc_string(name);
    library->direct = !loader->files[file].system;
    library->number = binary->library_count - 1;
    if (strchr(name, '/'))
        library->fixed_path = search_path_expand(name, tokens_of(loader, file));
    else if (interpreter && *interpreter == '/' &&
             (object_uses_musl(binary->object)
                  ? text_starts(name, "libc.")
                  : !binary->lacks_loader && strcmp(name, strrchr(interpreter, '/') + 1) == 0))
        library->fixed_path = alloc_string(interpreter); /* musl's loader is its libc */
    const char *sibling = loader->siblings ? map_get(loader->siblings, name) : NULL;
    if (library->fixed_path) {
        try_path(loader, library, alloc_string(library->fixed_path));
    } else {
        try_directories(loader, library, directories);
        try_directories(loader, library, &loader->system);
        library->places = places_of(directories, binary->machine, library->path ? NULL : sibling);
    }
    if (!library->path && sibling)
        try_path(loader, library, alloc_string(sibling));
    if (library->object)
        *ARRAY_PUSH(loader->files, loader->file_count) =
            (struct loaded){ library->object, directory_of(library->path), file, library->system };
}

static void load_all(struct loader *loader)
{
    const struct binary *binary = loader->binary;
    for (size_t file = 0; file < loader->file_count; file++) {
        const struct object *object = loader->files[file].object;
        struct search_path directories = { 0 };
        list_directories(loader, file, &directories);
        for (size_t i = 0; i < object->needed_count; i++) {
            const char *name = object->needed[i];
            if (binary->library_count > OBJECT_MAX_LIBRARIES || has_soname(binary->object, name))
                continue;
            struct binary_library *loaded = find_loaded(binary, name);
            if (!loaded)
                load(loader, file, name, &directories);
            else if (!loader->files[file].system)
                loaded->direct = true;
        }
        search_path_clear(&directories);
    }
}

/* The kernel resolves links to a program; a library keeps the name that it was opened by. */
static char *origin_of(const struct binary *binary)
{
    AUTO_FREE char *path = binary->object->interpreter ? realpath(binary->path, NULL) : NULL;
    if (!path)
        path = search_path_expand(binary->path, (struct tokens){ 0 });
    return directory_of(path);
}

struct binary *binary_open_cached(const char *path, struct object_cache *cache,
                                  const struct map *siblings, struct error *err)
{
    const struct object *object = object_read(cache, path, err);
    if (!object)
        return NULL;
    struct binary *binary = alloc_zeroed(1, sizeof *binary);
    *binary = (struct binary){ .path = alloc_string(path),
                               .machine = object->machine,
                               .elf_machine = object->elf_machine,
                               .scanned = object->scanned,
                               .lacks_loader =
                                   object->interpreter && access(object->interpreter, F_OK) < 0,
                               .object = object };
    struct loader loader = { .binary = binary, .cache = cache, .siblings = siblings };
    search_path_add_system(&loader.system, "/etc/ld.so.conf");
    *ARRAY_PUSH(loader.files, loader.file_count) =
        (struct loaded){ .object = object, .origin = origin_of(binary) };
    load_all(&loader);
    for (size_t i = 0; i < loader.file_count; i++)
        free(loader.files[i].origin);
    free(loader.files);
    search_path_clear(&loader.system);
    if (binary->library_count <= OBJECT_MAX_LIBRARIES)
        return binary;
    error_set(err, "%s needs more than %d libraries, which is the limit", path,
              OBJECT_MAX_LIBRARIES);
    binary_destroy(binary);
    return NULL;
}

void binary_destroy(struct binary *binary)
{
    if (!binary)
        return;
    for (size_t i = 0; i < binary->library_count; i++) {
        free(binary->libraries[i].name);
        free(binary->libraries[i].path);
        free(binary->libraries[i].file);
        free(binary->libraries[i].places);
        free(binary->libraries[i].fixed_path);
    }
    free(binary->libraries);
    for (size_t i = 0; i < binary->file_count; i++)
        binary_destroy(binary->files[i]);
    free(binary->files);
    free(binary->unreadable);
    object_cache_destroy(binary->cache);
    free(binary->path);
    free(binary);
}
