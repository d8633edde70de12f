/* Which launcher claims which process, and the flags that each advises. */
#include "unit.h"

#include "registry/registry.h"
#include "util/alloc.h"
#include "util/text.h"

#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

static struct registry *registry;

static const struct ranktop_process proxy = {
    .pid = 7,
    .name = "hydra_pmi_proxy",
    .options = LIST("--control-port=front:37821", "--pgid=0"),
};
static const struct ranktop_process wrapper = { .pid = 8, .name = "sh", .parent = &proxy };
static const struct ranktop_process stranger = { .pid = 9, .name = "daemon" };

static const struct ranktop_launcher *launcher_named(const char *name)
{
    size_t at = 0;
    while (at + 1 < registry->count && strcmp(registry->plugins[at]->name, name) != 0)
        at++;
    assert_string_equal(registry->plugins[at]->name, name);
    return registry->plugins[at]->launcher;
}

/* Assert "NAME JOB RANK/SIZE" of each launcher that claims the process. As on a node, a launcher
 * sees only the variables that it declares. */
static void assert_claims(const struct ranktop_process *parent, const char *variables,
                          const char *expected)
{
    struct buffer claims = { 0 };
    for (size_t i = 0; i < registry->count; i++) {
        const struct ranktop_launcher *launcher = registry->plugins[i]->launcher;
        if (!launcher)
            continue;
        const char *seen[16] = { 0 };
        size_t count = 0;
        char *words = alloc_string(variables);
        for (char *rest = words, *word; (word = strsep(&rest, " "));) {
            const struct label name = text_label("%.*s", (int)strcspn(word, "="), word);
            if (text_matches(name.text, launcher->rank_variables) ||
                text_matches(name.text, launcher->variables))
                seen[count++] = word;
        }
        const struct ranktop_process process = { 10, "solver", seen, NULL, parent };
        struct ranktop_rank rank = { 0 };
        if (launcher->identify(&process, &rank)) {
            assert_true(text_matches(rank.variable, launcher->rank_variables));
            buffer_append(&claims, ", ", "%s %s %ld/%ld", registry->plugins[i]->name, rank.job,
                          rank.rank, rank.size);
        }
        free(words);
    }
    assert_string_equal(buffer_text(&claims), expected);
    buffer_clear(&claims);
}

static void test_open_mpi(void **state)
{
    (void)state;
    assert_claims(&stranger,
                  "OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2 OMPI_MCA_ess_base_jobid=3113 "
                  "PMIX_NAMESPACE=3113 PMIX_RANK=1 PMI_RANK=7 SLURM_PROCID=0 SLURM_JOB_ID=5",
                  "openmpi4 3113 1/2, pmix 3113 1/-1");
    assert_claims(NULL,
                  "OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2 PMIX_NAMESPACE=prterun-a-85@1 "
                  "PMIX_RANK=1",
                  "openmpi5 a-85@1 1/2, pmix prterun-a-85@1 1/-1");
    assert_claims(NULL, "OMPI_COMM_WORLD_RANK=1", "");
    assert_true(launcher_named("pmix")->priority < launcher_named("openmpi4")->priority);
    assert_true(launcher_named("pmix")->priority < launcher_named("srun")->priority);
}

static void test_hydra(void **state)
{
    (void)state;
    static const char plain[] = "PMI_RANK=1 PMI_SIZE=2 MPI_LOCALRANKID=0";
    assert_claims(&proxy, plain, "hydra front:37821 1/2");
    assert_claims(&wrapper, plain, "hydra front:37821 1/2");
    assert_claims(&stranger, plain, "");
    assert_claims(&proxy, "PMI_RANK=1", "");
    assert_claims(&proxy, "PMI_ID=3 PMI_PORT=b:42029 MPI_LOCALRANKID=0 PMI_RANK=7 PMI_SIZE=8",
                  "hydra front:37821 3/-1, pmi-other front:37821 7/8");
    struct ranktop_process other = proxy;
    other.options = LIST("--control-port=front:37821", "--pgid=1");
    assert_claims(&other, plain, "hydra front:37821.1 1/2");
    other.options = NULL;
    assert_claims(&other,
                  "PMI_RANK=1 PMI_SIZE=2 MPI_LOCALRANKID=0 "
                  "I_MPI_HYDRA_UUID=31000000-8ae7-6baa-7863-0600b3431d67",
                  "intelmpi 31000000-8ae7 1/2");
}

