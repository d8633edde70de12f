/* The nodes under comparison, and sets and groups of them. */
#ifndef RANKTOP_ANALYSIS_ARCH_SURVEY_H
#define RANKTOP_ANALYSIS_ARCH_SURVEY_H

#include <stdbool.h>
#include <stddef.h>

#include "analysis/arch/isa.h"
#include "analysis/arch/profile.h"
#include "util/buffer.h"
#include "util/text.h"

/* How many groups one sentence names; the rest are only counted. */
enum { SURVEY_GROUPS_NAMED = 6 };

struct subject {
    struct profile profile; /* with nearly equal memory sizes made equal */
    struct isa isa;
};

/* Indexes into the subjects, ascending. */
struct subset {
    size_t *members;
    size_t count;
};

struct survey {
    struct subject *subjects; /* the nodes, then the front end */
    struct subset nodes;
    const struct subject *front_end; /* or NULL */
    struct subset front;             /* the front end alone, or empty */
};

/* The largest first, and of equals the one with the earliest node. */
struct grouping {
    struct subset *groups;
    size_t count;
};

/* One fact about a subject. Empty means unknown. */
typedef struct label survey_key(const struct subject *subject);

/* The survey borrows what the profiles borrow. */
struct survey survey_take(const struct profile *profiles, size_t count,
                          const struct profile *front_end);
void survey_clear(struct survey *survey);

/* Group a set by a fact, leaving out those for which it is unknown. */
struct grouping survey_group(const struct survey *survey, struct subset set, survey_key *key);
void grouping_clear(struct grouping *grouping);
/* The nodes with marks[node] == wanted. The caller frees `members`. */
struct subset survey_select(const struct survey *survey, const bool *marks, bool wanted);
void subset_add(struct subset *set, size_t member);

/* These take a set that is not empty. */
const struct subject *survey_first(const struct survey *survey, struct subset set);
struct isa survey_isa(const struct survey *survey, struct subset set); /* what all share */
char *survey_hosts(const struct survey *survey, struct subset set);    /* the caller frees it */
/* Add the folded hosts and the verb that agrees with them: "n[1-2] have". */
void survey_say(const struct survey *survey, struct subset set, const char *one, const char *many,
                struct buffer *text);

#endif
