/* A job's hosts, from the schedulers' variables and from stand-ins for their commands. */
#include "unit.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/batch.h"
#include "registry/allocation.h"
#include "util/alloc.h"
#include "util/text.h"

#define SLURM_JOB(head, state, nodes)                                                              \
    "JobId=" head " JobName=x\n   JobState=" state " Reason=Priority Dependency=(null)\n"          \
    "   ReqNodeList=(null) ExcNodeList=(null)\n   NodeList=n[1-3]\n   NumNodes=3\n" nodes "\n"
#define SLURM_CPUS(nodes, cpus) "     Nodes=" nodes " CPU_IDs=" cpus " Mem=0 GRES=\n"
#define PBS_JOB(state, rest)                                                                       \
    "Job Id: 12.head\n    Job_Name = x\n    job_state = " state "\n" rest "    Hold_Types = n\n"
#define SGE_JOB(number, slots, rest)                                                               \
    "<job_list state=\"running\">\n<JB_job_number>" number "</JB_job_number>\n<slots>" slots       \
    "</slots>\n" rest "</job_list>\n"
#define SGE_QUEUE(host, jobs)                                                                      \
    "<Queue-List>\n<name>all.q@" host "</name>\n"                                                  \
    "<slots_used>9</slots_used>\n" jobs "</Queue-List>\n"

static char directory[] = "/tmp/ranktop-schedulers-XXXXXX";
static struct registry *registry;

static int reset(void **state)
{
    (void)state;
    static const char *const files[] = { "qstat", "scontrol", "sinfo", "bjobs", "nodes" };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        unlink(files[i]);
    clearenv();
    return setenv("PATH", directory, 1);
}

