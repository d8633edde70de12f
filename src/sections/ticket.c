/* Section: the text of `check`, which gives up details until it fits into a ticket. */
#include "checks/table.h"

#include "sections/brief.h"
#include "util/alloc.h"
#include <string.h>

enum { TICKET_LINES = 20, MOST_JOBS = 8 };

struct ticket {
    size_t fixes, jobs; /* how many are shown */
    bool has_details, has_gaps, has_closing;
};

static bool is_of_placement(const struct check *check)
{
    return check->trigger == ON_BINDING || check->remedy != REMEDY_NONE;
}

static bool is_of_memory(const struct check *check)
{
    return strcmp(check->id, "memory-limit") == 0 || strcmp(check->id, "oom-kill") == 0;
}

static bool is_of_machines(const struct check *check)
{
    return check->topic == ABOUT_MACHINES;
}

/* All checks of a kind have run, and found nothing. */
static bool is_fine(const struct analysis *analysis, bool (*is_of_kind)(const struct check *check))
{
    EACH_FINDING (finding, &analysis->engine.findings)
        if (is_of_kind(finding->check))
            return false;
    for (const struct check *const *check = checks; *check; check++)
        if (is_of_kind(*check) &&
            verdict_not_checked(analysis->cluster, &analysis->settings.checks, *check))
            return false;
    return true;
}

static void show_fine(struct page *page, const struct analysis *analysis)
{
    const struct cluster *cluster = analysis->cluster;
    AUTO_CLEAR(buffer_clear) struct buffer fine = { 0 };
    if (!analysis->placements.rank_count ||
        cluster_count_state(cluster, NODE_UP) < cluster->count ||
        analysis->verdict.state == STATE_UNKNOWN)
        return;
    if (!analysis->placements.jobs->job->is_tasks && !analysis->engine.failures.count &&
        is_fine(analysis, is_of_placement))
        buffer_append(&fine, ", ", "placement");
    if (is_fine(analysis, is_of_memory))
        buffer_append(&fine, ", ", "memory use");
    if (cluster->count > 1 && is_fine(analysis, is_of_machines))
        buffer_append(&fine, ", ", "the nodes are alike");
    if (fine.len)
        page_line(page, 0, "fine: %s", fine.data);
}

static void show_no_ranks(struct page *page, const struct subject *subject)
{
    const struct analysis *analysis = subject->analysis;
    const struct cluster *cluster = analysis->cluster;
    if (!analysis->settings.checks.expectation && !analysis->placements.job_count &&
        !cluster->rules.process && !subject->is_replay && !cluster->info->batch_job &&
        cluster_count_state(cluster, NODE_UP))
        page_line(page, 2,
                  "Nothing of yours runs under a launcher on %s. For another program, name it with "
                  "--process NAME. For a batch job that waits or has ended, give its id or name.",
                  cluster->count > 1 ? "these nodes" : cluster->nodes->name);
}

static void show_as(struct page *page, const struct subject *subject, struct ticket ticket)
{
    const struct analysis *analysis = subject->analysis;
    verdict_section.show(page, subject);
    show_no_ranks(page, subject);
    expectation_section.show(page, subject);
    if (ticket.has_gaps && analysis->engine.findings.count)
        page_gap(page);
    findings_show(page, &analysis->engine.findings, ticket.fixes);
    if (ticket.has_gaps && analysis->placements.job_count)
        page_gap(page);
    rank_groups_show(page, analysis, ticket.jobs, ticket.has_details);
    if (!ticket.has_closing)
        return;
    show_fine(page, analysis);
    if (analysis->placements.job_count && !analysis->settings.checks.expectation)
        not_checked_show(page, analysis->cluster, &analysis->settings.checks, true);
    batch_job_section.show(page, subject);
}

static bool fits(const struct page *page, const struct subject *subject, struct ticket ticket)
{
    struct page counting = *page;
    counting.out = NULL;
    show_as(&counting, subject, ticket);
    return counting.lines <= TICKET_LINES;
}

/* Leaves out what matters least. False if nothing more can go. */
static bool shorten(struct ticket *ticket, size_t warnings)
{
    if (ticket->jobs > 1)
        ticket->jobs /= 2;
    else if (ticket->fixes > 1 && (ticket->fixes > warnings || !ticket->has_details))
        ticket->fixes--;
    else if (ticket->has_details)
        ticket->has_details = false;
    else if (ticket->has_gaps)
        ticket->has_gaps = false;
    else if (ticket->has_closing)
        ticket->has_closing = false;
    else
        return false;
    return true;
}

/* The hosts of several jobs, such as a whole cluster, have no limit. */
static void show(struct page *page, const struct subject *subject)
{
    const struct analysis *analysis = subject->analysis;
    const struct findings *findings = &analysis->engine.findings;
    const bool is_one_job =
        analysis->cluster->info->batch_job || analysis->placements.job_count < 2;
    struct ticket ticket = { SIZE_MAX, SIZE_MAX, true, true, true };
    if (is_one_job) {
        ticket.fixes = findings->count < TICKET_LINES / 2 ? findings->count : TICKET_LINES / 2;
        ticket.jobs = MOST_JOBS;
    }
    while (is_one_job && !fits(page, subject, ticket) &&
           shorten(&ticket, findings_warnings(findings)))
        continue;
    show_as(page, subject, ticket);
}

/* The first few of the summary's sections, as many as fit. */
static void show_run(struct page *page, const struct subject *subject)
{
    static const struct section *const parts[] = { &run_verdict_section,   &ending_section,
                                                   &run_findings_section,  &phases_section,
                                                   &brief_profile_section, &run_heading_section };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct page counting = *page;
        counting.out = NULL;
        parts[i]->show(&counting, subject);
        if (!i || counting.lines < TICKET_LINES)
            parts[i]->show(page, subject);
        else if (parts[i] == &run_findings_section)
            run_findings_show(page, subject->runs, 1);
    }
    page_line(page, 2, "'ranktop summary' has all of the run, and --at SECONDS checks one moment.");
}

const struct section run_ticket_section = { .show = show_run };
const struct section ticket_section = { .show = show };
