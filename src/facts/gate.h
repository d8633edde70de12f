/* The one gate for all advice: every fix, and every request for the next run. Advice is a promise,
 * so what could harm the next run is withheld, and the user is told why. See docs/fixes.md. */
#ifndef RANKTOP_FACTS_GATE_H
#define RANKTOP_FACTS_GATE_H

#include "util/text.h"

/* What is known of a job at present, or of its whole run. Texts are clauses, or empty. */
struct grounds {
    struct label gap;   /* what was not seen: "n2 is out of sight" */
    struct label fault; /* why the job does not show what it needs: "the job hangs" */
    double working;     /* CPUs that do useful work */
    double quota;       /* CPUs that the job's cgroups let it use, or 0 for any number */
};

enum promise_kind {
    PROMISE_NONE,   /* the advice says what to look at, or asks for more */
    PROMISE_CHANGE, /* the advice changes how the job runs */
    PROMISE_LESS,   /* the advice may also leave the job less than it has now */
};

/* What a piece of advice would do, if it were followed. Zeroed is harmless. */
struct promise {
    enum promise_kind kind;
    double cpus;        /* how many can work afterwards, or 0 if it leaves that as it is */
    double threads;     /* how many are busy afterwards, or 0 if it does not decide that */
    struct label limit; /* a limit in force that concerns it, as a clause; or empty */
    bool exceeds_limit; /* if not, the limit is named beside the advice */
    struct label doubt; /* why it may harm after all, or rest on a wrong cause; or empty */
};

/* The later, the more it counts where a finding has had several in the course of a run. */
enum gate_result { GATE_UNSEEN, GATE_PASSED, GATE_REFUSED };

struct gate_answer {
    enum gate_result result;
    struct label reason; /* a clause, unless it has passed */
};

struct gate_answer gate_judge(const struct promise *promise, const struct grounds *grounds);
/* The advice if it has passed, or else why there is none and what to look at. The caller frees the
 * text. */
char *gate_text(const struct gate_answer *answer, const struct promise *promise, const char *advice,
                const char *look);

#endif
