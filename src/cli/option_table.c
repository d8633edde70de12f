/* The tables of commands and options, and the help that is made from them. */
#include "cli/option_table.h"

#include <stdio.h>

#include "util/alloc.h"
#include "util/text.h"

#define ONLY(command) (1U << CMD_##command)
#define EVERY ((1U << CMD_COUNT) - 1)
#define UNCONNECTED (ONLY(DEMO) | ONLY(SUMMARY) | ONLY(DIFF) | ONLY(JOBS))
#define WITH_HOSTS (EVERY & ~UNCONNECTED)
#define CONNECTING (WITH_HOSTS & ~ONLY(HOSTS))
#define REPLAYING (WITH_HOSTS & ~(ONLY(RECORD) | ONLY(RUN)))
#define RECORDING (ONLY(TOP) | ONLY(RECORD) | ONLY(RUN))
#define PAGING (ONLY(REPORT) | ONLY(CHECK) | ONLY(SUMMARY))
#define DOCUMENTING (ONLY(TOP) | ONLY(REPORT) | ONLY(CHECK) | ONLY(ARCH) | ONLY(PLAN))

#define SETS(what, member) .kind = OPTION_##what, .offset = offsetof(struct options, member)
#define DAY 86400.0
#define MIN_SECONDS 0.05

static const char *const colours[] = { "auto", "always", "never" };

