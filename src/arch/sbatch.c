/* The #SBATCH lines that hold a job to the compatible nodes. */
#include <stdlib.h>
#include <string.h>

#include "arch/sinfo.h"
#include "arch/stages.h"
#include "hosts/fold.h"
#include "util/alloc.h"

static void add_directive(struct comparison *comparison, const char *purpose, char *directive)
{
    comparison_advise(comparison, alloc_string(purpose));
    comparison_advise(comparison, directive);
}

/* Both forms of --constraint, or one where they would mean the same. False if there is none. */
static bool add_constraints(struct comparison *comparison, const struct compared_nodes *compared,
                            const struct sinfo *sinfo, bool *elsewhere)
{
    const bool *wanted = comparison->compatible;
    AUTO_FREE char *alike = sinfo_select(sinfo, compared, wanted, comparison->class_of, elsewhere);
    AUTO_FREE char *any =
        alike ? alloc_string(alike) : sinfo_select(sinfo, compared, wanted, NULL, elsewhere);
    const bool found = any != NULL;
    if (any)
        add_directive(comparison, "For any of the compatible nodes:",
                      alloc_printf("#SBATCH --constraint=%s", any));
    if (alike && strchr(alike, '|'))
        add_directive(comparison, "Or, to have all of a job's nodes alike:",
                      alloc_printf("#SBATCH --constraint=[%s]", alike));
    return found;
}

static void add_exclusion(struct comparison *comparison, const struct sinfo *sinfo,
                          struct index_list dropped, const char *purpose)
{
    AUTO_FREE const char **names = alloc_zeroed(dropped.count, sizeof *names);
    for (size_t i = 0; i < dropped.count; i++)
        names[i] = sinfo->names[dropped.items[i]];
    AUTO_FREE char *hosts = fold_hosts(names, dropped.count);
    add_directive(comparison, purpose, alloc_printf("#SBATCH --exclude=%s", hosts));
}

/* For a build that runs everywhere, in a job that should still not mix classes. */
static void add_portable(struct comparison *comparison, const struct compared_nodes *compared,
                         const struct sinfo *sinfo, bool *elsewhere)
{
    AUTO_FREE bool *all = alloc_zeroed(compared->nodes.count, sizeof *all);
    memset(all, true, compared->nodes.count * sizeof *all);
    AUTO_FREE char *alike = sinfo_select(sinfo, compared, all, comparison->class_of, elsewhere);
    if (alike)
        add_directive(comparison,
                      text_label("With -march=%s instead, for any class but all nodes alike:",
                                 comparison->march)
                          .text,
                      alloc_printf("#SBATCH --constraint=[%s]", alike));
}

void sbatch_advise(struct comparison *comparison, const struct compared_nodes *compared,
                   const struct comparison_options *options)
{
    const struct index_list dropped = compared_select(compared, comparison->compatible, false);
    const size_t kept = compared->nodes.count - dropped.count;
    if (kept && (dropped.count || comparison->class_count > 1)) {
        AUTO_CLEAR(sinfo_clear) struct sinfo sinfo = sinfo_read(compared, options->features);
        bool elsewhere = false;
        const bool found = add_constraints(comparison, compared, &sinfo, &elsewhere);
        const char *heading = "To leave the other nodes out:";
        if (found)
            heading = "Or, to leave the others out by name:";
        else if (options->features)
            heading = "No Slurm features select just the compatible nodes. By name:";
        if (dropped.count)
            add_exclusion(comparison, &sinfo, dropped, heading);
        if (dropped.count && comparison->march && !options->compatible)
            add_portable(comparison, compared, &sinfo, &elsewhere);
        if (elsewhere)
            comparison_advise(
                comparison,
                alloc_string("These features also select nodes that were not compared."));
    }
    free(dropped.items);
}
