/* The ways in which nodes with one CPU can be unlike each other. */
#ifndef RANKTOP_ARCH_OUTLIERS_H
#define RANKTOP_ARCH_OUTLIERS_H

#include "arch/comparison.h"

/* The keys for compared_group(). */
struct label key_shape(const struct compared_node *node);   /* sockets, cores, SMT and NUMA */
struct label key_vendor(const struct compared_node *node);  /* DMI's, unless a placeholder */
struct label key_product(const struct compared_node *node); /* likewise */

/* Set marks[profile] for the nodes that are unlike most others with their CPU model. Unless `text`
 * is NULL, add sentences that say how. */
void outliers_by_topology(const struct comparison *comparison, bool *marks, struct buffer *text);
void outliers_by_platform(const struct comparison *comparison, bool *marks, struct buffer *text);

#endif
