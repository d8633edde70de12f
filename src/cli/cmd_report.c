/* ranktop report */
#include "cli/commands.h"

int cmd_report(const struct options *options)
{
    struct session session;
    const int status = session_open_snapshot(&session, options, (struct session_mode){ 0 });
    if (status != STATUS_FINE)
        return session_close(&session, status);
    session_analyse(&session);
    document_print(output_page(options),
                   options->format == FORMAT_SVG
                       ? SECTIONS(&verdict_section, &nodes_section, &heading_section, &jobs_section,
                                  &findings_section)
                       : SECTIONS(&label_section, &verdict_section, &nodes_section,
                                  &heading_section, &ranks_section, &others_section,
                                  &findings_section),
                   &(struct subject){ .analysis = session.analysis });
    return session_close(&session, session_report_unread(&session));
}
