/* separate-runs: the launcher and the MPI library do not match, so that each copy runs alone. */
#include <string.h>

#include "facts/helpers.h"
#include "facts/waiting.h"
#include "protocol/runtimes.h"

/* The ways in which a rank learns of the others. */
enum { BY_PMI = 1, BY_PMIX = 2, BY_ANY = BY_PMI | BY_PMIX };

static bool has_sign(const struct process *process, enum mpi_sign sign)
{
    return process->program->mpi_signs >> sign & 1;
}

/* -1 for a launcher that may have ways of its own. */
static int offered_by(const struct rank *rank)
{
    const char *launcher = job_launcher_name(rank->job);
    const int by_variables = (process_variable(rank->process, "PMI_RANK") ? BY_PMI : 0) |
                             (process_variable(rank->process, "PMIX_RANK") ? BY_PMIX : 0);
    if (strcmp(launcher, "hydra") == 0 || strcmp(launcher, "intelmpi") == 0)
        return by_variables | BY_PMI;
    if (strcmp(launcher, "openmpi") == 0 && by_variables & BY_PMIX)
        return BY_PMIX;
    return job_is_slurm_step(rank->job) ? by_variables : -1;
}

/* 0 for a library that may have ways of its own. */
static int spoken_by(const struct process *process, const char *library)
{
    static const char *const mpich[] = { "libmpich.so*", "libmpi.so.12*", NULL };
    if (has_sign(process, MPI_HAS_SITE_PMI))
        return 0;
    if (has_sign(process, MPI_IS_OPEN_MPI))
        return has_sign(process, MPI_SPEAKS_PMIX) ? BY_PMIX : 0;
    if (!text_matches(basename(library), mpich) || strstr(library, "/cray/"))
        return 0;
    return has_sign(process, MPI_SPEAKS_PMIX) ? BY_ANY : BY_PMI;
}

/* Until MPI has started, it has loaded neither its parts nor its threads. */
static bool runs_alone(const struct check_input *input, const struct rank *rank)
{
    const char *library = ranks_mpi_library(input->cluster->rules.registry, rank->process);
    const int offered = offered_by(rank), spoken = library ? spoken_by(rank->process, library) : 0;
    return offered >= 0 && spoken && !(offered & spoken) &&
           (rank->process->thread_count > 1 || has_sign(rank->process, MPI_SHARES_MEMORY));
}

static bool are_plain_copies(const struct check_input *input, const struct rank *first,
                             const struct rank *last)
{
    return !input->account->survey.has_mpi && first->can_classify_samples &&
           offered_by(first) >= 0 && first->process->has_worked &&
           strcmp(first->process->program->command, last->process->program->command) == 0;
}

static void run(const struct check_input *input, struct facts *facts)
{
    const struct placement *placement = input->placement;
    const struct rank *first = placement_ranks(input->cluster, placement->parts);
    if (placement->size < 2 || !placement->job->plugin ||
        obstacle_to_waits(input->cluster, &input->cluster->nodes[placement->parts->node]))
        return;
    const bool is_mismatch = runs_alone(input, first);
    if (!is_mismatch &&
        !are_plain_copies(
            input, first,
            placement_rank(input->cluster, placement->ranks[placement->rank_count - 1])))
        return;
    struct fact *fact = facts_add_all_ranks(facts, placement);
    fact->value = (double)placement->size;
    fact->is_mild = !is_mismatch;
}

static char *fix_for(const struct rank *rank, const char *library)
{
    const bool is_open_mpi = has_sign(rank->process, MPI_IS_OPEN_MPI);
    if (job_is_slurm_step(rank->job))
        return alloc_string(
            is_open_mpi
                ? "Use srun --mpi=pmix if 'srun --mpi=list' has it, and else Open MPI's own mpirun."
                : "Use srun --mpi=pmi2.");
    return alloc_printf("Start it with the launcher that came with %s: %s.", library,
                        is_open_mpi ? "Open MPI's mpirun (mpirun.openmpi on Debian)"
                                    : "its mpiexec (mpiexec.mpich on Debian)");
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct job *job = input->placement->job;
    const struct rank *rank = placement_ranks(input->cluster, input->placement->parts);
    const char *library = ranks_mpi_library(input->cluster->rules.registry, rank->process),
               *command = rank->process->program->command;
    const long size = input->placement->size;
    if (facts->items[0]->is_mild)
        return (struct wording){
            .message = alloc_printf("Job %s runs %ld copies of %s, which has loaded no MPI "
                                    "library, so each runs alone.",
                                    job->name, size, command),
            .fix = alloc_string(
                "That is fine if each copy picks its own work. If all do the same, start one."),
        };
    return (struct wording){
        .message =
            alloc_printf("Job %s is %ld separate runs of %s, each as rank 0 of 1: %s has started "
                         "it, but it uses %s, which does not understand that launcher.",
                         job->name, size, command, job_title(job), library),
        .headline = alloc_printf("Each of the %ld copies of %s runs alone", size, command),
        .fix = fix_for(rank, library),
        .promise.kind = PROMISE_CHANGE,
    };
}

const struct check separate_runs_check = {
    .id = "separate-runs",
    .scope = SCOPE_JOB,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .slows_ranks = true,
    .needs_launcher = true,
    .obstacle = obstacle_to_waits,
    .run = run,
    .describe = describe,
};
