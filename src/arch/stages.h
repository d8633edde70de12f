/* The stages that fill in a comparison, in the order in which they run. Each has its own file. */
#ifndef RANKTOP_ARCH_STAGES_H
#define RANKTOP_ARCH_STAGES_H

#include "arch/compared.h"
#include "arch/comparison.h"

/* classes, class_of, columns, runs and known. */
void classes_find(struct comparison *comparison, const struct compared_nodes *compared);
/* isa_version, march and compatible, and the advice on what to build for. */
void targets_advise(struct comparison *comparison, const struct compared_nodes *compared,
                    const bool *compatible);
/* The #SBATCH lines that hold a job to `compatible`. */
void sbatch_advise(struct comparison *comparison, const struct compared_nodes *compared,
                   const struct comparison_options *options);
/* Each class's outliers, and the advice that names them. */
void outliers_find(struct comparison *comparison, const struct compared_nodes *compared);
/* rows, and the advice that names the nodes for which a cell does not hold. */
void rows_add(struct comparison *comparison, const struct compared_nodes *compared);
/* Among those, the rows of one family's features. */
void feature_rows_add(struct comparison *comparison, const struct compared_nodes *compared,
                      enum isa_family family);

#endif