/* clang-format off */
const struct option_entry option_table[] = {
    { "hostfile", 'f', "FILE", WITH_HOSTS, "read hosts from a file of any dialect; - is stdin",
      .kind = OPTION_SOURCE },
    { "hosts", 'w', "LIST", WITH_HOSTS, "use these hosts: n1,n[02-09]", .kind = OPTION_SOURCE },
    { "job", 'j', "ID", WITH_HOSTS, "take the hosts of the job with this id or name",
      SETS(SUBJECT, batch_job) },
    { "partition", 'p', "NAME", ONLY(ARCH) | ONLY(HOSTS) | ONLY(CHECK) | ONLY(JOBS),
      "take this Slurm partition",
      SETS(SUBJECT, partition) },
    { "replay", 'r', "FILE", REPLAYING | ONLY(SUMMARY) | ONLY(RECORD), "read a recording instead",
      SETS(SUBJECT, replay) },
    { "local", 0, NULL, WITH_HOSTS, "take this machine, whatever jobs there are",
      SETS(FLAG, is_local) },
    { "at", 0, "SECONDS", (REPLAYING & ~ONLY(HOSTS)) | ONLY(DEMO),
      "go to this time in the recording", SETS(SECONDS, at_ms), .most = 365 * DAY },
    { "expect", 0, "POLICY[:LEVEL]", ONLY(CHECK), "fail unless ranks are placed so",
      .kind = OPTION_POLICY },
    { "wait", 0, "SECONDS", ONLY(CHECK), "wait at most so long for a job to start",
      SETS(SECONDS, wait_ms), .most = DAY },
    { "binary", 0, "FILE", ONLY(ARCH), "check whether this program, or directory, runs",
      SETS(SUBJECT, binary) },
    { "all", 0, NULL, ONLY(ARCH) | ONLY(REPORT), "show also what is alike", SETS(FLAG, all_rows) },
    { "hostfile-out", 0, "FILE", ONLY(ARCH), "write the compatible hosts",
      SETS(SUBJECT, hostfile_out) },
    { "per", 0, "UNIT", ONLY(STAT), "node (default), socket, core, pu or rank",
      SETS(CHOICE, per), .most = PER_RANK + 1, .choices = stat_unit_names },
    { "output", 'o', "FILE", RECORDING | PAGING,
      "record to this file, or write the page there", SETS(SUBJECT, output) },
    { "force", 0, NULL, RECORDING, "overwrite it", SETS(FLAG, force) },
    { "summary", 0, "FILE", ONLY(RUN), "also write the summary there: FILE.html, or JSON",
      SETS(SUBJECT, summary) },
    { "user", 'u', "USER", ONLY(JOBS) | ONLY(CHECK), "take all running jobs of this user",
      SETS(SUBJECT, user) },
    { "duration", 0, "SECONDS", ONLY(RECORD) | ONLY(WHERE) | ONLY(CHECK), "stop after so long",
      SETS(SECONDS, duration_ms), .most = 365 * DAY },
    { "policy", 0, "POLICY[:LEVEL]", ONLY(PLAN), "scatter, bunch or spread",
      .kind = OPTION_POLICY },
    { "ranks", 'n', "N", ONLY(PLAN), "the number of ranks on the node",
      SETS(COUNT, ranks), .least = 1, .most = MAX_PUS },
    { "threads", 0, "T", ONLY(PLAN), "cores for each rank (default 1)",
      SETS(COUNT, threads), .least = 1, .most = MAX_PUS },
    { "topology", 0, "TOPOLOGY", ONLY(PLAN), "an hwloc XML file or synthetic description",
      SETS(SUBJECT, topology) },
    { "json", 0, NULL, DOCUMENTING | ONLY(WHERE) | ONLY(STAT) | UNCONNECTED, "print JSON",
      .kind = OPTION_FORMAT, .most = FORMAT_JSON },
    { "folded", 0, NULL, ONLY(WHERE), "print folded stacks, for flame graph tools",
      SETS(FLAG, folded) },
    { "csv", 0, NULL, ONLY(STAT), "print CSV", .kind = OPTION_FORMAT, .most = FORMAT_CSV },
    { "svg", 0, NULL, ONLY(REPORT) | ONLY(PLAN) | ONLY(SUMMARY) | ONLY(DEMO),
      "print a picture as SVG", .kind = OPTION_FORMAT, .most = FORMAT_SVG },
    { "html", 0, NULL, PAGING, "print one page to attach", .kind = OPTION_FORMAT,
      .most = FORMAT_HTML },
    { "process", 0, "NAME", CONNECTING, "show this program's processes as ranks",
      .kind = OPTION_PROCESS },
    { "no-sampling", 0, NULL, CONNECTING, "do not sample where the ranks are in their code",
      SETS(FLAG, no_sampling) },
    { "no-nvidia-smi", 0, NULL, CONNECTING, "never run nvidia-smi on a node",
      SETS(FLAG, no_nvidia_smi) },
    { "rank-base", 0, "0|1", CONNECTING | ONLY(DEMO) | ONLY(SUMMARY) | ONLY(DIFF),
      "number ranks from 1, as coarray images are", SETS(COUNT, rank_base), .most = 1 },
    { "interval", 'd', "SECONDS", CONNECTING, "time between samples (default 1)",
      SETS(SECONDS, interval_ms), .least = MIN_SECONDS, .most = DAY },
    { "timeout", 0, "SECONDS", WITH_HOSTS | ONLY(JOBS),
      "give up on a node after so long (default 10)",
      SETS(SECONDS, timeout_ms), .least = MIN_SECONDS, .most = DAY },
    { "transport", 0, "KIND", CONNECTING, "auto (default), libssh, openssh or srun",
      SETS(CHOICE, transport), .most = METHOD_LOCAL, .choices = method_names },
    { "probe", 0, "PROBE", CONNECTING, "auto (default), shell, or a path on the nodes",
      .kind = OPTION_PROBE },
    { "ssh-config", 'F', "FILE", CONNECTING, "use this ssh configuration, as ssh -F does",
      SETS(TEXT, ssh_config) },
    { "accept-new-host-keys", 0, NULL, CONNECTING, "add unknown host keys to known_hosts",
      SETS(FLAG, accept_new_keys) },
    { "ascii", 0, NULL, EVERY, "draw with ASCII only", SETS(FLAG, ascii) },
    { "color", 0, "WHEN", EVERY, "auto (default), always or never",
      SETS(CHOICE, colour), .most = COLOUR_NEVER + 1, .choices = colours },
    { "no-mouse", 0, NULL, ONLY(TOP) | ONLY(DEMO), "leave the mouse to the terminal",
      SETS(FLAG, no_mouse) },
    { "verbose", 'v', NULL, EVERY, "say how each node is reached, and why", SETS(FLAG, verbose) },
    { "help", 'h', NULL, EVERY, "show this help", .kind = OPTION_HELP },
    { "version", 'V', NULL, EVERY, "show the version", .kind = OPTION_VERSION },
    { NULL },
};

