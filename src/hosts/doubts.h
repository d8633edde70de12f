/* Tells the hosts in a file from the other words of a table, a heading or a sentence. */
#ifndef RANKTOP_HOSTS_DOUBTS_H
#define RANKTOP_HOSTS_DOUBTS_H

#include <stdbool.h>
#include <stddef.h>

#include "util/error.h"
#include "util/text.h"

enum slots_form { SLOTS_ABSENT, SLOTS_NUMBER, SLOTS_COLON, SLOTS_SETTING };

/* A word that the grammar takes for a host, before its ranges are expanded. */
struct candidate {
    const char *name;
    enum slots_form slots;
    bool follows_comma;
};

/* A word that is refused if the rest of the line or file speaks against it. */
struct doubt {
    size_t line; /* 0 if there is none */
    struct label word, beside;
};

/* Zeroed is the start of a file. */
struct doubts {
    size_t line; /* the number of the line that is being read, which the caller sets */
    size_t first_line, last_line; /* of those with a host */
    size_t series_line;           /* the last that has two hosts of one series */
    struct label first;           /* the first name of the last line */
    enum slots_form first_slots;
    bool has_numbered, has_lower_case;
    struct doubt certain, column, listed_column, sentence, title;
};

/* Whether a word is a total, a state, an amount or the like, whatever stands beside it. */
bool doubts_is_no_host(const char *name);
void doubts_note(struct doubts *doubts, struct candidate candidate);
/* Fails, with its line in *line, if a word so far is probably no host. */
int doubts_check_line(const struct doubts *doubts, size_t *line, struct error *err);
/* The same at the end of the file. */
int doubts_check_file(const struct doubts *doubts, size_t *line, struct error *err);

#endif
