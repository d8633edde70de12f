/* Holds each needed symbol version against the file that the node would load. */
#include "binary/linking.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "binary/object.h"
#include "util/alloc.h"
#include "util/text.h"

/* A library as one node has it. */
struct loaded_copy {
    const struct binary_library *library;
    const char *path;
    const struct symbol_versions *versions; /* NULL if they are unknown */
    bool is_seen;                           /* or the front end's copy stands in for it */
};

bool linking_shares_system(const char *glibc)
{
    char ours[64];
    return glibc && confstr(_CS_GNU_LIBC_VERSION, ours, sizeof ours) > 0 &&
           strcmp(ours, text_label("glibc %s", glibc).text) == 0;
}

static struct loaded_copy find_copy(struct linking *linking, const struct binary_library *library,
                                    struct binary_target target)
{
    bool was_searched = false;
    const struct located *copy = target.libraries
                                     ? library_copies_find(target.libraries, library->number,
                                                           target.cpu, target.glibc, &was_searched)
                                     : NULL;
    if (!library->object && !(was_searched && copy && !library->path) && !linking->unread++)
        linking->first_unread = library->name;
    if (was_searched && !copy && library->object && library->direct && !linking->failure) {
        linking->failure = alloc_printf("the loader finds no %s there", library->name);
        linking->fix = alloc_printf(
            "Put %s on a file system that the nodes share, and its folder in LD_LIBRARY_PATH.",
            library->path);
    }
    if (was_searched && copy && copy->is_damaged && !linking->doubt)
        linking->doubt = alloc_printf("%s is no sound library there", copy->path);
    if (was_searched)
        return (struct loaded_copy){ library, copy ? copy->path : NULL,
                                     copy && !copy->is_damaged ? &copy->versions : NULL, true };
    const bool is_ours =
        library->object &&
        (copy ? copy->size == library->size && strcmp(copy->file, library->file) == 0
              : !library->system || linking_shares_system(target.glibc));
    return (struct loaded_copy){ library, library->path,
                                 is_ours ? &library->object->versions : NULL, false };
}

static size_t line_length(const char *line)
{
    return strcspn(line, "\n");
}

static const char *next_line(const char *line)
{
    return line + line_length(line) + 1;
}

static bool has_line(const char *lines, const char *wanted)
{
    for (; *lines; lines = next_line(lines))
        if (strncmp(lines, wanted, line_length(wanted) + 1) == 0)
            return true;
    return false;
}

/* The newest of the same series as GLIBCXX_3.4.29, in brackets; or nothing. */
static struct label newest_like(const char *defined, const char *version)
{
    const size_t series = strcspn(version, "0123456789\n");
    struct label newest = { "" };
    for (const char *line = defined; *line; line = next_line(line)) {
        const struct label name = text_label("%.*s", (int)line_length(line), line);
        if (strncmp(line, version, series) == 0 && strcspn(line, "0123456789\n") == series &&
            strverscmp(name.text, newest.text) > 0)
            newest = name;
    }
    return *newest.text ? text_label(" (it ends at %.60s)", newest.text) : newest;
}

static char *fix_for(const struct loaded_copy *copy, const char *version)
{
    const struct binary_library *ours = copy->library;
    if (text_starts(version, "GLIBC_"))
        return alloc_string(NEWER_GLIBC_FIX);
    if (ours->object && has_line(ours->object->versions.defined, version))
        return alloc_printf("Build it on such a node, or copy the front end's %s to a shared "
                            "folder and put that in LD_LIBRARY_PATH.",
                            ours->path);
    if (ours->system || !ours->path)
        return alloc_printf(
            "Load the module that it was built with, so that its %s is in LD_LIBRARY_PATH.",
            ours->name);
    return alloc_printf("That copy is found through RPATH, LD_LIBRARY_PATH or RUNPATH. Update it, "
                        "or put the folder of the %s that it was built with before it.",
                        ours->name);
}

static const struct loaded_copy *named(const struct loaded_copy *copies, size_t count,
                                       const char *line)
{
    const struct label name = text_label("%.*s", (int)line_length(line), line);
    EACH_ITEM (struct loaded_copy, copy, copies, count) {
        const struct object *object = copy->library->object;
        if (strcmp(basename(copy->library->name), name.text) == 0 ||
            (object && object->soname && strcmp(object->soname, name.text) == 0))
            return copy;
    }
    return NULL;
}

/* The loader lets a library pass that defines no version at all. An unseen glibc is judged by its
 * number. */
static void check_needs(struct linking *linking, const char *path, const char *needed,
                        bool is_system, const struct loaded_copy *copies, size_t count)
{
    for (const char *file = needed; *file && !linking->failure; file = next_line(next_line(file))) {
        const char *version = next_line(file);
        const struct loaded_copy *copy = named(copies, count, file);
        if (!copy || !copy->path ||
            (!copy->is_seen && copy->library->system && text_starts(version, "GLIBC_")))
            continue;
        if (!copy->versions && !is_system && !linking->doubt)
            linking->doubt =
                alloc_printf("the node's %s was not read, so its symbol versions are unknown",
                             copy->library->name);
        if (copy->versions && !*copy->versions->defined && !*copy->versions->needed &&
            !linking->doubt)
            linking->doubt = alloc_printf(
                "%s has no symbol versions at all, at which some loaders stop", copy->path);
        if (!copy->versions || !*copy->versions->defined ||
            has_line(copy->versions->defined, version))
            continue;
        linking->failure = alloc_printf("%s needs %.*s, which %s lacks%s", basename(path),
                                        (int)line_length(version), version, copy->path,
                                        newest_like(copy->versions->defined, version).text);
        linking->fix = fix_for(copy, version);
    }
}

struct linking linking_check(const struct binary *binary, struct binary_target target)
{
    struct linking linking = { 0 };
    const size_t count = binary->library_count;
    AUTO_FREE struct loaded_copy *copies = alloc_zeroed(count, sizeof *copies);
    for (size_t i = 0; i < count; i++) {
        copies[i] = find_copy(&linking, &binary->libraries[i], target);
        linking.saw_glibc |= copies[i].is_seen && copies[i].versions &&
                             strcmp(binary->libraries[i].name, "libc.so.6") == 0;
    }
    if (object_uses_musl(binary->object))
        return linking;
    if (target.libraries && target.libraries->is_cut && !linking.doubt)
        linking.doubt = alloc_string("the node's answers on its libraries are too long");
    check_needs(&linking, binary->path, binary->object->versions.needed, false, copies, count);
    EACH_ITEM (struct loaded_copy, copy, copies, count)
        if (copy->versions)
            check_needs(&linking, copy->path, copy->versions->needed, copy->library->system, copies,
                        count);
    return linking;
}

void linking_clear(struct linking *linking)
{
    free(linking->failure);
    free(linking->fix);
    free(linking->doubt);
}
