/* ranktop report */
#include "cli/commands.h"

int cmd_report(const struct options *options)
{
    struct session session;
    const int status = session_open_snapshot(&session, options, (struct session_mode){ 0 });
    if (status != STATUS_FINE)
        return session_close(&session, status);
    session_analyse(&session);
    const struct section *const *sections =
        options->format == FORMAT_SVG
            ? SECTIONS(&verdict_section, &findings_section, &heading_section, &jobs_section,
                       &nodes_section)
            : SECTIONS(&verdict_section, &findings_section, &label_section, &heading_section,
                       &nodes_section, &ranks_section, &others_section);
    const int printed = output_print(
        options, options->format == FORMAT_HTML ? attachment_sections : sections,
        &(struct subject){ session.analysis, session.player, .all_rows = options->all_rows },
        STATUS_FINE);
    return session_close(&session, printed ? printed : session_report_unread(&session));
}
