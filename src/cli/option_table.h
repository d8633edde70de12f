/* The tables of commands and options, and the help that is made from them. */
#ifndef RANKTOP_CLI_OPTION_TABLE_H
#define RANKTOP_CLI_OPTION_TABLE_H

#include "cli/options.h"

/* What an option sets: the member of struct options at `offset`, unless its kind says which. */
enum option_kind {
    OPTION_FLAG,
    OPTION_TEXT,    /* a later one overrides an earlier one, as aliases need */
    OPTION_SUBJECT, /* a text that says what to look at or to write, and so is given once */
    OPTION_SECONDS, /* within `least` and `most`, kept as ms */
    OPTION_COUNT,   /* likewise */
    OPTION_CHOICE,  /* an enum: one of the first `most` of `choices` */
    OPTION_FORMAT,  /* the format `most` */
    OPTION_SOURCE,
    OPTION_POLICY,
    OPTION_PROBE,
    OPTION_PROCESS,
    OPTION_HELP,
    OPTION_VERSION,
};

struct option_entry {
    const char *name;
    char letter;       /* or 0 */
    const char *value; /* what it takes, or NULL */
    unsigned commands; /* bit 1 << command */
    const char *help;
    enum option_kind kind;
    size_t offset;
    double least, most;
    const char *const *choices;
};

struct command_entry {
    const char *name; /* "" for the live view */
    const char *synopsis, *summary, *examples;
};

enum { MAX_OPTIONS = 64 };

extern const struct option_entry option_table[]; /* ends with a NULL name */
extern const struct command_entry command_table[CMD_COUNT];

void help_print(enum command command);

#endif
