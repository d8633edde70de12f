/* Nodes compared: their classes, what differs, and what to build for. */
#ifndef RANKTOP_ARCH_COMPARISON_H
#define RANKTOP_ARCH_COMPARISON_H

#include <stdbool.h>
#include <stddef.h>

#include "arch/compared.h"

/* The nodes with one machine type, microarchitecture and set of compiler-emitted ISA flags. */
struct arch_class {
    size_t *members; /* indexes into the profiles, ascending */
    size_t count;
    char *label;     /* short and unique: the names' common stem, such as "epyc" */
    char *hosts;     /* folded */
    size_t outliers; /* members whose sockets, cores, SMT or NUMA are not the commonest in it */
};

enum cell_kind {
    CELL_UNKNOWN,
    CELL_VALUE,
    CELL_YES,
    CELL_NO,
    CELL_PART
}; /* the last of features */

struct arch_cell {
    enum cell_kind kind;
    struct label text;
};

struct arch_row {
    const char *section;     /* "", "Shape", "ISA" or "System"; the rows of one are adjacent */
    char *label;             /* at most 13 characters */
    struct arch_cell *cells; /* one per column, with the commonest value there */
    bool differs;            /* between columns or, for a feature, nodes; unknown does not count */
};

/* The columns are the classes, then the front end if there is one. */
struct comparison {
    struct arch_class *classes; /* largest first */
    size_t class_count;
    size_t *class_of; /* per profile */
    bool *odd;        /* per profile: machine type or compiler-emitted ISA is not the majority's */
    struct arch_row *rows;
    size_t row_count;
    /* [built * columns + target]: whether -march=native code of one column finds its features on
     * another. It means nothing unless both columns are `known`. */
    bool *runs;
    bool *known; /* per column: its instruction set could be read */
    size_t columns;
    const char *isa_version; /* the highest that all nodes reach; NULL if none */
    const char *march;       /* gcc's best for all nodes; NULL if none */
    char **advice;           /* lines to print; those to paste start with "#SBATCH" */
    size_t advice_count;
    size_t target_count; /* so many of them say what to build for */
    size_t action_count; /* so many say what to do; the rest are notes on the table */
    bool *compatible;    /* per profile: the compatible hosts, for --hostfile-out and --exclude= */
    struct compared_nodes compared; /* what it was made from */
};

struct comparison_options {
    const char *features; /* lines of "NODE F1,F2" from sinfo, or NULL */
    bool slurm;           /* give #SBATCH lines */
    /* Per profile, from a binary check. NULL: the nodes that run the front end's -march=native
     * code or, if none does or there is no front end, those that run the largest class's. */
    const bool *compatible;
};

void comparison_destroy(struct comparison *comparison); /* NULL is fine */

/* The index in the cluster of the node behind a profile. */
size_t comparison_node(const struct comparison *comparison, size_t profile);
/* The first node of a column. */
const struct compared_node *comparison_first(const struct comparison *comparison, size_t column);

/* Add a row with no cells filled in. The result lasts until the next addition. */
struct arch_row *comparison_add_row(struct comparison *comparison, const char *section,
                                    const char *label);
/* Add a line of advice, which the comparison takes over. */
void comparison_advise(struct comparison *comparison, char *line);
/* The nodes of a column, borrowed. */
struct index_list comparison_column(const struct comparison *comparison, size_t column);

#endif
