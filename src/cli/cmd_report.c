/* ranktop report, and the printing of trees that `plan` shares. */
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/commands.h"
#include "report/document.h"
#include "report/plain.h"
#include "ui/messages.h"
#include "ui/report_page.h"

enum { PAGE_COLS = 80, MAX_PAGE_COLS = 132 };

bool cmd_reader_left(void)
{
    struct pollfd output = { STDOUT_FILENO, 0, 0 };
    return poll(&output, 1, 0) > 0 && !(output.revents & POLLNVAL);
}

void cmd_print_trees(const struct options *options, const struct analysis *analysis, bool is_plan)
{
    struct winsize window = { 0 };
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
    if (options->format == FORMAT_SVG)
        report_page_print_svg(stdout, &(struct report_page){ analysis, PAGE_COLS, false, is_plan });
    else
        report_page_print_text(
            stdout,
            &(struct report_page){ analysis, int_clamp(window.ws_col, PAGE_COLS, MAX_PAGE_COLS),
                                   options->ascii, is_plan },
            options_depth(options));
}

static void print_text(const struct options *options, const struct analysis *analysis)
{
    const struct cluster *cluster = analysis->cluster;
    if (cluster->info->label)
        printf("%s\n\n", cluster->info->label);
    cmd_print_trees(options, analysis, false);
    plain_heading(stdout, cluster);
    plain_jobs(stdout, analysis, true);
    if (!analysis->placements.job_count && cluster_count_state(cluster, NODE_UP))
        puts(no_ranks_reason_text(cluster));
    plain_others(stdout, cluster);
    plain_findings(stdout, &analysis->engine.findings);
}

int cmd_report(const struct options *options)
{
    struct session session;
    const int status = session_open_snapshot(&session, options, (struct session_mode){ 0 });
    if (status != STATUS_FINE)
        return session_close(&session, status);
    session_analyse(&session);
    if (options->format == FORMAT_JSON)
        document_print(stdout, document_create(session.analysis, false));
    else if (options->format == FORMAT_SVG)
        cmd_print_trees(options, session.analysis, false);
    else
        print_text(options, session.analysis);
    fflush(stdout);
    return session_close(&session, session_report_unread(&session));
}
