/* Whether one job's ranks have mapped the same MPI and fabric libraries. */
#ifndef RANKTOP_FINDINGS_SOFTWARE_H
#define RANKTOP_FINDINGS_SOFTWARE_H

#include "placement/placement.h"

/* The texts are the model's. */
struct software_mismatch {
    const char *odd, *usual; /* paths: one of each kind */
    const char *usual_node;
    size_t *nodes; /* that are unlike most, ascending; the caller frees them */
    size_t node_count;
};

/* Returns whether they differ. */
bool software_compare(const struct cluster *cluster, const struct placement *placement,
                      struct software_mismatch *mismatch);

#endif
