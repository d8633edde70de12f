/* Keeps ranktop from writing over a file that it reads, or writing one file twice. */
#ifndef RANKTOP_CLI_OVERWRITE_H
#define RANKTOP_CLI_OVERWRITE_H

#include "cli/options.h"

/* Returns STATUS_CONTINUE, or STATUS_USAGE having said what is wrong. */
int overwrite_check(const struct options *options);
/* Whether the path is an existing file that the command of `run` names too. */
bool overwrite_hits_command(const struct options *options, const char *path);

#endif
