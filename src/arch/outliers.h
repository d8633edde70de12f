/* The ways in which nodes with one CPU can be unlike each other. */
#ifndef RANKTOP_ARCH_OUTLIERS_H
#define RANKTOP_ARCH_OUTLIERS_H

#include "arch/compared.h"

/* These are survey keys. */
struct label key_shape(const struct compared_node *node);   /* sockets, cores, SMT and NUMA */
struct label key_vendor(const struct compared_node *node);  /* DMI's, unless a placeholder */
struct label key_product(const struct compared_node *node); /* likewise */

#endif
