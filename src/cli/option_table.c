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
    { "partition", 'p', "NAME", ONLY(ARCH) | ONLY(HOSTS), "take the nodes of this Slurm partition",
      SETS(SUBJECT, partition) },
    { "replay", 'r', "FILE", REPLAYING | ONLY(SUMMARY) | ONLY(RECORD), "read a recording instead",
      SETS(SUBJECT, replay) },
    { "at", 0, "SECONDS", (REPLAYING & ~ONLY(HOSTS)) | ONLY(DEMO),
      "go to this time in the recording", SETS(SECONDS, at_ms), .most = 365 * DAY },
    { "expect", 0, "POLICY[:LEVEL]", ONLY(CHECK), "fail unless ranks are placed so",
      .kind = OPTION_POLICY },
    { "wait", 0, "SECONDS", ONLY(CHECK), "wait at most so long for a job to start",
      SETS(SECONDS, wait_ms), .most = DAY },
    { "binary", 0, "FILE", ONLY(ARCH), "check whether this program, or directory, runs",
      SETS(SUBJECT, binary) },
    { "all", 0, NULL, ONLY(ARCH), "show also what does not differ", SETS(FLAG, all_rows) },
    { "hostfile-out", 0, "FILE", ONLY(ARCH), "write the compatible hosts",
      SETS(SUBJECT, hostfile_out) },
    { "per", 0, "UNIT", ONLY(STAT), "node (default), socket, core, pu or rank",
      SETS(CHOICE, per), .most = PER_RANK + 1, .choices = stat_unit_names },
    { "output", 'o', "FILE", RECORDING, "record to this file", SETS(SUBJECT, output) },
    { "force", 0, NULL, RECORDING, "overwrite it", SETS(FLAG, force) },
    { "summary", 0, "FILE", ONLY(RUN), "also write the summary there, as JSON",
      SETS(SUBJECT, summary) },
    { "user", 'u', "USER", ONLY(JOBS), "list this user's jobs, not your own", SETS(SUBJECT, user) },
    { "duration", 0, "SECONDS", ONLY(RECORD) | ONLY(WHERE) | ONLY(CHECK), "stop after so long",
      SETS(SECONDS, duration_ms), .most = 365 * DAY },
    { "policy", 0, "POLICY[:LEVEL]", ONLY(PLAN), "scatter, bunch or spread",
      .kind = OPTION_POLICY },
    { "ranks", 'n', "N", ONLY(PLAN), "so many ranks on the node",
      SETS(COUNT, ranks), .least = 1, .most = MAX_PUS },
    { "threads", 0, "T", ONLY(PLAN), "so many cores for each (default 1)",
      SETS(COUNT, threads), .least = 1, .most = MAX_PUS },
    { "topology", 0, "TOPOLOGY", ONLY(PLAN), "an hwloc XML file or synthetic description",
      SETS(SUBJECT, topology) },
    { "json", 0, NULL, DOCUMENTING | ONLY(WHERE) | ONLY(STAT) | UNCONNECTED, "print JSON",
      .kind = OPTION_FORMAT, .most = FORMAT_JSON },
    { "folded", 0, NULL, ONLY(WHERE), "print folded stacks, for flame graph tools", SETS(FLAG, folded) },
    { "csv", 0, NULL, ONLY(STAT), "print CSV", .kind = OPTION_FORMAT, .most = FORMAT_CSV },
    { "svg", 0, NULL, ONLY(REPORT) | ONLY(PLAN) | ONLY(SUMMARY) | ONLY(DEMO),
      "print a picture as SVG", .kind = OPTION_FORMAT, .most = FORMAT_SVG },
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
    [CMD_TOP] = { "", "[COMMAND] [SOURCE] [OPTION...]",
        "Show where a parallel job's ranks are and how busy each core is, live",
        "  ranktop                     inside a job: all its nodes; else pick a job\n"
        "  ranktop -j 4714             a job of yours, from the login node\n"
        "  ranktop -w 'n[01-16]'       these nodes\n" },
    [CMD_REPORT] = { "report", "[SOURCE] [--json | --svg]",
        "Print one picture: trees, ranks, load and findings",
        "  ranktop report -j 4714\n"
        "  ranktop report -f hosts --svg >ticket.svg\n" },
    [CMD_CHECK] = { "check", "[SOURCE] [--expect POLICY[:LEVEL]] [--json]",
        "Say whether a job is fine, slow or hung, and why",
        "  ranktop check -j 4714\n"
        "  mpirun ./solver & ranktop check --wait 30 --expect scatter:socket\n\n"
        "POLICY is scatter, bunch, spread, unbound or irregular; LEVEL is socket, numa,\n"
        "l3 or l2.\n" },
    [CMD_WHERE] = { "where", "[SOURCE] [--duration SECONDS] [--json]",
        "Show where the ranks are in their code, without stopping them",
        "  ranktop where -j 4714\n"
        "  ranktop where -j 4714 --duration 10\n" },
    [CMD_ARCH] = { "arch", "[SOURCE] [--binary FILE] [--json]",
        "Compare the nodes, and say whether a program will run on them",
        "  ranktop arch -w 'n[01-16]'\n"
        "  ranktop arch -f hosts --binary ./solver --hostfile-out good-hosts\n" },
    [CMD_STAT] = { "stat", "[SOURCE] [--per UNIT] [--csv | --json] [INTERVAL [COUNT]]",
        "Print utilisation as sar does, for all nodes at once",
        "  ranktop stat -j 4714 5\n"
        "  ranktop stat --per pu --csv 1 60 >load.csv\n" },
    [CMD_RECORD] = { "record", "[SOURCE] -o FILE [--duration SECONDS]",
        "Record to a file that the other commands can replay",
        "  ranktop record -j 4714 -o job.rt --duration 600\n"
        "  ranktop -r job.rt\n"
        "  ranktop record -r old.rt -o new.rt      copy a recording, with a new index\n" },
    [CMD_RUN] = { "run", "[SOURCE] [-o FILE] -- COMMAND...",
        "Run a command, and sum up its placement and load at the end",
        "  ranktop run -- mpirun ./solver\n"
        "  ranktop run -o job.rt -- srun ./solver\n" },
    [CMD_SUMMARY] = { "summary", "-r FILE [--json | --svg]",
        "Sum up a recorded run, and say what to request next time",
        "  ranktop summary -r job.rt\n"
        "  ranktop summary -r job.rt --svg >ticket.svg\n" },
    [CMD_DIFF] = { "diff", "FILE FILE [--json]", "Put two recorded runs side by side, differences first",
        "  ranktop diff scatter.rt bunch.rt\n" },
    [CMD_JOBS] = { "jobs", "[-u USER] [--json]", "List running batch jobs",
        "  ranktop jobs\n" },
    [CMD_PLAN] = { "plan", "[SOURCE | --topology TOPOLOGY] --policy POLICY -n N",
        "Draw where a policy would put ranks, with the flags for it",
        "  ranktop plan -w n01 --policy scatter -n 8 --threads 4\n"
        "  ranktop plan --topology 'pack:2 l3:1 core:8 pu:2' --policy bunch -n 12\n" },
    [CMD_HOSTS] = { "hosts", "[SOURCE]", "List the hosts and their slots, without connecting",
        "  ranktop hosts -f machinefile\n" },
    [CMD_DEMO] = { "demo", "", "Play a recording of a simulated cluster",
        "  ranktop demo\n" },
};
/* clang-format on */

