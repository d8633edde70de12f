/* What the stages of a comparison share, and its end. */
#include "arch/comparison.h"

#include <stdlib.h>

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
