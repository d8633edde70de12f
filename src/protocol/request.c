/* What the front end asks of a probe. docs/security.md promises that this is all. */
#include "protocol/request.h"

#include <fnmatch.h>

#include "hosts/session_info.h"
#include "protocol/constants.h"
#include "protocol/runtimes.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"

enum { MAX_PATH = 4000 };

#define CPU "sys/devices/system/cpu/"
#define EACH_CPU CPU "cpu[0-9]*/"
#define NODE "sys/devices/system/node/"
#define EACH_NUMA_NODE NODE "node[0-9]*/"

/* clang-format off */
/* Recordings are checked against this list too, so a pattern must never be removed. */
static const char *const topology[] = {
    "proc/cpuinfo",
    CPU "online",
    EACH_CPU "online",
    EACH_CPU "topology/core_cpus",
    EACH_CPU "topology/package_cpus",
    EACH_CPU "topology/thread_siblings",
    EACH_CPU "topology/core_siblings",
    EACH_CPU "topology/core_id",
    EACH_CPU "topology/physical_package_id",
    EACH_CPU "cache/index[0-9]/shared_cpu_map",
    EACH_CPU "cache/index[0-9]/level",
    EACH_CPU "cache/index[0-9]/type",
    EACH_CPU "cache/index[0-9]/size",
    NODE "online",
    EACH_NUMA_NODE "cpumap",
    EACH_NUMA_NODE "distance",
    EACH_NUMA_NODE "access[01]/initiators/node[0-9]*",
    NULL,
};

/* Lines of /proc/cpuinfo that differ between equal machines. */
static const char *const ignored[] = {
    "cpu MHz", "bogomips", "BogoMIPS", "clock", "microcode", "Serial", "bugs", "apicid",
    "initial apicid", NULL,
};

static const char *const facts[] = {
    "proc/meminfo MemTotal:",
    (EACH_NUMA_NODE "meminfo MemTotal:"),
    "sys/class/dmi/id/sys_vendor",
    "sys/class/dmi/id/product_name",
    "etc/os-release PRETTY_NAME=",
    "lib64/libc.so.6 release version",
    "lib/*64*-linux-gnu/libc.so.6 release version",
    "sys/module/mlx[45]_core/version",
    "sys/module/hfi1/version",
    "sys/module/efa/version",
    "proc/self/mounts hidepid=",
    "proc/1/comm",
    "proc/sys/kernel/perf_event_paranoid",
    NULL,
};

static const char *const devices[] = {
    "sys/bus/pci/devices/*/class 0x03",
    "sys/bus/pci/devices/*/class 0x12",
    "sys/bus/pci/devices/*/class 0x0207",
    "sys/bus/pci/devices/*/infiniband/*/ports/1/link_layer",
    "sys/bus/pci/devices/*/cxi_user/*/dev",
    NULL,
};

static const char *const device_facts[] = {
    "class", "vendor", "device", "product_name", "local_cpus", "local_cpulist",
    "current_link_speed", "current_link_width", "infiniband/*/ports/*/state",
    "infiniband/*/ports/*/rate", "infiniband_verbs/*/ibdev", "cxi_user/*/dev", NULL,
};

static const char *const driver_facts[] = {
    "proc/driver/nvidia/gpus/*/information Model:",
    "proc/driver/nvidia/gpus/*/information Device Minor:",
    "sys/class/kfd/kfd/topology/nodes/*/gpu_id",
    "sys/class/kfd/kfd/topology/nodes/*/properties domain ",
    "sys/class/kfd/kfd/topology/nodes/*/properties location_id ",
    NULL,
};

static const char *const cpusets[] = {
    "sys/fs/cgroup/cpuset cpuset.effective_cpus",
    "sys/fs/cgroup/cpuset cpuset.cpus",
    "sys/fs/cgroup cpuset.cpus.effective",
    "dev/cpuset cpuset.cpus",
    "dev/cpuset cpus",
    NULL,
};

/* The slots are those of enum traffic. */
static const char *const counters[] = {
    "0 sys/class/infiniband/*/ports/*/counters/port_rcv_data",
    "1 sys/class/infiniband/*/ports/*/counters/port_xmit_data",
    "2 sys/class/net/e*/statistics/rx_bytes",
    "3 sys/class/net/e*/statistics/tx_bytes",
    "2 sys/class/net/p[0-9]*/statistics/rx_bytes",
    "3 sys/class/net/p[0-9]*/statistics/tx_bytes",
    NULL,
};

