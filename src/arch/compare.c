/* Compares nodes: runs the stages in order. */
#include "arch/compare.h"

#include "arch/conflicts.h"
#include "arch/stages.h"
#include "util/alloc.h"

struct comparison *comparison_create(const struct profile *profiles, size_t count,
                                     const struct profile *front_end,
                                     const struct comparison_options *options)
{
    struct comparison *comparison = alloc_zeroed(1, sizeof *comparison);
    comparison->class_of = alloc_zeroed(count, sizeof *comparison->class_of);
    comparison->odd = alloc_zeroed(count, sizeof *comparison->odd);
    comparison->compatible = alloc_zeroed(count, sizeof *comparison->compatible);

    comparison->compared = compared_create(profiles, count, front_end);
    const struct compared_nodes *compared = &comparison->compared;
    classes_find(comparison, compared);
    if (count) {
        targets_advise(comparison, compared, options->compatible);
        if (options->slurm)
            sbatch_advise(comparison, compared, options);
        comparison->action_count = comparison->advice_count;
        conflicts_mark(compared, CONFLICT_WITH_MAJORITY, comparison->odd);
        outliers_find(comparison, compared);
    }
    rows_add(comparison, compared);
    return comparison;
}
