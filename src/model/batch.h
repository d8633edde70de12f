/* Which batch job a process belongs to, and what the watched one has on a node. */
#ifndef RANKTOP_MODEL_BATCH_H
#define RANKTOP_MODEL_BATCH_H

#include "hosts/session_info.h"
#include "model/node.h"
#include "registry/registry.h"

struct batch_id {
    char text[128]; /* empty if the process names no job */
};

/* The id as the scheduler's plugin spells it. A NULL scheduler is any. */
struct batch_id batch_id_of(const struct registry *registry, const char *scheduler,
                            const struct process *process);
/* Whether the cgroup is named after the job of that id, or is below one that is. */
bool batch_owns_cgroup(const char *cgroup, const struct session_info *info);
/* Remote shells count, since they may be starting a launcher that we do not know. */
bool batch_is_launcher(const struct registry *registry, const struct process *process);
/* Both need the node's launched ranks to be up to date. */
unsigned batch_command_launchers(const struct node *node, const struct registry *registry,
                                 const struct session_info *info);
struct batch_presence batch_presence_on(const struct node *node, const struct registry *registry,
                                        const struct session_info *info);
/* How many cores the scheduler has given the job on one of its hosts. Where its slots count
 * processes and it says no more, that is only the least. Where Slurm's slots may be threads or
 * cores, it is the most that they can mean, so that no advice gives cores away. */
int batch_cores(const struct session_info *info, size_t host, const struct topo *topo);
/* The same, but the fewest that such slots can mean: for claims that the job has cores to spare. */
int batch_fewest_cores(const struct session_info *info, size_t host, const struct topo *topo);

/* Set `open` to the cpuset of the watched job's processes on a node, or else to the machine. */
void batch_open_cpus(const struct node *node, const struct registry *registry,
                     const struct session_info *info, hwloc_bitmap_t open);
/* Set the name of the rank's job, unless a lower rank has. */
void batch_name_job(const struct rank *rank, const struct registry *registry,
                    const struct session_info *info);

#endif
