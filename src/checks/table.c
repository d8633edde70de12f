/* The table of checks. */
#include "checks/table.h"

/* clang-format off */
#define EACH_CHECK(ROW) \
    ROW(oom_kill_check) \
    ROW(rank_died_check) \
    ROW(rank_stopped_check) \
    ROW(no_progress_check) \
    ROW(separate_runs_check) \
    ROW(memory_limit_check) \
    ROW(shared_cpu_check) \
    ROW(shared_core_check) \
    ROW(spans_domains_check) \
    ROW(slow_cores_check) \
    ROW(threads_confined_check) \
    ROW(cpu_quota_check) \
    ROW(foreign_load_check) \
    ROW(waiting_for_cpu_check) \
    ROW(remote_memory_check) \
    ROW(shared_gpu_check) \
    ROW(far_device_check) \
    ROW(slow_clock_check) \
    ROW(io_bound_check) \
    ROW(pipeline_bound_check) \
    ROW(thread_imbalance_check) \
    ROW(lock_bound_check) \
    ROW(load_imbalance_check) \
    ROW(mpi_bound_check) \
    ROW(isa_mismatch_check) \
    ROW(front_end_newer_check) \
    ROW(topology_mismatch_check) \
    ROW(device_mismatch_check) \
    ROW(slow_link_check) \
    ROW(platform_differs_check) \
    ROW(software_mismatch_check) \
    ROW(hidden_ranks_check) \
    ROW(unbound_check) \
    ROW(missing_rank_check) \
    ROW(duplicate_rank_check) \
    ROW(idle_rank_check) \
    ROW(idle_node_check) \
    ROW(unused_cores_check) \
    ROW(idle_gpu_check) \
    ROW(time_lost_check) \
    ROW(library_missing_check) \
    ROW(library_differs_check) \
    ROW(library_unresolved_check) \
    ROW(unexpected_placement_check) \
    ROW(no_ranks_check)
/* clang-format on */

#define DECLARATION(name) extern const struct check name;
#define ADDRESS(name) &(name),

EACH_CHECK(DECLARATION)
const struct check *const checks[] = { EACH_CHECK(ADDRESS) NULL };
_Static_assert(sizeof checks / sizeof *checks <= MAX_CHECKS, "raise MAX_CHECKS");