_Static_assert(COUNT_OF(option_table) <= MAX_OPTIONS, "the tables for getopt_long() are too small");

/* Options that every command takes are listed only where they matter. */
static bool is_listed(const struct option_entry *option, enum command command)
{
    if (!(option->commands >> command & 1))
        return false;
    if (option->commands != EVERY || CONNECTING >> command & 1)
        return true;
    return option->kind >= OPTION_HELP || (command == CMD_DEMO && option->letter != 'v');
}

void help_print(enum command command)
{
    const struct command_entry *entry = &command_table[command];
    printf("Usage: ranktop %s%s%s\n%s.\n", entry->name, *entry->name && *entry->synopsis ? " " : "",
           entry->synopsis, entry->summary);
    for (enum command other = CMD_REPORT; command == CMD_TOP && other < CMD_COUNT; other++)
        printf("%s  %-8s %s\n",
               other == CMD_REPORT ? "\nCommands, each with its own --help:\n" : "",
               command_table[other].name, command_table[other].summary);
    if (WITH_HOSTS >> command & 1)
        printf("\nSOURCE is %s. With none, ranktop takes the nodes of the batch job\n"
               "that it runs in, or else this machine.\n",
               command == CMD_RUN ? "-f, -w or -j" : "-f, -w, -j or -r");
    printf("\nOptions:\n");
    for (const struct option_entry *option = option_table; option->name; option++)
        if (is_listed(option, command))
            printf("  %-4s--%-22s %s\n",
                   option->letter ? text_label("-%c,", option->letter).text : "",
                   text_label("%s %s", option->name, option->value ? option->value : "").text,
                   option->help);
    printf("\nExamples:\n%s\nExit status: 0 fine, 1 a warning of check or arch, 2 wrong usage or "
           "input,\n"
           "3 a node or the job could not be seen. 'man ranktop' tells more.\n",
           entry->examples);
}