const struct command_entry command_table[CMD_COUNT] = {
    [CMD_TOP] = { "", NULL, NULL,
        "  ranktop                     your job, from inside or from the login node\n"
        "  ranktop check 4714          is that job fine?\n"
        "  ranktop check demo          try it on a simulated job\n"
        "  ranktop -w 'n[01-16]'       these nodes\n" },
    [CMD_REPORT] = { "report", "[SOURCE] [--json | --svg]",
        "Print one picture: trees, ranks, load and findings",
        "  ranktop report 4714\n"
        "  ranktop report -f hosts -o nodes.svg\n" },
    [CMD_CHECK] = { "check", "[SOURCE] [--expect POLICY[:LEVEL]] [--json | --html]",
        "Find what slows a job, and how to fix it",
        "  ranktop check 4714\n"
        "  ranktop check 4714 -o ticket.html\n"
        "  ranktop check -p batch\n"
        "  mpirun ./solver & ranktop check --wait 30 --expect scatter:socket\n\n"
        "POLICY is scatter, bunch, spread, unbound or irregular; LEVEL is socket, numa,\n"
        "l3 or l2.\n" },
    [CMD_WHERE] = { "where", "[SOURCE] [--duration SECONDS] [--json]",
        "Show where the ranks are in their code, without stopping them",
        "  ranktop where 4714\n"
        "  ranktop where 4714 --duration 10\n" },
    [CMD_ARCH] = { "arch", "[SOURCE] [PROGRAM] [--json]",
        "Compare the nodes, and say whether a program will run on them",
        "  ranktop arch -w 'n[01-16]'\n"
        "  ranktop arch -f hosts ./solver --hostfile-out good-hosts\n" },
    [CMD_STAT] = { "stat", "[SOURCE] [--per UNIT] [--csv | --json] [INTERVAL [COUNT]]",
        "Print utilisation as sar does, for all nodes at once",
        "  ranktop stat -j 4714 5\n"
        "  ranktop stat --per pu --csv 1 60 >load.csv\n" },
    [CMD_RECORD] = { "record", "[SOURCE] -o FILE [--duration SECONDS]",
        "Record to a file that the other commands can replay",
        "  ranktop record 4714 -o job.rt --duration 600\n"
        "  ranktop job.rt\n"
        "  ranktop record -r old.rt -o new.rt      copy a recording, with a new index\n" },
    [CMD_RUN] = { "run", "[SOURCE] [-o FILE] -- COMMAND...",
        "Run a command, and give the verdict on it at the end",
        "  ranktop run -- mpirun ./solver\n"
        "  ranktop run -o job.rt -- srun ./solver\n" },
    [CMD_SUMMARY] = { "summary", "FILE [--json | --html | --svg]",
        "Sum up a recorded run, and say what to request next time",
        "  ranktop summary job.rt\n"
        "  ranktop summary job.rt -o ticket.html\n" },
    [CMD_DIFF] = { "diff", "FILE FILE... [--json]",
        "Say which layout of a job was fastest, beyond the noise, and why",
        "  ranktop diff scatter.*.rt bunch.*.rt\n" },
    [CMD_JOBS] = { "jobs", "[-u USER] [--json]", "List running batch jobs",
        "  ranktop jobs\n" },
    [CMD_PLAN] = { "plan", "[SOURCE | --topology TOPOLOGY] --policy POLICY -n N",
        "Draw where a policy would put ranks, with the flags for it",
        "  ranktop plan -w n01 --policy scatter -n 8 --threads 4\n"
        "  ranktop plan --topology 'pack:2 l3:1 core:8 pu:2' --policy bunch -n 12\n" },
    [CMD_HOSTS] = { "hosts", "[SOURCE]", "List the hosts and their slots, without connecting",
        "  ranktop hosts -f machinefile\n" },
    [CMD_DEMO] = { "demo", "", "Play a recording of a simulated job that is slow",
        "  ranktop demo\n" },
};
/* clang-format on */

