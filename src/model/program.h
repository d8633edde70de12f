/* What processes have in common that run one program, as one user and in one cgroup. The ranks of a
 * job share it over all nodes. The functions are for one thread only. */
#ifndef RANKTOP_MODEL_PROGRAM_H
#define RANKTOP_MODEL_PROGRAM_H

#include "machine/cpus.h"
#include "protocol/message.h"

enum { KERNEL_NAME_LENGTH = 15 }; /* to which the kernel cuts the name of a process */

/* Every list ends with NULL. */
struct program {
    /* As its first process was described. `parent`, `start` and `variables` are that one's only. */
    struct message_process described;
    const char *name; /* the kernel's */
    const char *command, *cgroup;
    const char **libraries; /* paths, but for those of the next two */
    uint64_t libraries_hash;
    const char **device_files;        /* the files that the program has mapped */
    unsigned runtimes;                /* which the program has mapped: bit 1 << runtime */
    unsigned mpi_signs;               /* likewise: bit 1 << sign */
    const char *const *cgroups;       /* "CONTROLLER:PATH", in the hierarchies that have metrics */
    hwloc_const_bitmap_t cpuset;      /* of its job's cgroup, or NULL if that has none */
    hwloc_const_bitmap_t step_cpuset; /* of its own cgroup, which may be narrower; or NULL */
    int64_t uid, gid;
    bool readable;            /* the environment could be read */
    bool forked_without_exec; /* so the environment is the parent's */
    bool is_kernel_thread, is_shell, is_interactive;
    size_t references;
};

const struct program *program_acquire(const struct message_process *described);
void program_release(const struct program *program); /* NULL is fine */

#endif
