/* Guesses which word a mistyped one was meant to be. */
#include "cli/guess.h"

#include <string.h>

#include "cli/option_table.h"

/* Levenshtein's distance. */
static size_t distance_between(const char *typed, const char *word)
{
    size_t row[sizeof(struct label)];
    const size_t length = strnlen(word, sizeof row / sizeof *row - 1);
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *typed; typed++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            const size_t changed = *typed == word[i - 1] ? diagonal : diagonal + 1;
            const size_t shifted = 1 + (row[i] < row[i - 1] ? row[i] : row[i - 1]);
            diagonal = row[i];
            row[i] = changed < shifted ? changed : shifted;
        }
    }
    return row[length];
}

void guess_offer(struct guess *guess, const char *word)
{
    const size_t distance = distance_between(guess->typed, word);
    if (distance <= 2 && distance < strlen(word) &&
        (!*guess->best.text || distance < guess->distance)) {
        guess->best = text_label("%s", word);
        guess->distance = distance;
    }
}

struct label guess_text(const struct guess *guess, const char *prefix)
{
    return *guess->best.text ? text_label("; did you mean '%s%s'?", prefix, guess->best.text)
                             : text_label("%s", "");
}

struct label guess_command(const char *typed)
{
    struct guess guess = { .typed = typed };
    for (enum command command = CMD_REPORT; command < CMD_COUNT; command++)
        guess_offer(&guess, command_table[command].name);
    if (strcmp(typed, "status") == 0)
        guess.best = text_label("check");
    return guess_text(&guess, "");
}

struct label guess_unknown_command(const char *typed)
{
    const struct label meant = guess_command(typed);
    return text_label("unknown command or job '%.40s'%s", typed,
                      *meant.text ? meant.text : "; name hosts with -w or -f");
}