/* NAME KIND SCOPE PATTERN [KEY]: see docs/protocol.md. Recordings hold the names, so a name must
 * keep its meaning and unit. */
static const char *const metrics[] = {
    "throttled_usec counter cgroup sys/fs/cgroup%/cpu.stat throttled_usec",
    "throttled_time counter cgroup:cpu sys/fs/cgroup/cpu%/cpu.stat throttled_time",
    "cpu_quota limit cgroup sys/fs/cgroup%/cpu.max",
    "cpu_period gauge limited sys/fs/cgroup%/cpu.max *",
    "cpu_quota limit cgroup:cpu sys/fs/cgroup/cpu%/cpu.cfs_quota_us",
    "cpu_period gauge limited:cpu sys/fs/cgroup/cpu%/cpu.cfs_period_us",
    "memory_high limit cgroup sys/fs/cgroup%/memory.high",
    "memory_limit limit cgroup sys/fs/cgroup%/memory.max",
    "memory_throttles counter limited sys/fs/cgroup%/memory.events high",
    "memory_anon gauge limited sys/fs/cgroup%/memory.stat anon",
    "memory_shared gauge limited sys/fs/cgroup%/memory.stat shmem",
    "oom_kills counter limited sys/fs/cgroup%/memory.events oom_kill",
    "memory_limit limit cgroup:memory sys/fs/cgroup/memory%/memory.limit_in_bytes",
    "memory_anon gauge limited:memory sys/fs/cgroup/memory%/memory.stat total_rss",
    "memory_shared gauge limited:memory sys/fs/cgroup/memory%/memory.stat total_shmem",
    "oom_kills counter limited:memory sys/fs/cgroup/memory%/memory.oom_control oom_kill",
    "gpu_busy gauge device sys/bus/pci/devices/*/gpu_busy_percent",
    "gpu_used gauge device sys/bus/pci/devices/*/mem_info_vram_used",
    "gpu_total gauge device sys/bus/pci/devices/*/mem_info_vram_total",
    "slingshot_in counter node sys/class/cxi/*/device/telemetry/hni_sts_rx_ok_octets",
    "slingshot_out counter node sys/class/cxi/*/device/telemetry/hni_sts_tx_ok_octets",
    "efa_in counter node sys/bus/pci/drivers/efa/*/infiniband/*/ports/*/hw_counters/rx_bytes",
    "efa_out counter node sys/bus/pci/drivers/efa/*/infiniband/*/ports/*/hw_counters/tx_bytes",
    "oom_kills counter node proc/vmstat oom_kill",
    "hot_ms counter pu sys/devices/system/cpu/cpu*[05]/thermal_throttle/package_throttle_total_time_ms",
    NULL,
};

/* Only `run` needs these, for the peak of its command's memory. */
static const char *const command_metrics[] = {
    "job_peak gauge job sys/fs/cgroup%/memory.peak",
    "job_cache gauge job sys/fs/cgroup%/memory.stat file",
    "job_shared gauge job sys/fs/cgroup%/memory.stat shmem",
    "job_peak gauge job:memory sys/fs/cgroup/memory%/memory.max_usage_in_bytes",
    "job_cache gauge job:memory sys/fs/cgroup/memory%/memory.stat total_cache",
    "job_shared gauge job:memory sys/fs/cgroup/memory%/memory.stat total_shmem",
    "shared_kib gauge node proc/meminfo Shmem:",
    NULL,
};
/* clang-format on */

static const char *const fabric_libraries[] = { "libfabric.so", "libucp.so", "libpsm2.so",
                                                "libibverbs.so", NULL };

/* Besides the launchers' own libraries: where MPI and its like wait, and their bindings. */
static const char *const mpi_code[] = {
    "libmpi.",     "libmpi_",     "libmpich", "libmpifort",     "libmpicxx",  "libopen_mpi",
    "libopen-pal", "libopen-rte", "mca_",     "hmca_",          "libmca_",    "libevent",
    "libpmi",      "libucp.",     "libuct",   "libucs",         "libucm",     "libucc",
    "libhcoll",    "libocoms",    "libsharp", "libfabric",      "lib*-fi.so", "libpsm2.",
    "libpsm_",     "libpscom",    "libpami",  "libcollectives", "libibverbs", "lib*-rdmav",
    "libmlx",      "libefa",      "libcxi",   "libxpmem",       "libnccl",    "librccl",
    "liboshmem",   NULL,
};
static const char *const system_code[] = { "libc.so", "libc-", "libpthread", "librt.",
                                           "librt-",  "ld-",   "[vdso]",     NULL };

