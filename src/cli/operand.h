/* Tells what a word on the command line means that no option names. */
#ifndef RANKTOP_CLI_OPERAND_H
#define RANKTOP_CLI_OPERAND_H

#include "cli/options.h"

/* Whether the word can only be meant as a job or a file, and not as a mistyped command. */
bool operand_is_source(const char *text);
/* Set what it stands for: a job, a recording, a hostfile, the demo, or the program of `arch`.
 * Returns STATUS_CONTINUE, or says what is wrong. */
int operand_take(struct options *options, const char *text);

#endif
