/* The libraries that start threads, the files of devices, and the variables that steer either.
 * Probes are asked for all of them. */
#ifndef RANKTOP_PROTOCOL_RUNTIMES_H
#define RANKTOP_PROTOCOL_RUNTIMES_H

#include <stdbool.h>

enum runtime {
    RUNTIME_OPENMP,
    RUNTIME_OPENBLAS,
    RUNTIME_MKL,
    RUNTIME_BLIS,
    RUNTIME_JULIA,
    RUNTIME_COUNT
};

struct runtime_info {
    const char *count_variable; /* the variable that sets its number of threads */
    const char *libraries[8];   /* how their file names start; ends with NULL */
};

extern const struct runtime_info runtimes[RUNTIME_COUNT];
/* The variables that make a runtime pin its threads. Ends with NULL. */
extern const char *const pinning_variables[];

enum runtime runtime_of_library(const char *path); /* RUNTIME_COUNT if it is none */
/* Whether "NAME=VALUE" sets a count of threads, pins them, or picks GPUs. */
bool runtime_is_setting(const char *setting);

/* What a process's mapped files show of its MPI, besides the library's path. */
enum mpi_sign {
    MPI_IS_OPEN_MPI,
    MPI_SPEAKS_PMIX,
    MPI_HAS_SITE_PMI,
    MPI_SHARES_MEMORY,
    MPI_SIGN_COUNT
};
extern const char
    *const mpi_signs[MPI_SIGN_COUNT][6]; /* how their names start; each list ends with NULL */
enum mpi_sign mpi_sign_named(const char *start); /* MPI_SIGN_COUNT if it is none */

extern const char *const gpu_variables[]; /* the variables that say which GPUs a process may use */
/* How the names of mapped files start that show a device's use. */
extern const char *const device_files[];
bool runtime_is_device_file(const char *path);

#endif