/* Parts of the names of the kernel's functions, by what a thread waits for in them. Where several
 * fit, the last kind counts. The rest goes by the thread's state and its system call. */
static const char *const wait_functions[WAIT_KINDS][16] = {
    [WAIT_FILE] = { "request_wait_answer", "fuse_", "rpc_wait", "nfs", "ptlrpc", "ldlm_",
                    "cl_sync_io", "osc_", "cxiWait", "p9_client", "jbd2", "submit_bio",
                    "folio_wait", "wait_on_page", "io_getevents" },
    [WAIT_PIPE_READ] = { "pipe_read", "wait_for_partner", "fifo_open", "unix_stream_read",
                         "unix_stream_data" },
    [WAIT_PIPE_WRITE] = { "pipe_write" },
    [WAIT_NETWORK] = { "inet_csk_accept", "sk_wait_data", "sk_stream_wait", "tcp_", "ib_uverbs" },
    [WAIT_LOCK] = { "futex", "locks_lock", "flock_lock", "fcntl_setlk", "semtimedop" },
    [WAIT_GPU] = { "kfd_wait", "dma_fence", "i915_", "drm_", "uvm_", "nvidia" },
    [WAIT_TIMER] = { "nanosleep" },
    [WAIT_CHILD] = { "do_wait", "kernel_wait", "vfork", "kernel_clone", "sigsuspend" },
};

static void add_each(struct buffer *out, const char *verb, const char *const *words)
{
    for (; words && *words; words++)
        buffer_printf(out, "* %s %s\n", verb, *words);
}

/* Neither period keeps step with a round time step. One interval alone must give enough samples,
 * and a long one no more than a node can hold. */
static void add_period(struct buffer *out, const struct request_watch *watch)
{
    enum {
        PERIOD_US = 97001,
        BRIEF_PERIOD_US = 5779,
        MOST_PER_INTERVAL = 173,
        MIN_PERIOD_US = 1031
    };
    const long shortest = watch->interval_ms * 1000L / MOST_PER_INTERVAL;
    const long usual = watch->once ? MIN_PERIOD_US : watch->is_brief ? BRIEF_PERIOD_US : PERIOD_US;
    buffer_printf(out, "* sample %ld\n", shortest > usual ? shortest : usual);
}

static void add_sampling(struct buffer *out, const struct request_watch *watch)
{
    for (size_t i = 0; i < watch->registry->count; i++)
        if (watch->registry->plugins[i]->launcher)
            add_each(out, "mpi-code", watch->registry->plugins[i]->launcher->libraries);
    add_each(out, "mpi-code", mpi_code);
    add_each(out, "openmp-code", runtimes[RUNTIME_OPENMP].libraries);
    add_each(out, "system-code", system_code);
    add_period(out, watch);
}

static void add_command(struct buffer *out, const struct request_watch *watch)
{
    const int digits = watch->batch_job ? (int)strspn(watch->batch_job, "0123456789") : 0;
    buffer_printf(out, "* match " COMMAND_VARIABLE "\n");
    buffer_printf(out, "%s pid %d\n", watch->command_node, watch->command_pid);
    if (watch->job_cgroup)
        buffer_printf(out, "* job-cgroup %s\n", watch->job_cgroup);
    if (digits)
        buffer_printf(out, "* job-cgroup *%.*s*\n", digits, watch->batch_job);
    add_each(out, "metric", command_metrics);
}

