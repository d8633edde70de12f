/* Reads the command line. */
#ifndef RANKTOP_CLI_PARSE_H
#define RANKTOP_CLI_PARSE_H

#include "cli/options.h"

/* Returns STATUS_CONTINUE, or the status to end with, having printed the help or what is wrong. */
int options_parse(struct options *options, int argc, char **argv);
void options_clear(struct options *options);

#endif
