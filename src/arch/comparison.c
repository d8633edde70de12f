/* A comparison's life: its stages in order, what they share, and its end. */
#include "arch/comparison.h"

#include <stdlib.h>

#include "arch/stages.h"
#include "util/alloc.h"

void comparison_advise(struct comparison *comparison, char *line)
{
    *ARRAY_PUSH(comparison->advice, comparison->advice_count) = line;
}

struct arch_row *comparison_add_row(struct comparison *comparison, const char *section,
                                    const char *label)
{
    struct arch_row *row = ARRAY_PUSH(comparison->rows, comparison->row_count);
    row->section = section;
    row->label = alloc_string(label);
    row->cells = alloc_zeroed(comparison->columns, sizeof *row->cells);
    return row;
}

size_t comparison_node(const struct comparison *comparison, size_t profile)
{
    return comparison->compared.all[profile].profile.node;
}

struct index_list comparison_column(const struct comparison *comparison, size_t column)
{
    if (column == comparison->class_count)
        return comparison->compared.front;
    const struct arch_class *class = &comparison->classes[column];
    return (struct index_list){ class->members, class->count };
}

const struct compared_node *comparison_first(const struct comparison *comparison, size_t column)
{
    return compared_first(&comparison->compared, comparison_column(comparison, column));
}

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
        conflicts_mark_odd(comparison, compared);
        outliers_find(comparison, compared);
    }
    rows_add(comparison, compared);
    return comparison;
}

void comparison_destroy(struct comparison *comparison)
{
    if (!comparison)
        return;
    for (size_t i = 0; i < comparison->class_count; i++) {
        free(comparison->classes[i].members);
        free(comparison->classes[i].label);
        free(comparison->classes[i].hosts);
    }
    for (size_t i = 0; i < comparison->row_count; i++) {
        for (size_t column = 0; column < comparison->columns; column++)
            free(comparison->rows[i].cells[column]);
        free(comparison->rows[i].cells);
        free(comparison->rows[i].label);
    }
    for (size_t i = 0; i < comparison->advice_count; i++)
        free(comparison->advice[i]);
    compared_clear(&comparison->compared);
    free(comparison->classes);
    free(comparison->class_of);
    free(comparison->odd);
    free(comparison->rows);
    free(comparison->runs);
    free(comparison->known);
    free(comparison->advice);
    free(comparison->compatible);
    free(comparison);
}
