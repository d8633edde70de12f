/* Compares the libraries of one job's ranks. A rank that has not mapped one yet, or needs none,
 * differs from nobody. */
#include "findings/software.h"

#include <string.h>

#include "util/alloc.h"

/* The kernel marks a file that was replaced after its path, and Spindle gives each node a copy. */
static bool is_same_file(const char *a, const char *b)
{
    const size_t length = strcspn(a, " ");
    return (length == strcspn(b, " ") && strncmp(a, b, length) == 0) ||
           (strstr(a, "/spindle") && strstr(b, "/spindle"));
}

/* The library that `process` has for `own`: the same file if it has that, or else a namesake. */
static const char *counterpart(const struct process *process, const char *own)
{
    const char *name = basename(own), *found = NULL;
    for (const char *const *other = process->libraries; *other; other++) {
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
    for (const char *const *own = process->libraries; *own; own++)
        if (!counterpart(other, *own) && ranks_is_mpi_library(registry, *own) == mpi)
            return *own;
    return NULL;
}

static bool differ(const struct registry *registry, const struct process *process,
                   const struct process *model, const char **odd, const char **usual)
{
    for (const char *const *own = process->libraries; *own; own++)
        if ((*usual = counterpart(model, *odd = *own)) && !is_same_file(*odd, *usual))
            return true;
    for (int mpi = 1; mpi >= 0; mpi--)
        if ((*odd = unmatched(registry, process, model, mpi)) &&
            (*usual = unmatched(registry, model, process, mpi)))
            return true;
    return false;
}

static const struct process *process_of(const struct cluster *cluster,
                                        const struct node_share *share, size_t i)
{
    return cluster->nodes[share->node].ranks[share->placement.first + i].process;
}

/* Boyer and Moore's vote: a rank like most, if most are alike. */
static const struct process *elect_model(const struct cluster *cluster,
                                         const struct placement *placement, const char **node)
{
    const struct process *model = NULL;
    const char *odd, *usual;
    long lead = 0;
    for (const struct node_share *share = placement->shares;
         share < placement->shares + placement->share_count; share++) {
        for (size_t i = 0; i < share->placement.count; i++) {
            const struct process *process = process_of(cluster, share, i);
            if (!process->libraries[0])
                continue;
            lead += model && differ(cluster->rules.registry, process, model, &odd, &usual) ? -1 : 1;
            if (!model || lead < 0) {
                model = process;
                *node = cluster->nodes[share->node].name;
                lead = 1;
            }
        }
    }
    return model;
}

bool software_compare(const struct cluster *cluster, const struct placement *placement,
                      struct software_mismatch *mismatch)
{
    *mismatch = (struct software_mismatch){ 0 };
    const struct process *model = elect_model(cluster, placement, &mismatch->usual_node);
    for (size_t p = 0; model && p < placement->share_count; p++) {
        const struct node_share *share = &placement->shares[p];
        const char *odd, *usual;
        for (size_t i = 0; i < share->placement.count; i++) {
            if (!differ(cluster->rules.registry, process_of(cluster, share, i), model, &odd,
                        &usual))
                continue;
            mismatch->odd = odd;
            mismatch->usual = usual;
            *ARRAY_PUSH(mismatch->nodes, mismatch->node_count) = share->node;
            break;
        }
    }
    return mismatch->node_count > 0;
}
