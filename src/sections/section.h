/* A section is one topic of a command's output, for programs and for people. A command lists the
 * sections that it shows, in any format. docs/output.md describes the JSON. */
#ifndef RANKTOP_SECTIONS_SECTION_H
#define RANKTOP_SECTIONS_SECTION_H

#include "binary/verdicts.h"
#include "page/json.h"
#include "placement/plan.h"
#include "registry/job_list.h"
#include "registry/job_record.h"
#include "sections/job_result.h"
#include "sections/trees.h"
#include "summary/summary.h"

enum { DOCUMENT_FORMAT = 1 };

/* A recorded run. */
struct run {
    const char *name; /* NULL while it is live */
    const struct summary *summary;
    const struct cluster *cluster;
    const struct kept_trees *trees; /* or NULL */
};

/* What the sections tell of. Each needs only some of it. */
struct subject {
    const struct analysis *analysis;
    bool is_replay;
    const struct plan *plan;         /* the analysis is of that, so its ranks do not run */
    const struct verdicts *verdicts; /* on a program, or NULL */
    bool all_rows;                   /* also the rows, nodes and ranks that are alike */
    const struct run *runs;
    size_t run_count; /* for `diff`; other sections take the first */
    const struct job_record *job_record;
    const struct job_list *batch_jobs;
    const struct job_result *job_results; /* as many as there are of those */
};

/* Either member may be NULL. */
struct section {
    /* An object, whose members the document takes. */
    json_t *(*data)(const struct subject *subject);
    void (*show)(struct page *page, const struct subject *subject);
};

/* Of an analysis. The JSON of every command that has one starts with the first four. */
extern const struct section heading_section, nodes_section, jobs_section, findings_section;
extern const struct section verdict_section, label_section, batch_job_section, ranks_section,
    others_section, expectation_section, stacks_section, ticket_section, rank_groups_section,
    history_section, classes_section, program_section, comparison_section, plan_section;
/* Of an analysis or else of a run, and only in HTML. */
extern const struct section not_checked_section, versions_section;
/* Of one run, of two, and of the batch jobs. */
extern const struct section run_verdict_section, run_heading_section, run_graphs_section,
    run_trees_section, ending_section, phases_section, profile_section, brief_profile_section,
    job_record_section, run_ticket_section, race_section, run_use_section, run_findings_section,
    request_section, diff_section, batch_jobs_section, job_verdicts_section;

#endif
