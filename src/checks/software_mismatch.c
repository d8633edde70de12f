/* software-mismatch: ranks of one job have mapped different MPI or fabric libraries. A rank that
 * has not mapped one yet, or needs none, differs from nobody. */
#include <assert.h>
#include <string.h>

#include "facts/check.h"
#include "facts/helpers.h"
#include "util/alloc.h"

/* Without the mark that the kernel puts after the path of a file that was replaced. */
static size_t path_length(const char *path)
{
    const char *mark = strstr(path, " (deleted)");
    return mark ? (size_t)(mark - path) : strlen(path);
}

/* Spindle gives each node a copy. */
static bool is_same_file(const char *a, const char *b)
{
    const size_t length = path_length(a);
    return (length == path_length(b) && strncmp(a, b, length) == 0) ||
           (strstr(a, "/spindle") && strstr(b, "/spindle"));
}

/* The library that `process` has for `own`: the same file if it has that, or else a namesake. */
static const char *counterpart(const struct process *process, const char *own)
{
    const char *name = basename(own), *found = NULL;
    for (const char *const *other = process->program->libraries; *other; other++) {
        if (is_same_file(own, *other))
            return *other;
        if (strncmp(name, basename(*other), strcspn(name, ".") + 1) == 0)
            found = *other;
    }
    return found;
}

/* One of its libraries, of MPI or else of the fabric, that `other` has nothing for; or NULL. */
static const char *unmatched(const struct registry *registry, const struct process *process,
                             const struct process *other, bool mpi)
{
    for (const char *const *own = process->program->libraries; *own; own++)
        if (!counterpart(other, *own) && ranks_is_mpi_library(registry, *own) == mpi)
            return *own;
    return NULL;
}

/* Paths of two libraries that stand for each other. */
struct library_pair {
    const char *odd, *usual;
};

/* `odd` is NULL if they do not differ. */
static struct library_pair find_difference(const struct registry *registry,
                                           const struct process *process,
                                           const struct process *usual)
{
    for (const char *const *own = process->program->libraries; *own; own++) {
        const char *other = counterpart(usual, *own);
        if (other && !is_same_file(*own, other))
            return (struct library_pair){ *own, other };
    }
    for (int mpi = 1; mpi >= 0; mpi--) {
        const struct library_pair pair = { unmatched(registry, process, usual, mpi),
                                           unmatched(registry, usual, process, mpi) };
        if (pair.odd && pair.usual)
            return pair;
    }
    return (struct library_pair){ NULL, NULL };
}

/* Boyer and Moore's vote: a rank like most, if most are alike. NULL if none has a library. */
static const struct process *find_usual(const struct check_input *input, size_t *node)
{
    const struct placement *placement = input->placement;
    const struct process *usual = NULL;
    long lead = 0;
    EACH_PART (part, placement) {
        const struct rank *ranks = placement_ranks(input->cluster, part);
        for (size_t i = 0; i < part->placement.count; i++) {
            const struct process *process = ranks[i].process;
            if (!process->program->libraries[0])
                continue;
            if (usual && find_difference(input->cluster->rules.registry, process, usual).odd)
                lead--;
            else
                lead++;
            if (!usual || lead < 0) {
                usual = process;
                *node = part->node;
                lead = 1;
            }
        }
    }
    return usual;
}

static bool are_all_alike(const struct placement *placement)
{
    EACH_PART (part, placement) {
        const struct node_placement *on_node = &part->placement;
        if (on_node->libraries_differ ||
            on_node->libraries_hash != placement->parts->placement.libraries_hash)
            return false;
    }
    return true;
}

static void run(const struct check_input *input, struct facts *facts)
{
    const struct placement *placement = input->placement;
    if (are_all_alike(placement))
        return;
    size_t usual_node;
    const struct process *usual = find_usual(input, &usual_node);
    for (size_t s = 0; usual && s < placement->part_count; s++) {
        const struct rank *ranks = placement_ranks(input->cluster, &placement->parts[s]);
        for (size_t i = 0; i < placement->parts[s].placement.count; i++) {
            if (!find_difference(input->cluster->rules.registry, ranks[i].process, usual).odd)
                continue;
            fact_add_rank(facts_only(facts), &ranks[i]);
            index_list_add(&facts_only(facts)->nodes, placement->parts[s].node);
        }
    }
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct fact *fact = facts->items[0];
    size_t usual_node = 0;
    const struct process *usual = find_usual(input, &usual_node);
    assert(usual);
    const struct library_pair pair =
        find_difference(input->cluster->rules.registry, example_rank(input, fact)->process, usual);
    return (struct wording){
        .message = alloc_printf("Job %s has %s on %s, but %s on %s.", input->placement->job->name,
                                pair.odd, nodes_text(input, fact).text, pair.usual,
                                input->cluster->nodes[usual_node].name),
        .fix = alloc_string(
            "Load the same modules on all nodes, and have the launcher pass LD_LIBRARY_PATH on."),
    };
}

const struct check software_mismatch_check = {
    .id = "software-mismatch",
    .scope = SCOPE_JOB,
    .trigger = ON_BINDING,
    .topic = ABOUT_MACHINES,
    .severity = SEVERITY_WARNING,
    .needs_launcher = true,
    .headline = "The MPI libraries differ",

    .run = run,
    .describe = describe,
};
