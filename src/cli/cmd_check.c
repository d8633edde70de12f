/* ranktop check */
#include "cli/check_jobs.h"
#include "cli/check_watch.h"
#include "cli/commands.h"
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

int cmd_check(const struct options *options)
{
    if (options->user || options->partition)
        return check_chosen(options);
    struct session session;
    const int status = check_watch(&session, options, false);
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
