/* The parts that the text of `check` shares with longer pages. */
#ifndef RANKTOP_SECTIONS_BRIEF_H
#define RANKTOP_SECTIONS_BRIEF_H

#include "sections/section.h"

/* At most so many fixes with their findings, and a line for the rest. */
void findings_show(struct page *page, const struct findings *findings, size_t most);
void run_findings_show(struct page *page, const struct run *run, size_t most); /* fixes */
/* A line for each of the first watched jobs; with `has_details`, how its ranks spend their time. */
void rank_groups_show(struct page *page, const struct analysis *analysis, size_t most,
                      bool has_details);
/* A line for each reason why checks did not run, or one short line for all. */
void not_checked_show(struct page *page, const struct cluster *cluster,
                      const struct check_settings *settings, bool is_short);

#endif
