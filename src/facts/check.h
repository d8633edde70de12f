/* What a check is. Each has a file in checks/, and a row in checks/table.c. */
#ifndef RANKTOP_FACTS_CHECK_H
#define RANKTOP_FACTS_CHECK_H

#include "arch/comparison.h"
#include "facts/fact.h"
#include "losses/accounts.h"
#include "placement/job_on_node.h"
#include "placement/placements.h"

enum severity { SEVERITY_INFO, SEVERITY_WARNING };
extern const char *const severity_names[];
extern const char severity_signs[]; /* on screens and in pictures */

/* What one call of run() looks at, and so which members of the input are set. */
enum check_scope {
    SCOPE_NODE,        /* `node` and `on_node`: all jobs of one node */
    SCOPE_JOB_ON_NODE, /* `node`, `on_node` and `job`: one job's part of a node */
    SCOPE_JOB,         /* `placement`: one job on all its nodes */
    SCOPE_CLUSTER,
};

/* When run() must be called again. Until then its facts, and their words, are kept. */
enum check_trigger {
    ON_SAMPLE,   /* the check uses figures */
    ON_BINDING,  /* the check uses only ranks, their busy threads and the masks of both */
    ON_HARDWARE, /* the check uses only the comparison. Hardware does not flicker, so it is never
                    held */
    ON_LOSSES,   /* as ON_SAMPLE, but last: the check tells of what no other explains */
    TRIGGER_COUNT,
};

/* Which commands report it. */
enum check_topic {
    ABOUT_RANKS,       /* all but `arch`: how a job is placed and how it runs */
    ABOUT_MACHINES,    /* all */
    ABOUT_BINARY,      /* `arch --binary`, on live nodes */
    ABOUT_EXPECTATION, /* `check --expect`, as its failures */
};

/* Which findings share the job's one tested fix. A trial runs those with REMEDY_OF_PLACEMENT. */
enum check_remedy {
    REMEDY_NONE,
    REMEDY_OF_PLACEMENT,
    REMEDY_OF_BINDING, /* the same, and the job must come out bound */
    REMEDY_IF_NO_FIX,  /* the same, unless describe() gives a fix */
};

/* What a finding's cost does to it. */
enum check_grading {
    GRADE_FIXED,
    GRADE_UNLESS_FREE, /* a note, where threads that give way to each other lose nothing by it */
    GRADE_BY_COST,     /* a high cost makes it a warning */
    GRADE_OF_LOSS,     /* the same, and with a low one there is no finding */
};

/* The states of the verdict. The first that holds is given. */
enum verdict_state {
    STATE_FAILED,
    STATE_HUNG,
    STATE_SLOW,
    STATE_AT_RISK,
    STATE_UNKNOWN,
    STATE_PARTIAL,
    STATE_OK
};

/* What the user asked. Zeroed is the live view's. */
struct check_settings {
    bool for_arch;
    const struct binary *binary;           /* whose libraries the nodes looked for, or NULL */
    const struct expectation *expectation; /* or NULL */
};

struct check_input {
    const struct check_settings *settings;
    const struct cluster *cluster;
    const struct placements *placements;
    const struct comparison *comparison;
    const struct accounts *accounts; /* NULL in a trial */
    const struct node *node;
    const struct node_placements *on_node;
    struct job_on_node job;
    const struct placement *placement;
    const struct job_account *account; /* of `placement` */
    const struct facts *binding_facts; /* of `node`, for a check with the trigger ON_SAMPLE */
};

struct check {
    const char *id;
    enum check_scope scope;
    enum check_trigger trigger;
    enum check_topic topic;
    enum severity severity;
    enum check_remedy remedy;
    loss_set explains; /* each goes to the first check in the table that has found the job */
    enum check_grading grading;
    bool is_about_time;       /* the check is left out under --expect */
    bool ends_job, stops_job; /* the verdict is `failed`; it is `hung` */
    bool explains_waiting;    /* ranks that it is about may wait for a CPU */
    bool slows_ranks;         /* other ranks may wait for those, through no fault of the code */
    bool is_last_resort;      /* the check is left out where such a check has found the job */
    bool needs_launcher;      /* the check is not run on tasks */
    bool needs_devices;       /* the check has nothing to find on a node without any */
    bool needs_queue;         /* nor on one where no rank waits for a CPU */
    bool is_event;            /* the check tells of what has happened, so its job may have ended */
    bool is_urgent;           /* the finding is never held, and `run` prints it at once */
    bool less_is_worse;       /* of its value */
    bool warns_in_arch;       /* `arch` makes a warning of it */
    const char *headline;     /* of the verdict, before " on NODES"; NULL if the wording has one */
    /* A clause, if a job with this finding does not show what it needs: "the job hangs". */
    const char *fault;

    /* Why the check cannot look at a node, or NULL if it can. A check of single nodes is not run
     * there. May be NULL. */
    const char *(*obstacle)(const struct cluster *cluster, const struct node *node);

    /* Add facts to an empty list. It must not ask whose job it is: the engine filters. The engine
     * also adds the node, and the job where the scope has one. */
    void (*run)(const struct check_input *input, struct facts *facts);
    /* Word those of run()'s facts that are about the same jobs. It is called straight after run(),
     * with the same input, and with `job` set for SCOPE_NODE too. */
    struct wording (*describe)(const struct check_input *input, const struct facts *facts);
};

bool check_is_of_node(const struct check *check); /* the check looks at one node at a time */
bool check_is_wanted(const struct check *check, const struct check_settings *settings);
/* Why it is not checked on a node that has said hello; NULL if it is. */
const char *check_obstacle(const struct check *check, const struct cluster *cluster,
                           const struct node *node);
/* Higher is worse: what ends or stops a job, then what slows it, then how its machines differ. */
enum { MOST_GRAVITY = 7 };
int check_gravity(const struct check *check, enum severity severity);
enum severity check_severity(const struct check *check, const struct check_settings *settings);

/* A job's part of `input->node`, on which it must have ranks. */
struct job_on_node check_job_on_node(const struct check_input *input, const struct job *job);

#endif