_Static_assert(COUNT_OF(option_table) <= MAX_OPTIONS, "the tables for getopt_long() are too small");

/* Options that many commands take are listed only where they matter. */
static bool is_listed(const struct option_entry *option, enum command command)
{
    if (!(option->commands >> command & 1))
        return false;
    const bool is_about_jobs = option->kind == OPTION_PROCESS ||
                               option->offset == offsetof(struct options, no_nvidia_smi),
               stops_sampling = option->offset == offsetof(struct options, no_sampling);
    if ((command == CMD_WHERE && stops_sampling) ||
        ((command == CMD_PLAN || command == CMD_ARCH) && (stops_sampling || is_about_jobs)))
        return false;
    if (option->commands != EVERY || CONNECTING >> command & 1)
        return true;
    return option->kind >= OPTION_HELP || (command == CMD_DEMO && option->letter != 'v');
}

static void print_commands(void)
{
    printf("Usage: ranktop [COMMAND] [SOURCE] [OPTION...]\n\n"
           "  ranktop [JOB | FILE | -w HOSTS]   watch live, or replay a recording\n"
           "  ranktop check [JOB | FILE]        what is wrong, and the fix\n"
           "  ranktop run -- COMMAND            run it, and get that verdict at the end\n"
           "  ranktop arch [PROGRAM]            will it run on these nodes?\n"
           "  ranktop plan --policy P -n N      the flags for a placement\n"
           "  ranktop diff FILE FILE...         which run was faster, and why\n\n"
           "In more detail, each with its own --help:\n");
    static const enum command others[] = { CMD_REPORT, CMD_WHERE, CMD_SUMMARY, CMD_STAT,
                                           CMD_RECORD, CMD_JOBS,  CMD_HOSTS,   CMD_DEMO };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        printf("  %-8s %s\n", command_table[others[i]].name, command_table[others[i]].summary);
}

/* An option that most commands have is nobody's own. */
static void print_options(enum command command, bool are_own, const char *title)
{
    for (const struct option_entry *option = option_table; option->name; option++) {
        if (!is_listed(option, command) ||
            are_own != (2 * __builtin_popcount(option->commands) <= CMD_COUNT ||
                        option->kind == OPTION_FORMAT))
            continue;
        printf("%s  %-4s--%-22s %s\n", title,
               option->letter ? text_label("-%c,", option->letter).text : "",
               text_label("%s %s", option->name, option->value ? option->value : "").text,
               option->help);
        title = "";
    }
}

void help_print(enum command command)
{
    const struct command_entry *entry = &command_table[command];
    if (command == CMD_TOP)
        print_commands();
    else
        printf("Usage: ranktop %s%s%s\n%s.\n", entry->name, *entry->synopsis ? " " : "",
               entry->synopsis, entry->summary);
    printf("\nExamples:\n%s", entry->examples);
    print_options(command, true, "\nOptions:\n");
    if (WITH_HOSTS >> command & 1)
        printf("\n%s",
               command == CMD_RUN
                   ? "SOURCE is -f, -w or -j. With none, ranktop takes the nodes of the batch "
                     "job\nthat it runs in, or else this machine.\n"
                   : "SOURCE is a job, a recording, -f or -w. With none, ranktop takes the batch "
                     "job\nthat it runs in, or else your running job, or else this machine.\n");
    print_options(command, false, "\nCommon options:\n");
    printf("\nExit status: 0 fine, 1 a warning of check or arch, 2 wrong usage or input,\n"
           "3 a node or the job could not be seen. 'man ranktop' tells more.\n");
}