static void add_watch(struct buffer *out, const struct request_watch *watch)
{
    EACH_POINTER (struct ranktop_plugin, plugin, watch->registry->plugins, watch->registry->count) {
        if (plugin->launcher) {
            add_each(out, "match", plugin->launcher->rank_variables);
            add_each(out, "variable", plugin->launcher->variables);
            add_each(out, "variable", plugin->launcher->binding_variables);
            add_each(out, "option", plugin->launcher->options);
            add_each(out, "library", plugin->launcher->libraries);
        }
        if (plugin->scheduler) {
            const bool is_watched = watch->scheduler && strcmp(watch->scheduler, plugin->name) == 0;
            buffer_printf(out, "* %s %s\n", is_watched ? "match" : "variable",
                          plugin->scheduler->job_variable);
            add_each(out, "variable", plugin->scheduler->variables);
        }
    }
    buffer_printf(out, "* variable RANKTOP_PROBE\n");
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        buffer_printf(out, "* variable %s\n", runtimes[runtime].count_variable);
        add_each(out, "library", runtimes[runtime].libraries);
    }
    buffer_printf(out, "* variable OMP_THREAD_LIMIT\n");
    add_each(out, "variable", pinning_variables);
    add_each(out, "library", fabric_libraries);
    for (enum mpi_sign sign = 0; sign < MPI_SIGN_COUNT; sign++)
        add_each(out, "sign", mpi_signs[sign]);
    for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++)
        add_each(out, text_label("wait %d", kind).text, wait_functions[kind]);
    add_each(out, "library", device_files);
    add_each(out, "variable", gpu_variables);
    if (watch->runs_nvidia_smi)
        buffer_printf(out, "* nvidia-smi\n");
    add_each(out, "cpuset", cpusets);
    add_each(out, "counter", counters);
    add_each(out, "metric", metrics);
    if (watch->samples)
        add_sampling(out, watch);
    if (watch->process)
        buffer_printf(out, "* name %.15s\n", watch->process);
    if (watch->command_node)
        add_command(out, watch);
    buffer_printf(out, "* clock sys/devices/system/cpu/cpu%%/cpufreq/scaling_cur_freq\n");
    buffer_printf(out, "* pack\n");
    if (watch->is_brief)
        buffer_printf(out, "* brief\n* memory 0\n");
    buffer_printf(out, "* watch %d %d\n", watch->interval_ms, watch->once ? 1 : 0);
}

char *request_initial(const struct request_watch *watch, struct request_files files)
{
    struct buffer out = { 0 };
    add_each(&out, "topology", topology);
    add_each(&out, "ignore", ignored);
    add_each(&out, "fact", facts);
    add_each(&out, "device", devices);
    add_each(&out, "device-fact", device_facts);
    add_each(&out, "driver-fact", driver_facts);
    buffer_printf(&out, "* hello\n");
    for (size_t i = 0; i < files.count; i++)
        buffer_printf(&out, "* locate %zu %s\n", files.items[i].number, files.items[i].path);
    buffer_printf(&out, "%s", files.searches ? files.searches : "");
    if (watch)
        add_watch(&out, watch);
    return buffer_take(&out);
}

void request_add_directory(struct buffer *out, const char *path)
{
    buffer_printf(out, "* directory %s\n", path);
}

void request_add_search(struct buffer *out, size_t number, int elf_machine, const char *places,
                        const char *name)
{
    buffer_printf(out, "* resolve %zu %d %s %s\n", number, elf_machine, places, name);
}

char *request_topology(const char *probe)
{
    return alloc_printf("%s files\n", probe);
}

char *request_sample(const char *probe, int interval_ms)
{
    return alloc_printf("%s watch %d 1\n", probe, interval_ms);
}

char *request_interval(const struct request_watch *watch)
{
    struct buffer out = { 0 };
    if (watch->samples)
        add_period(&out, watch);
    buffer_printf(&out, "* interval %d\n", watch->interval_ms);
    return buffer_take(&out);
}

char *request_memory(const char *probe, int pid)
{
    return alloc_printf("%s memory %d\n", probe ? probe : "*", pid);
}

char *request_stacks(int per_interval, int64_t ms)
{
    return alloc_printf("* stacks %d %lld\n", per_interval, (long long)ms);
}

char *request_code(const char *probe, int number, int pid)
{
    return alloc_printf("%s send-code %d %d\n", probe, number, pid);
}

char *request_state(void)
{
    return alloc_string("* state\n");
}

char *request_ping(void)
{
    return alloc_string("* ping\n");
}

char *request_quit(const char *name)
{
    return alloc_printf("@%s quit\n", name);
}

bool request_is_path(const char *path)
{
    return strlen(path) < MAX_PATH && text_is_clean(path);
}

bool request_covers(const char *path)
{
    for (const char *const *pattern = topology; *pattern; pattern++)
        if (fnmatch(*pattern, path, FNM_PATHNAME) == 0)
            return true;
    return false;
}
