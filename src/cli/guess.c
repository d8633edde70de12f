/* Guesses which word a mistyped one was meant to be. */
#include "cli/guess.h"

#include <string.h>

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
