/* Compares the nodes' copies of a program's libraries with the front end's. */
#include "findings/libraries.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "util/alloc.h"
#include "util/buffer.h"

enum { MAX_PATH = 4000, MAX_NAMED = 4 };

/* A request is one line. */
static bool can_ask(const struct binary_library *library)
{
    char *copy = library->path ? text_clean(alloc_string(library->path)) : NULL;
    const bool plain = copy && strcmp(copy, library->path) == 0 && strlen(copy) < MAX_PATH;
    free(copy);
    return plain;
}

/* A library is asked for by its number. A node with another system keeps its own elsewhere. */
char *libraries_requests(const struct binary *binary)
{
    struct buffer out = { 0 };
    for (size_t i = 0; i < binary->library_count; i++) {
        const struct binary_library *library = &binary->libraries[i];
        if (!can_ask(library))
            continue;
        const char *name = basename(library->path);
        buffer_printf(&out, "* locate %zu %s\n", i, library->path);
        if (library->system)
            buffer_printf(&out,
                          "* locate %zu /usr/lib64/%s\n* locate %zu /usr/lib/%s-linux-gnu/%s\n", i,
                          name, i, binary->machine, name);
    }
    return buffer_take(&out);
}

static const struct located *located_on(const struct node *node, size_t library)
{
    const struct label number = text_label("%zu", library);
    for (size_t i = 0; i < node->located_count; i++)
        if (strcmp(node->located[i].name, number.text) == 0)
            return &node->located[i];
    return NULL;
}

struct lapse {
    struct buffer names;
    size_t count;
};

static void note(struct lapse *lapse, const char *words)
{
    if (lapse->count++ >= MAX_NAMED)
        return;
    buffer_separate(&lapse->names, ", ");
    buffer_printf(&lapse->names, "%s", words);
}

static void report(struct findings *findings, const struct cluster *cluster, struct lapse *lapse,
                   const bool *nodes, bool missing)
{
    if (!lapse->count)
        return;
    struct finding *finding =
        findings_add(findings, missing ? "library-missing" : "library-differs",
                     missing ? SEVERITY_WARNING : SEVERITY_INFO, NULL,
                     alloc_string(missing ? "Put it on a file system that the nodes share, load "
                                            "its module there, or link it statically."
                                          : "If these are MPI or fabric libraries, build on such a "
                                            "node, or ask your site to bring them in line."));
    for (size_t i = 0; i < cluster->count; i++)
        if (nodes[i])
            finding_add_node(finding, i);
    char *names = cluster_fold(cluster, finding->nodes, finding->node_count);
    finding->message = text_clean(alloc_printf(
        "%s on %s: %s%s.", missing ? "Not found" : "Not the front end's version",
        text_shorten(names, 60).text, lapse->names.data,
        lapse->count > MAX_NAMED ? text_label(" and %zu more", lapse->count - MAX_NAMED).text
                                 : ""));
    free(names);
    buffer_clear(&lapse->names);
}

static void report_unresolved(struct findings *findings, const struct binary *binary)
{
    struct lapse lapse = { 0 };
    for (size_t i = 0; i < binary->library_count; i++)
        if (!binary->libraries[i].path)
            note(&lapse, binary->libraries[i].name);
    if (lapse.count)
        findings_add(findings, "library-unresolved", SEVERITY_INFO,
                     text_clean(alloc_printf("Not found on the front end, and so not checked: %s.",
                                             lapse.names.data)),
                     alloc_string("Load the modules that the job loads, and run this again."));
    buffer_clear(&lapse.names);
}

/* A node's own system library brings its own needs, which are not the front end's. */
static bool is_needed(const struct binary_library *library)
{
    return can_ask(library) && (library->direct || !library->system);
}

void libraries_compare(struct findings *findings, const struct binary *binary,
                       const struct cluster *cluster)
{
    struct lapse missing = { 0 }, differing = { 0 };
    bool *lacks = alloc_zeroed(cluster->count, sizeof *lacks),
         *differs = alloc_zeroed(cluster->count, sizeof *differs);
    for (size_t l = 0; l < binary->library_count; l++) {
        const struct binary_library *library = &binary->libraries[l];
        char *real = can_ask(library) ? realpath(library->path, NULL) : NULL;
        struct stat own;
        bool lacked = false, differed = false;
        for (size_t i = 0; real && stat(real, &own) == 0 && i < cluster->count; i++) {
            const struct node *node = &cluster->nodes[i];
            const struct located *copy = located_on(node, l);
            if (node->state != NODE_UP || strcmp(node->topo->cpu->machine, binary->machine) != 0)
                continue;
            if (!copy && is_needed(library)) {
                lacks[i] = lacked = true;
            } else if (copy &&
                       (copy->size != own.st_size || strcmp(copy->file, basename(real)) != 0)) {
                if (!differed)
                    note(&differing, strcmp(copy->file, basename(real))
                                         ? text_label("%s for %s", copy->file, basename(real)).text
                                         : text_label("another build of %s", copy->file).text);
                differs[i] = differed = true;
            }
        }
        if (lacked)
            note(&missing, library->path);
        free(real);
    }
    report(findings, cluster, &missing, lacks, true);
    report(findings, cluster, &differing, differs, false);
    report_unresolved(findings, binary);
    free(lacks);
    free(differs);
}
