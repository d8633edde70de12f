/* Reads the values of options, and says what is wrong with them. `name` is the option's. */
#ifndef RANKTOP_CLI_VALUES_H
#define RANKTOP_CLI_VALUES_H

#include <stdint.h>

#include "cli/log.h"

/* Both return STATUS_CONTINUE or STATUS_USAGE. */
int value_seconds(const char *name, const char *text, double least, double most, int64_t *ms);
int value_count(const char *name, const char *text, long least, long most, long *count);
/* The index of the text among so many words, or -1. */
int value_choice(const char *name, const char *text, const char *const *words, int count);

#endif
