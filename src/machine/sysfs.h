/* Has hwloc build a tree from a node's files.
 *
 * hwloc takes its root directory from the environment and may abort on bad files, so this is for a
 * process of its own, with one thread. */
#ifndef RANKTOP_MACHINE_SYSFS_H
#define RANKTOP_MACHINE_SYSFS_H

#include "machine/cpuinfo.h"
#include "protocol/message.h"

/* Write the tree as XML to standard output. Leaves no file behind. */
int sysfs_print_xml(const struct message_files *files, struct error *err);

struct cpuinfo *sysfs_cpuinfo(const struct message_files *files); /* the caller destroys it */

#endif
