/* A program's libraries, and the nodes' copies of them. */
#include "facts/libraries.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

enum { MAX_NAMED = 4 };

static bool can_ask(const struct binary_library *library)
{
    return library->path && request_is_path(library->path);
}

static void add_file(struct request_files *files, size_t number, char *path)
{
    struct request_file *file = ARRAY_PUSH(files->items, files->count);
    file->number = number;
    file->path = path;
}

/* A path that cannot be sent might hold the library, so then nothing is asked. */
static void add_search(struct buffer *out, struct map *directories, size_t *count,
                       const struct binary *binary, const struct binary_library *library)
{
    enum { MOST_PLACES_BYTES = 8000 };
    AUTO_CLEAR(buffer_clear) struct buffer places = { 0 };
    AUTO_FREE char *list = alloc_string(library->places);
    const char *name = library->fixed_path ? library->fixed_path : library->name;
    for (char *rest = list; rest && *rest;) {
        const char *path = strsep(&rest, "\n");
        if (!request_is_path(path))
            return;
        if (*path == '/' && !map_get(directories, path)) {
            map_set(directories, path, alloc_printf("%zu", (*count)++));
            request_add_directory(out, path);
        }
        buffer_append(&places, ",", "%s",
                      *path == '/' ? (char *)map_get(directories, path) : "cache");
    }
    if (binary->elf_machine && request_is_path(name) && places.len < MOST_PLACES_BYTES)
        request_add_search(out, library->number, binary->elf_machine,
                           places.len ? places.data : "-", name);
}

static char *searches_of(const struct binary *binary)
{
    struct buffer out = { 0 };
    struct map directories = { 0 };
    size_t count = 0;
    for (size_t i = 0; i < binary->library_count; i++)
        add_search(&out, &directories, &count, binary, &binary->libraries[i]);
    map_clear(&directories, free);
    return buffer_take(&out);
}

/* A library is asked for by its number. A node with another system keeps its own elsewhere. */
struct request_files libraries_files(const struct binary *binary)
{
    struct request_files files = { .searches = searches_of(binary) };
    for (size_t i = 0; i < binary->library_count; i++) {
        const struct binary_library *library = &binary->libraries[i];
        if (!can_ask(library))
            continue;
        const char *name = basename(library->path);
        add_file(&files, i, alloc_string(library->path));
        if (library->system) {
            add_file(&files, i, alloc_printf("/usr/lib64/%s", name));
            add_file(&files, i, alloc_printf("/usr/lib/%s-linux-gnu/%s", binary->machine, name));
        }
    }
    return files;
}

void libraries_files_clear(struct request_files *files)
{
    for (size_t i = 0; i < files->count; i++)
        free(files->items[i].path);
    free(files->items);
    free(files->searches);
}

static const struct located *copy_on(const struct node *node, size_t library)
{
    bool was_searched;
    return library_copies_find(&node->machine.libraries, library, node->machine.topo->cpu,
                               node->machine.system.glibc, &was_searched);
}

static bool is_amiss_on(const struct binary *binary, size_t library, const struct node *node,
                        library_test *is_amiss)
{
    return node->link.state == NODE_UP &&
           strcmp(node->machine.topo->cpu->machine, binary->machine) == 0 &&
           can_ask(&binary->libraries[library]) &&
           is_amiss(&binary->libraries[library], copy_on(node, library));
}

/* A node's own system library brings its own needs, which are not the front end's. */
bool library_is_missing(const struct binary_library *library, const struct located *copy)
{
    return !copy && (library->direct || !library->system);
}

bool libraries_missing_on(const struct binary *binary, const struct node *node)
{
    for (size_t library = 0; library < binary->library_count; library++)
        if (is_amiss_on(binary, library, node, library_is_missing))
            return true;
    return false;
}

void libraries_check(const struct check_input *input, library_test *is_amiss, struct facts *facts)
{
    const struct binary *binary = input->settings->binary;
    for (size_t i = 0; i < input->cluster->count; i++)
        for (size_t library = 0; library < binary->library_count; library++)
            if (is_amiss_on(binary, library, &input->cluster->nodes[i], is_amiss))
                index_list_add(&facts_only(facts)->nodes, i);
}

char *libraries_text(const struct check_input *input, library_test *is_amiss, library_namer *name)
{
    const struct binary *binary = input->settings->binary;
    const struct node *end = input->cluster->nodes + input->cluster->count;
    struct name_list list = { 0 };
    for (size_t library = 0; library < binary->library_count; library++) {
        const struct node *node = input->cluster->nodes;
        while (node < end && !is_amiss_on(binary, library, node, is_amiss))
            node++;
        if (node == end)
            continue;
        AUTO_FREE char *text = name(&binary->libraries[library], copy_on(node, library));
        name_list_add(&list, text);
    }
    return name_list_finish(&list);
}

void name_list_add(struct name_list *list, const char *name)
{
    if (list->count++ >= MAX_NAMED)
        return;
    buffer_append(&list->text, ", ", "%s", name);
}

char *name_list_finish(struct name_list *list)
{
    if (list->count > MAX_NAMED)
        buffer_printf(&list->text, " and %zu more", list->count - MAX_NAMED);
    return text_clean(buffer_take(&list->text));
}
