/* The fix that all findings about one job's placement share, in words and as a remedy. */
#ifndef RANKTOP_REMEDY_FIX_H
#define RANKTOP_REMEDY_FIX_H

#include "facts/check.h"
#include "remedy/remedy.h"

struct fix {
    struct remedy remedy; /* no change if none has passed its trial */
    char *text;           /* with the remedy; or else what to look at */
    bool is_generic;      /* a check's own advice is better than `text` */
    struct promise promise;
    const char *look; /* see struct wording */
    char *cause;      /* sentences that each start with a space; or "" */
};

/* For `input->placement`. With `must_bind`, an unbound job may not stay so. */
struct fix *fix_create(const struct check_input *input, bool must_bind);
void fix_destroy(struct fix *fix);

#endif
