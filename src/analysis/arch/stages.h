/* The stages that fill in a comparison, in the order in which they run. Each has its own file. */
#ifndef RANKTOP_ANALYSIS_ARCH_STAGES_H
#define RANKTOP_ANALYSIS_ARCH_STAGES_H

#include "analysis/arch/comparison.h"
#include "analysis/arch/survey.h"

/* classes, class_of, columns, runs and known. */
void classes_find(struct comparison *comparison, const struct survey *survey);
/* level, march and keep, and the advice on what to build for. */
void targets_advise(struct comparison *comparison, const struct survey *survey,
                    const bool *compatible);
/* The #SBATCH lines that hold a job to `keep`. */
void sbatch_advise(struct comparison *comparison, const struct survey *survey,
                   const struct comparison_options *options);
/* odd, isa-mismatch and front-end-newer. */
void mismatch_find(struct comparison *comparison, const struct survey *survey,
                   enum severity front_end_newer);
/* Each class's strays, topology-mismatch and platform-differs. */
void strays_find(struct comparison *comparison, const struct survey *survey);
/* rows, and the advice that names the nodes for which a cell does not hold. */
void traits_tabulate(struct comparison *comparison, const struct survey *survey);
/* Among those, the rows of one family's features. */
void feature_rows_add(struct comparison *comparison, const struct survey *survey,
                      enum isa_family family);

/* Add a row with no cells filled in. The result lasts until the next addition. */
struct arch_row *comparison_add_row(struct comparison *comparison, const char *section,
                                    const char *label);
/* Add a line of advice, which the comparison takes over. */
void comparison_advise(struct comparison *comparison, char *line);
/* Add a finding about the marked nodes, which takes over `message` and `fix`. */
void comparison_find(struct comparison *comparison, const struct survey *survey, const char *id,
                     enum severity severity, const bool *marks, char *message, char *fix);
/* The subjects of a column, borrowed. */
struct subset comparison_column(const struct comparison *comparison, const struct survey *survey,
                                size_t column);

#endif
