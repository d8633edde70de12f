/* The libraries that start threads, the files of devices, and the variables that steer either. */
#include "protocol/runtimes.h"

#include <string.h>

#include "util/text.h"

const struct runtime_info runtimes[RUNTIME_COUNT] = {
    [RUNTIME_OPENMP] = { "OMP_NUM_THREADS",
                         { "libgomp", "libomp.", "libomp-", "libiomp5", "libnvomp", "libcraymp",
                           "libxlsmp" } },
    [RUNTIME_OPENBLAS] = { "OPENBLAS_NUM_THREADS", { "libopenblas", "libscipy_openblas" } },
    [RUNTIME_MKL] = { "MKL_NUM_THREADS", { "libmkl_core" } },
    [RUNTIME_BLIS] = { "BLIS_NUM_THREADS", { "libblis" } },
    [RUNTIME_JULIA] = { "JULIA_NUM_THREADS", { "libjulia." } },
};

const char *const pinning_variables[] = {
    "OMP_PROC_BIND",   "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY", "KMP_HW_SUBSET",
    "JULIA_EXCLUSIVE", NULL
};

const char *const gpu_variables[] = { "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                                      "HIP_VISIBLE_DEVICES", "ZE_AFFINITY_MASK", NULL };
const char *const device_files[] = { "nvidia", "kfd", "libze_intel_gpu", "uverbs", "cxi",
                                     "hfi1_",  NULL };

const char *const mpi_signs[MPI_SIGN_COUNT][6] = {
    [MPI_IS_OPEN_MPI] = { "libopen-pal" },
    [MPI_SPEAKS_PMIX] = { "libpmix" },
    [MPI_HAS_SITE_PMI] = { "libpmi.", "libpmi2.", "libpals" },
    [MPI_SHARES_MEMORY] = { "mpich_shar", "vader_segment", "sm_segment", "Intel_MPI_", "ucx_shm" },
};

enum mpi_sign mpi_sign_named(const char *start)
{
    enum mpi_sign sign = *start == '/' ? MPI_SIGN_COUNT : 0;
    while (sign < MPI_SIGN_COUNT && !text_matches(start, mpi_signs[sign]))
        sign++;
    return sign;
}

bool runtime_is_device_file(const char *path)
{
    for (const char *const *start = device_files; *start; start++)
        if (text_starts(basename(path), *start))
            return true;
    return false;
}

enum runtime runtime_of_library(const char *path)
{
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
        for (const char *const *start = runtimes[runtime].libraries; *start; start++)
            if (text_starts(basename(path), *start))
                return runtime;
    return RUNTIME_COUNT;
}

static bool sets(const char *setting, const char *name)
{
    return text_starts(setting, name) && setting[strlen(name)] == '=';
}

bool runtime_is_setting(const char *setting)
{
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
        if (sets(setting, runtimes[runtime].count_variable))
            return true;
    for (const char *const *name = gpu_variables; *name; name++)
        if (sets(setting, *name))
            return true;
    for (const char *const *name = pinning_variables; *name; name++)
        if (sets(setting, *name))
            return true;
    return false;
}