static void write_file(const char *name, const char *text)
{
    FILE *file = fopen(name, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
    chmod(name, 0700);
}

/* A command that prints `output`, or fails with `errors`. With a version, it answers that too. */
static void install(const char *name, const char *version, const char *output, const char *errors)
{
    char *script = alloc_printf("#!/bin/sh\n"
                                "case $1 in --version | -V) echo '%s' >&2; exit %d ;; esac\n"
                                "printf %%s '%s'; printf %%s '%s' >&2; exit %d\n",
                                version ? version : "usage", !version, output, errors, !!*errors);
    write_file(name, script);
    free(script);
}

/* Assert "SCHEDULER ID: HOST SLOTS...", "none" or the error. */
static void assert_finds(const char *id, const char *expected)
{
    struct hostlist hosts = { 0 };
    struct allocation allocation;
    struct error err;
    struct buffer got = { 0 };
    const int result = allocation_find(registry, NULL, id, 60000, &hosts, &allocation, &err);
    if (result == 1)
        buffer_printf(&got, "%s %s:", allocation.plugin->name, allocation.id);
    else
        buffer_printf(&got, "%s", result ? err.text : "none");
    for (size_t i = 0; i < hosts.count; i++)
        buffer_printf(&got, " %s %ld", hosts.hosts[i].name, hosts.hosts[i].slots);
    assert_string_equal(got.data, expected);
    buffer_clear(&got);
    hostlist_clear(&hosts);
}

/* Each step sets the variables of a scheduler that is asked earlier. */
static void test_current_job(void **state)
{
    (void)state;
    setenv("PBS_NODEFILE", "", 1);
    assert_finds(NULL, "none");
    write_file("nodes", "g1 4 all.q@g1 UNDEFINED\n");
    setenv("PE_HOSTFILE", "nodes", 1);
    setenv("JOB_ID", "4", 1);
    assert_finds(NULL, "sge 4: g1 4");
    setenv("LSB_JOBID", "3", 1);
    setenv("LSB_HOSTS", "l1 l1", 1);
    assert_finds(NULL, "lsf 3: l1 2");
    setenv("LSB_MCPU_HOSTS", "l1 4 l2 2 ", 1);
    assert_finds(NULL, "lsf 3: l1 4 l2 2");
    setenv("SLURM_JOB_ID", "2", 1);
    setenv("SLURM_JOB_NODELIST", "s[1-2],t", 1);
    setenv("SLURM_JOB_CPUS_PER_NODE", "8(x2),1", 1);
    assert_finds(NULL, "slurm 2: s1 8 s2 8 t 1");
    setenv("SLURM_JOB_NODELIST_HET_GROUP_0", "s1", 1);
    setenv("SLURM_JOB_NODELIST_HET_GROUP_1", "u", 1);
    setenv("SLURM_JOB_CPUS_PER_NODE_HET_GROUP_1", "4", 1);
    assert_finds(NULL, "slurm 2: s1 1 u 4");
    write_file("nodes", "p1\np1\n");
    setenv("PBS_NODEFILE", "nodes", 1);
    assert_finds(NULL, "slurm 2: s1 1 u 4"); /* Slurm exports that for old scripts */
    setenv("PBS_JOBID", "2", 1);
    assert_finds(NULL, "slurm 2: s1 1 u 4");
    setenv("PBS_JOBID", "9.head", 1);
    assert_finds(NULL, "pbs 9.head: p1 2");
    setenv("PBS_NODEFILE", "gone", 1);
    assert_finds(NULL, "PBS: gone: No such file or directory");
}

static void test_bad_ids(void **state)
{
    (void)state;
    assert_finds("--help", "'--help' is no job id");
    assert_finds("1 2", "'1 2' is no job id");
    assert_finds("", "'' is no job id");
    assert_finds("1", "cannot look up job 1: no scheduler's commands are in PATH");
}

static void test_slurm(void **state)
{
    (void)state;
    install("qstat", NULL, PBS_JOB("R", "    exec_host = wrong/0\n"), "");
    install("bjobs", NULL, "7 RUN wrong\n", "");
    install("scontrol", NULL,
            SLURM_JOB("7", "RUNNING", SLURM_CPUS("n[1-2]", "0-3,8") SLURM_CPUS("n3", "2")), "");
    assert_finds("7", "slurm 7: n1 5 n2 5 n3 1");
    assert_finds("7.0", "slurm 7: n1 5 n2 5 n3 1");
    setenv("SLURM_JOB_ID", "7", 1);
    assert_finds(NULL, "slurm 7: n1 5 n2 5 n3 1");
    install("scontrol", NULL, SLURM_JOB("7", "RUNNING", ""), "");
    assert_finds("7", "slurm 7: n1 1 n2 1 n3 1");
    install("scontrol", NULL, SLURM_JOB("7", "PENDING", ""), "");
    assert_finds("7", "Slurm: job 7 is pending (Priority) and has no nodes yet");
    install("scontrol", NULL, SLURM_JOB("7", "TIMEOUT", SLURM_CPUS("n1", "0")), "");
    assert_finds("7", "Slurm: job 7 has finished (TIMEOUT)");
    install("scontrol", NULL, "", "slurm_load_jobs error: Invalid job id specified\n");
    assert_finds("7", "Slurm: job 7 is unknown: the id is wrong, or the job has finished");
}

static void test_slurm_arrays_and_parts(void **state)
{
    (void)state;
    install("scontrol", NULL,
            SLURM_JOB("5 ArrayJobId=4 ArrayTaskId=1", "RUNNING", SLURM_CPUS("n1", "0")), "");
    assert_finds("4_1", "slurm 5: n1 1");
    install("scontrol", NULL,
            SLURM_JOB("5 ArrayJobId=4 ArrayTaskId=1", "RUNNING", SLURM_CPUS("n1", "0"))
                SLURM_JOB("4 ArrayJobId=4 ArrayTaskId=2", "RUNNING", SLURM_CPUS("n2", "0")),
            "");
    assert_finds("4", "slurm 4: n2 1");
    install("scontrol", NULL,
            SLURM_JOB("5 ArrayJobId=4 ArrayTaskId=1", "RUNNING", "")
                SLURM_JOB("6 ArrayJobId=4 ArrayTaskId=2", "RUNNING", ""),
            "");
    assert_finds("4", "Slurm: job 4 is an array with 2 running tasks: name one, like 4_1");
    install("scontrol", NULL,
            SLURM_JOB("8 HetJobId=8 HetJobOffset=0", "RUNNING", SLURM_CPUS("n1", "0"))
                SLURM_JOB("9 HetJobId=8 HetJobOffset=1", "RUNNING", SLURM_CPUS("n2", "0-1")),
            "");
    assert_finds("8", "slurm 8: n1 1 n2 2");
    install("scontrol", NULL,
            SLURM_JOB("9 HetJobId=8 HetJobOffset=1", "RUNNING", SLURM_CPUS("n2", "0-1")), "");
    assert_finds("8+1", "slurm 8: n2 2");
}

/* Assert the fewest and the most cores of each host, which has 8 cores of 2 threads. */
static void assert_cores(const char *id, const char *expected)
{
    struct session_info info = { .scheduler = alloc_string("slurm") };
    struct allocation allocation;
    struct error err;
    struct buffer got = { 0 };
    struct topo *topo = topo_from_description("package:2 core:4 pu:2", &err);
    assert_non_null(topo);
    assert_int_equal(allocation_find(registry, NULL, id, 60000, &info.hosts, &allocation, &err), 1);
    for (size_t i = 0; i < info.hosts.count; i++) {
        buffer_append(&got, " ", "%d-%d", batch_fewest_cores(&info, i, topo),
                      batch_cores(&info, i, topo));
    }
    assert_string_equal(got.data, expected);
    buffer_clear(&got);
    topo_destroy(topo);
    session_info_clear(&info);
}

static void enter_slurm_job(const char *nodes, const char *cpus)
{
    setenv("SLURM_JOB_ID", "7", 1);
    setenv("SLURM_JOB_NAME", "x", 1);
    setenv("SLURM_JOB_NODELIST", nodes, 1);
    setenv("SLURM_JOB_CPUS_PER_NODE", cpus, 1);
}

static void test_slurm_cores(void **state)
{
    (void)state;
    static const struct {
        const char *node; /* sockets, cores and threads in slurm.conf */
        const char *cpu_ids, *variable, *cores;
    } rows[] = {
        { "2 4 2", "0-15", "16", "8-8" },
        { "2 4 2", "0-15", "8", "8-8" }, /* --hint=nomultithread, or CPUs=8 */
        { "2 4 2", "0-7", "8", "4-4" },
        { "2 4 2", "0-7", "4", "4-4" },
        { "2 4 1", "0-7", "8", "8-8" },
        { "2 4 1", "0-3", "4", "4-4" },
        { "16 1 1", "0-15", "16", "8-8" }, /* only CPUs=16 */
        { "2 8 1", "0-7", "8", "4-4" },
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char *job =
            alloc_printf(SLURM_JOB("7", "RUNNING", SLURM_CPUS("n1", "%s")), rows[i].cpu_ids);
        install("scontrol", NULL, job, "");
        install("sinfo", NULL, text_label("%s n1\n", rows[i].node).text, "");
        free(job);
        enter_slurm_job("n1", rows[i].variable);
        assert_cores(NULL, rows[i].cores);
        assert_cores("7", rows[i].cores);
        assert_finds(NULL, text_label("slurm 7: n1 %s", rows[i].variable).text);
    }
}

static void test_slurm_cores_on_unlike_nodes(void **state)
{
    (void)state;
    install("scontrol", NULL,
            SLURM_JOB("7", "RUNNING", SLURM_CPUS("n[1-2]", "0-3") SLURM_CPUS("n3", "0-5")), "");
    write_file("sinfo", "#!/bin/sh\n[ \"$4\" = '--nodes=n[1-2],n3' ] &&\n"
                        "printf '2 4 2 m[1-2],n1\\n2 4 1 n2\\n2 4 2 n1\\n2 4 0 n3\\n'\n");
    assert_cores("7", "2-2 4-4 3-6");
}

static void test_slurm_cores_without_an_answer(void **state)
{
    (void)state;
    enter_slurm_job("n[1-4]", "16,12,8,1");
    assert_cores(NULL, "8-8 6-6 4-8 1-1");
    enter_slurm_job("n1", "8");
    install("scontrol", NULL, SLURM_JOB("7", "RUNNING", SLURM_CPUS("n1", "0-7")), "");
    install("sinfo", NULL, "", "Access/permission denied\n");
    assert_cores("7", "4-8");
    install("scontrol", NULL, "", "no controller\n");
    setenv("SLURM_THREADS_PER_CORE", "1", 1);
    assert_cores(NULL, "8-8");
    setenv("SLURM_STEP_ID", "0", 1);
    assert_cores(NULL, "4-8");
}

static void test_features(void **state)
{
    (void)state;
    assert_null(allocation_features(registry, 60000));
    install("sinfo", NULL, "a (null)\n", "");
    assert_null(allocation_features(registry, 60000));
    install("sinfo", NULL, "a ib,zen3\na ib,zen3\nb (null)\nc x;y\nd ib", "");
    char *features = allocation_features(registry, 60000);
    assert_string_equal(features, "a ib,zen3\nd ib\n");
    free(features);
    setenv("SINFO_PARTITION", "other", 1);
    write_file("sinfo", "#!/bin/sh\n[ \"$1$SINFO_PARTITION\" = --all ] && echo hidden ib\n");
    features = allocation_features(registry, 60000);
    assert_non_null(features);
    assert_string_equal(features, "hidden ib\n");
    free(features);
}

static void test_pbs(void **state)
{
    (void)state;
    static const char pro[] = "pbs_version = 19.2.8", torque[] = "Version: 6.1.2";
    install("qstat", pro,
            PBS_JOB("R", "    exec_host = node1/0*16+no\n\tde2/0*1\n\t6\n"
                         "    exec_vnode = (node1:ncpus=16)+(node2:ncpus=16)\n"),
            "");
    assert_finds("12", "pbs 12.head: node1 16 node2 16");
    assert_finds("workq", "PBS: job workq is unknown: the id is wrong, or the job has finished");
    install("qstat", torque, PBS_JOB("R", "    exec_host = o1/0-27+o2/0-3,8\n"), "");
    assert_finds("12", "pbs 12.head: o1 28 o2 5");
    install("qstat", torque, PBS_JOB("C", "    exec_host = o1/0\n"), "");
    assert_finds("12", "PBS: job 12 has finished (state C)");
    install("qstat", pro, PBS_JOB("Q", ""), "");
    assert_finds("12", "PBS: job 12 is pending (state Q) and has no nodes yet");
    install("qstat", pro, PBS_JOB("B", ""), "");
    assert_finds("12[]", "PBS: job 12[] is an array: name one of its jobs, like 12[INDEX]");
    install("qstat", pro, "", "qstat: 12.head Job has finished, use -x or -H\n");
    assert_finds("12", "PBS: job 12 has finished");
    install("qstat", pro, "", "qstat: Unknown Job Id 12.head\n");
    install("scontrol", NULL, "", "no controller\nmore\n");
    assert_finds("12", "PBS: job 12 is unknown: the id is wrong, or the job has finished");
    unlink("qstat");
    assert_finds("12", "Slurm: scontrol failed: no controller");
}

static void test_lsf(void **state)
{
    (void)state;
    static const char version[] = "IBM Spectrum LSF 10.1.0.0";
    install("scontrol", NULL, "", "no controller\n");
    install("bjobs", version, "31 RUN 16*a:2b:16*a\n", "");
    assert_finds("31[2]", "lsf 31[2]: a 32 2b 1");
    unlink("scontrol");
    install("bjobs", version, "31 PEND -\n", "");
    assert_finds("31", "LSF: job 31 is pending (PEND) and has no nodes yet");
    install("bjobs", version, "31 DONE a\n", "");
    assert_finds("31", "LSF: job 31 has finished (DONE)");
    install("bjobs", version, "31 RUN a\n31 RUN b\n", "");
    assert_finds("31", "LSF: job 31 is an array: name one of its jobs, like 31[1]");
    install("bjobs", version, "", "Job <31> is not found\n");
    assert_finds("31", "LSF: job 31 is unknown: the id is wrong, or the job has finished");
}

static void test_grid_engine(void **state)
{
    (void)state;
    struct buffer xml = { 0 };
    buffer_printf(&xml, "<job_info>\n<queue_info>\n%s%s</queue_info>\n",
                  SGE_QUEUE("a", SGE_JOB("4", "8", "") SGE_JOB("5", "1", "<tasks>1</tasks>")),
                  SGE_QUEUE("b", SGE_JOB("5", "1", "<tasks>2</tasks>") SGE_JOB("4", "2", "")));
    buffer_printf(&xml, "<job_info>\n%s</job_info>\n</job_info>\n", SGE_JOB("44", "1", ""));
    install("qstat", NULL, xml.data, "");
    buffer_clear(&xml);
    assert_finds("4", "sge 4: a 8 b 2");
    assert_finds("5.2", "sge 5.2: b 1");
    assert_finds("5", "Grid Engine: job 5 is an array: name one of its tasks, like 5.2");
    assert_finds("44", "Grid Engine: job 44 is pending and has no nodes yet");
    assert_finds("6", "Grid Engine: job 6 is unknown: the id is wrong, or the job has finished");
    install("qstat", NULL, "", "unable to contact qmaster\n");
    assert_finds("4", "Grid Engine: qstat failed: unable to contact qmaster");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_current_job, reset),
        cmocka_unit_test_setup(test_bad_ids, reset),
        cmocka_unit_test_setup(test_slurm, reset),
        cmocka_unit_test_setup(test_slurm_arrays_and_parts, reset),
        cmocka_unit_test_setup(test_slurm_cores, reset),
        cmocka_unit_test_setup(test_slurm_cores_on_unlike_nodes, reset),
        cmocka_unit_test_setup(test_slurm_cores_without_an_answer, reset),
        cmocka_unit_test_setup(test_features, reset),
        cmocka_unit_test_setup(test_pbs, reset),
        cmocka_unit_test_setup(test_lsf, reset),
        cmocka_unit_test_setup(test_grid_engine, reset),
    };
    if (!mkdtemp(directory) || chdir(directory) < 0)
        return 1;
    registry = registry_create();
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    registry_destroy(registry);
    reset(NULL);
    rmdir(directory);
    return failed;
}
