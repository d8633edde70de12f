/* The command line. */
#ifndef RANKTOP_CLI_OPTIONS_H
#define RANKTOP_CLI_OPTIONS_H

#include "cli/log.h"
#include "draw/palette.h"
#include "placement/placement.h"
#include "sections/stat.h"
#include "transport/pool.h"

enum command {
    CMD_TOP,
    CMD_REPORT,
    CMD_CHECK,
    CMD_WHERE,
    CMD_ARCH,
    CMD_STAT,
    CMD_RECORD,
    CMD_RUN,
    CMD_SUMMARY,
    CMD_DIFF,
    CMD_PLAN,
    CMD_JOBS,
    CMD_HOSTS,
    CMD_DEMO,
    CMD_COUNT,
};

enum colour { COLOUR_AUTO, COLOUR_ALWAYS, COLOUR_NEVER };

/* Texts point into argv. A time that was not given, and has no default, is -1. */
struct options {
    enum command command;
    struct source_option {
        int letter; /* 'f' or 'w' */
        const char *text;
    } * sources;
    size_t source_count;
    const char *batch_job, *partition, *replay;
    int64_t at_ms, interval_ms, timeout_ms, wait_ms, duration_ms;
    enum method transport;
    const char *probe, *ssh_config, *process;
    bool accept_new_keys, verbose, ascii, no_mouse, no_sampling, no_nvidia_smi, force, all_rows,
        folded;
    const char *scheduler; /* the plugin that has listed `batch_job`, or NULL */
    bool is_local;         /* this machine is meant, whatever jobs there are */
    bool is_job_bare;      /* `batch_job` stood in place of a command, and may be a mistyped one */
    bool is_program_bare;  /* `process` was an operand, and may run in a batch job */
    bool plays_demo;       /* `replay` is no file */
    enum colour colour;
    long rank_base;
    enum format format;
    const char *output, *page_file; /* -o, where it records and where it prints */
    const char *binary, *hostfile_out, *topology, *user, *summary;
    const char **compared; /* the recordings of `diff` */
    size_t compared_count;
    bool has_interval;    /* an interval was given */
    bool has_expectation; /* of --expect or --policy */
    struct expectation expectation;
    long ranks, threads, count;
    enum stat_unit per;
    char **operands; /* the command of `run` */
    /* A command sets these in its own copy. */
    struct command_info watched; /* the command of `run`, but for its node */
    bool offers_jobs;            /* as a list to pick from, if the user has several */
};

#endif
