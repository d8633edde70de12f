/* The tables of commands and options, and the help that is made from them. */
#ifndef RANKTOP_CLI_OPTION_TABLE_H
#define RANKTOP_CLI_OPTION_TABLE_H

#include "cli/options.h"

/* An option with a short form has that letter as its id. */
enum {
    OPT_AT = 256,
    OPT_TIMEOUT,
    OPT_TRANSPORT,
    OPT_PROBE,
    OPT_ACCEPT,
    OPT_PROCESS,
    OPT_RANK_BASE,
    OPT_ASCII,
    OPT_COLOR,
    OPT_NO_MOUSE,
    OPT_NO_SAMPLING,
    OPT_NO_NVIDIA_SMI,
    OPT_JSON,
    OPT_CSV,
    OPT_SVG,
    OPT_EXPECT,
    OPT_WAIT,
    OPT_BINARY,
    OPT_ALL,
    OPT_HOSTFILE_OUT,
    OPT_PER,
    OPT_DURATION,
    OPT_FORCE,
    OPT_TOPOLOGY,
    OPT_POLICY,
    OPT_THREADS,
    OPT_SUMMARY,
};

struct option_entry {
    const char *name;
    int id;
    const char *value; /* what it takes, or NULL */
    unsigned commands; /* bit 1 << command */
    const char *help;
};

struct command_entry {
    const char *name; /* "" for the live view */
    const char *synopsis, *summary, *examples;
};

enum { MAX_OPTIONS = 64 };

extern const struct option_entry option_table[]; /* ends with a NULL name */
extern const struct command_entry command_table[CMD_COUNT];

static inline bool option_has_letter(const struct option_entry *option)
{
    return option->id < OPT_AT;
}

void help_print(enum command command);

#endif