static void test_weaker_evidence(void **state)
{
    (void)state;
    assert_claims(&proxy, "PMI_RANK=1 PMI_SIZE=2 PMI_FD=6",
                  "hydra front:37821 1/2, pmi-other front:37821 1/2");
    assert_claims(&proxy, "PMI_RANK=1 PMI_SIZE=2 PMI_FD=6 MV2_COMM_WORLD_RANK=1",
                  "hydra front:37821 1/2, hydra-mvapich2 front:37821 1/2, "
                  "pmi-other front:37821 1/2");
    assert_claims(&stranger, "PMI_RANK=1 PMI_SIZE=2 PMI_FD=6", "pmi-other pmi-n2 1/2");
    assert_claims(&stranger, "PMI_RANK=1 PMI_SIZE=2", "");
    assert_claims(&stranger, "MVP_COMM_WORLD_RANK=1 MVP_COMM_WORLD_SIZE=4 MPIRUN_ID=99",
                  "mpirun_rsh3 99 1/4");
    assert_claims(&stranger, "OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=4",
                  "openmpi-other openmpi-n4 1/4");
    assert_claims(&stranger,
                  "PALS_RANKID=1 PALS_APID=2.0 SLURM_JOB_ID=2 SLURM_STEP_ID=0 SLURM_PROCID=1",
                  "srun 2.0 1/-1");
    assert_true(launcher_named("hydra-mvapich2")->priority > launcher_named("hydra")->priority);
    assert_true(launcher_named("pmi-other")->priority < 0);
}

static void test_srun(void **state)
{
    (void)state;
    assert_claims(&stranger,
                  "SLURM_JOB_ID=2 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=1 "
                  "PMI_JOBID=2.0 PMI_RANK=1 PMI_SIZE=2",
                  "srun 2.0 1/2");
    assert_claims(NULL, "SLURM_JOB_ID=2 SLURM_PROCID=0", "");
    assert_claims(NULL, "SLURM_JOB_ID=2 SLURM_PROCID=0 SLURM_STEP_ID=4294967290", "");
    assert_claims(NULL, "SLURM_JOB_ID=2 SLURM_PROCID=0 SLURM_STEP_ID=-5", "");
    assert_claims(NULL, "SLURM_JOB_ID=2 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=5",
                  "srun 2.0 5/-1");
}

static void test_other_launchers(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        { "LAMRANK=1 LAMWORLD=4 LAMJOBID=0:13948", "lam 0:13948 1/4" },
        { "LAMRANK=x LAMWORLD=4 LAMJOBID=0:13948", "" },
        { "MV2_COMM_WORLD_RANK=1 MV2_COMM_WORLD_SIZE=4 MPIRUN_ID=99 PMI_ID=1 PMI_PORT=a:1",
          "mpirun_rsh 99 1/4" },
        { "MPD_JRANK=1 MPD_JSIZE=4 MPD_JID=3@a_47536 PMI_RANK=1", "mpd 3@a_47536 1/4" },
        { "PMI_RANK=1 PMI_SIZE=4 PMI_PORT=a:1 PMI_TOTALVIEW=0",
          "mpd mpd-n4 1/4, pmi-other pmi-n4 1/4" },
        { "PALS_RANKID=1 PALS_APID=8f14e45f-ceea-467f-a0e6-1b2c3d4e5f60 PMI_RANK=1 PMI_SIZE=4",
          "pals 8f14e45f 1/4" },
        { "PALS_RANKID=1 PALS_APID=12 PMI_RANK=0 PMI_SIZE=4", "pals 12 1/-1" },
        { "FLUX_TASK_RANK=1 FLUX_JOB_SIZE=4 FLUX_JOB_ID=\xc6\x92Zx9 PMI_RANK=1", "flux fZx9 1/4" },
        { "FLUX_TASK_RANK=1 FLUX_JOB_SIZE=4 FLUX_JOB_ID=fZx9", "flux fZx9 1/4" },
        { "RANK=1 WORLD_SIZE=4 LOCAL_WORLD_SIZE=2 MASTER_ADDR=a MASTER_PORT=5 "
          "TORCHELASTIC_RUN_ID=none",
          "torchrun a:5 1/4" },
        { "RANK=1 WORLD_SIZE=4 LOCAL_WORLD_SIZE=4 MASTER_ADDR=a MASTER_PORT=5 "
          "TORCHELASTIC_RUN_ID=none",
          "torchrun a:5/9 1/4" },
        { "RANK=1 WORLD_SIZE=4 MASTER_ADDR=a MASTER_PORT=5", "" },
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_claims(&stranger, rows[i][0], rows[i][1]);
}

static void test_helpers_fit_the_kernel_names(void **state)
{
    (void)state;
    for (size_t i = 0; i < registry->count; i++) {
        const struct ranktop_launcher *launcher = registry->plugins[i]->launcher;
        for (const char *const *name = launcher ? launcher->helpers : NULL; name && *name; name++)
            assert_in_range(strcspn(*name, "*"), 1, 15);
    }
}

