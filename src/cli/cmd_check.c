/* ranktop check */
#include "cli/check_jobs.h"
#include "cli/check_watch.h"
#include "cli/commands.h"
#include "cli/played_run.h"
#include "cli/plugins.h"
#include "util/alloc.h"

/* Under --expect, only the placement and the nodes count. */
static int status_of(const struct session *session)
{
    const enum verdict_state state = session->analysis->verdict.state;
    const int unread = session_report_unread(session);
    if (state < STATE_UNKNOWN)
        return STATUS_WARNING;
    return state == STATE_UNKNOWN && !session->options->has_expectation ? STATUS_UNREAD : unread;
}

static int check_chosen(const struct options *options)
{
    struct registry *registry = plugins_load();
    AUTO_CLEAR(job_list_clear) struct job_list jobs = { 0 };
    struct error err;
    const int result =
        job_list_ask(&jobs, registry, (struct job_choice){ options->user, options->partition },
                     (int)options->timeout_ms, &err);
    registry_destroy(registry);
    return result < 0 ? complain("%s", err.text) : check_jobs(&jobs, options);
}

static int check_record(const struct options *options, const struct job_record *record)
{
    return output_print(options, SECTIONS(&job_record_section),
                        &(struct subject){ .job_record = record },
                        record->known.state >= RANKTOP_JOB_FAILED ? STATUS_WARNING : STATUS_UNREAD);
}

/* The end of a recording says little once the ranks have gone, so the whole run is judged. */
static int check_whole_run(const struct options *options, const struct session *end)
{
    struct played_run played;
    int status = played_run_open(&played, options, options->replay);
    const struct run run = played_run_of(&played);
    const enum verdict_state state = played.summary.verdict.state;
    const bool is_json = options->format == FORMAT_JSON;
    if (status == STATUS_FINE)
        status = output_print(options,
                              is_json ? SECTIONS(&run_verdict_section, &ending_section,
                                                 &run_findings_section, &profile_section)
                              : options->format == FORMAT_HTML ? summary_sections
                                                               : SECTIONS(&run_ticket_section),
                              &(struct subject){ is_json ? end->analysis : NULL, .runs = &run },
                              state < STATE_UNKNOWN    ? STATUS_WARNING
                              : state == STATE_UNKNOWN ? STATUS_UNREAD
                                                       : STATUS_FINE);
    return played_run_close(&played, status);
}

int cmd_check(const struct options *options)
{
    if (options->user || options->partition)
        return check_chosen(options);
    struct session session;
    const int status = check_watch(&session, options, NULL);
    if (session.source.record)
        return session_close(&session, check_record(options, session.source.record));
    if (status == STATUS_FINE && session_is_at_end_of_run(&session))
        return session_close(&session, check_whole_run(options, &session));
    if (status == STATUS_CONTINUE)
        return session_close(&session, check_jobs(&session.source.own_jobs, options));
    if (status != STATUS_FINE)
        return session_close(&session, status);
    const struct section *const *sections =
        options->format == FORMAT_HTML ? attachment_sections
        : options->format == FORMAT_JSON
            ? SECTIONS(&verdict_section, &stacks_section, &expectation_section)
            : SECTIONS(&ticket_section);
    const int printed = output_print(
        options, sections, &(struct subject){ session.analysis, .is_replay = session.player },
        STATUS_FINE);
    return session_close(&session, printed               ? printed
                                   : session_interrupted ? session_signal_status()
                                                         : status_of(&session));
}
