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

/* clang-format off */
const struct option_entry option_table[] = {
    { "hostfile", 'f', "FILE", WITH_HOSTS, "read hosts from a file of any dialect; - is stdin" },
    { "hosts", 'w', "LIST", WITH_HOSTS, "use these hosts: n1,n[02-09]" },
    { "job", 'j', "ID", WITH_HOSTS, "take the hosts of the job with this id or name" },
    { "partition", 'p', "NAME", ONLY(ARCH) | ONLY(HOSTS), "take the nodes of this Slurm partition" },
    { "replay", 'r', "FILE", REPLAYING | ONLY(SUMMARY) | ONLY(RECORD), "read a recording instead" },
    { "at", OPT_AT, "SECONDS", (REPLAYING & ~ONLY(HOSTS)) | ONLY(DEMO), "go to this time in the recording" },
    { "expect", OPT_EXPECT, "POLICY[:LEVEL]", ONLY(CHECK), "fail unless ranks are placed so" },
    { "wait", OPT_WAIT, "SECONDS", ONLY(CHECK), "wait at most so long for a job to start" },
    { "binary", OPT_BINARY, "FILE", ONLY(ARCH), "check whether this program, or directory, runs" },
    { "all", OPT_ALL, NULL, ONLY(ARCH), "show also what does not differ" },
    { "hostfile-out", OPT_HOSTFILE_OUT, "FILE", ONLY(ARCH), "write the compatible hosts" },
    { "per", OPT_PER, "UNIT", ONLY(STAT), "node (default), socket, core, pu or rank" },
    { "output", 'o', "FILE", RECORDING, "record to this file" },
    { "force", OPT_FORCE, NULL, RECORDING, "overwrite it" },
    { "summary", OPT_SUMMARY, "FILE", ONLY(RUN), "also write the summary there, as JSON" },
    { "user", 'u', "USER", ONLY(JOBS), "list this user's jobs, not your own" },
    { "duration", OPT_DURATION, "SECONDS", ONLY(RECORD) | ONLY(WHERE), "stop after so long" },
    { "policy", OPT_POLICY, "POLICY[:LEVEL]", ONLY(PLAN), "scatter, bunch or spread" },
    { "ranks", 'n', "N", ONLY(PLAN), "so many ranks on the node" },
    { "threads", OPT_THREADS, "T", ONLY(PLAN), "so many cores for each (default 1)" },
    { "topology", OPT_TOPOLOGY, "TOPOLOGY", ONLY(PLAN), "an hwloc XML file or synthetic description" },
    { "json", OPT_JSON, NULL, DOCUMENTING | ONLY(WHERE) | ONLY(STAT) | UNCONNECTED, "print JSON" },
    { "csv", OPT_CSV, NULL, ONLY(STAT), "print CSV" },
    { "svg", OPT_SVG, NULL, ONLY(REPORT) | ONLY(PLAN) | ONLY(SUMMARY) | ONLY(DEMO), "print a picture as SVG" },
    { "process", OPT_PROCESS, "NAME", CONNECTING, "show this program's processes as ranks" },
    { "no-sampling", OPT_NO_SAMPLING, NULL, CONNECTING, "do not sample where the ranks are in their code" },
    { "no-nvidia-smi", OPT_NO_NVIDIA_SMI, NULL, CONNECTING, "never run nvidia-smi on a node" },
    { "rank-base", OPT_RANK_BASE, "0|1", CONNECTING | ONLY(DEMO) | ONLY(SUMMARY) | ONLY(DIFF), "number ranks from 1, as coarray images are" },
    { "interval", 'd', "SECONDS", CONNECTING, "time between samples (default 1)" },
    { "timeout", OPT_TIMEOUT, "SECONDS", WITH_HOSTS | ONLY(JOBS), "give up on a node after so long (default 10)" },
    { "transport", OPT_TRANSPORT, "KIND", CONNECTING, "auto (default), libssh, openssh or srun" },
    { "probe", OPT_PROBE, "PROBE", CONNECTING, "auto (default), shell, or a path on the nodes" },
    { "ssh-config", 'F', "FILE", CONNECTING, "use this ssh configuration, as ssh -F does" },
    { "accept-new-host-keys", OPT_ACCEPT, NULL, CONNECTING, "add unknown host keys to known_hosts" },
    { "ascii", OPT_ASCII, NULL, EVERY, "draw with ASCII only" },
    { "color", OPT_COLOR, "WHEN", EVERY, "auto (default), always or never" },
    { "no-mouse", OPT_NO_MOUSE, NULL, ONLY(TOP) | ONLY(DEMO), "leave the mouse to the terminal" },
    { "verbose", 'v', NULL, EVERY, "say how each node is reached, and why" },
    { "help", 'h', NULL, EVERY, "show this help" },
    { "version", 'V', NULL, EVERY, "show the version" },
    { NULL, 0, NULL, 0, NULL },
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
        "Say what the placement is, and fail if something is wrong",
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
    return option->id == 'h' || option->id == 'V' ||
           (command == CMD_DEMO && (option->id == OPT_ASCII || option->id == OPT_COLOR));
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
                   option_has_letter(option) ? text_label("-%c,", option->id).text : "",
                   text_label("%s %s", option->name, option->value ? option->value : "").text,
                   option->help);
    printf("\nExamples:\n%s\nExit status: 0 fine, 1 a warning of check or arch, 2 wrong usage or "
           "input,\n"
           "3 a node could not be read. 'man ranktop' tells more.\n",
           entry->examples);
}