/* On two sockets of eight two-thread cores. */
static void test_advice(void **state)
{
    (void)state;
    static const struct {
        const char *launcher;
        enum ranktop_goal goal;
        int ranks, threads;
        const char *text; /* NULL for none */
    } rows[] = {
        { "openmpi4", RANKTOP_SCATTER, 5, 1, "--map-by socket --bind-to core" },
        { "openmpi4", RANKTOP_SPREAD, 5, 2,
          "--map-by socket:PE=2 --rank-by socket:fill --bind-to core" },
        { "openmpi4", RANKTOP_BUNCH, 5, 2, "--map-by slot:PE=2 --bind-to core" },
        { "openmpi4", RANKTOP_BUNCH, 4, 3, NULL },
        { "openmpi4", RANKTOP_KEEP_TO, 2, 1, NULL },
        { "openmpi4", RANKTOP_SHARE, 2, 1, "--cpu-set 4-6,9" },
        { "openmpi5", RANKTOP_SHARE, 2, 2, "--map-by pe-list=4,5,6,9" },
        { "openmpi5", RANKTOP_SCATTER, 5, 1, "--map-by package --rank-by slot --bind-to core" },
        { "openmpi5", RANKTOP_KEEP_TO, 4, 1, "--map-by pe-list=4,5,6,9:ordered" },
        { "openmpi5", RANKTOP_KEEP_TO, 5, 1, NULL },
        { "hydra", RANKTOP_SCATTER, 5, 2, "-map-by socket -bind-to core:2" },
        { "hydra", RANKTOP_SPREAD, 4, 3, "-map-by core:4 -bind-to core:3" },
        { "hydra", RANKTOP_SPREAD, 5, 1, NULL },
        { "hydra", RANKTOP_KEEP_TO, 2, 2, "-bind-to user:8+10,12+18" },
        { "intelmpi", RANKTOP_SPREAD, 5, 1, "I_MPI_PIN_DOMAIN=core I_MPI_PIN_ORDER=bunch" },
        { "intelmpi", RANKTOP_BUNCH, 3, 2, "I_MPI_PIN_DOMAIN=4:compact I_MPI_PIN_ORDER=compact" },
        { "intelmpi", RANKTOP_SCATTER, 3, 2, NULL },
        { "mpirun_rsh", RANKTOP_KEEP_TO, 2, 2, "MV2_CPU_MAPPING=8,10:12,18" },
        { "hydra-mvapich2", RANKTOP_SCATTER, 5, 1, "MV2_CPU_BINDING_POLICY=scatter" },
        { "srun", RANKTOP_SPREAD, 2, 3,
          "-c 3 --threads-per-core=1 --cpu-bind=cores -m block:cyclic" },
        { "srun", RANKTOP_SPREAD, 16, 1,
          "-c 1 --threads-per-core=1 --cpu-bind=cores -m block:block" },
        { "srun", RANKTOP_SPREAD, 4, 1, NULL },
        { "flux", RANKTOP_UNBIND, 4, 1, "-o cpu-affinity=off" },
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct ranktop_placement_request request = { .goal = rows[i].goal,
                                                           .level = "socket",
                                                           .domains = 2,
                                                           .ranks = rows[i].ranks,
                                                           .threads = rows[i].threads,
                                                           .smt = 2,
                                                           .cpus = "8,10,12,18",
                                                           .cores = "4-6,9",
                                                           .domain_cores = 8 };
        const struct ranktop_launcher *launcher = launcher_named(rows[i].launcher);
        char text[128];
        assert_int_equal(launcher->advise(&request, text, sizeof text), rows[i].text != NULL);
        if (!rows[i].text)
            continue;
        assert_string_equal(text, rows[i].text);
        assert_false(launcher->advise(&request, text, strlen(rows[i].text)));
    }
}

static void test_flux_is_given_the_whole_size(void **state)
{
    (void)state;
    const struct ranktop_launcher *flux = launcher_named("flux");
    struct ranktop_placement_request request = { .goal = RANKTOP_OWN_CORES,
                                                 .ranks = 3,
                                                 .threads = 2 };
    char text[128];
    assert_false(flux->advise(&request, text, sizeof text));
    request.job_nodes = 4;
    request.job_ranks = 11;
    assert_true(flux->advise(&request, text, sizeof text));
    assert_string_equal(text, "-N 4 -n 11 --cores-per-task=2 -o cpu-affinity=per-task");
    assert_non_null(strstr(flux->replaces(text), "--tasks-per-node"));
    assert_null(flux->replaces("-o cpu-affinity=off"));
    request.job_ranks = 6; /* no node would have 3 */
    assert_false(flux->advise(&request, text, sizeof text));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_open_mpi),        cmocka_unit_test(test_hydra),
        cmocka_unit_test(test_weaker_evidence), cmocka_unit_test(test_srun),
        cmocka_unit_test(test_other_launchers), cmocka_unit_test(test_helpers_fit_the_kernel_names),
        cmocka_unit_test(test_advice),          cmocka_unit_test(test_flux_is_given_the_whole_size),
    };
    registry = registry_create();
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    registry_destroy(registry);
    return failed;
}
