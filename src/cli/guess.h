/* Guesses which word a mistyped one was meant to be. */
#ifndef RANKTOP_CLI_GUESS_H
#define RANKTOP_CLI_GUESS_H

#include "util/text.h"

/* Set `typed`, and zero the rest. */
struct guess {
    const char *typed;
    struct label best; /* the nearest of the words offered so far; empty if none is near */
    size_t distance;
};

void guess_offer(struct guess *guess, const char *word);
/* "; did you mean 'x'?", with the prefix before the word, or "" if there is no guess. */
struct label guess_text(const struct guess *guess, const char *prefix);
struct label guess_command(const char *typed); /* as guess_text(), among the commands */
struct label guess_unknown_command(const char *typed);

#endif
