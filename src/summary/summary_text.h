/* A run's summary in words. */
#ifndef RANKTOP_SUMMARY_SUMMARY_TEXT_H
#define RANKTOP_SUMMARY_SUMMARY_TEXT_H

#include "summary/summary.h"

/* Lines, for the caller to free. Findings are numbered if that is asked, as in a picture's marks.
 */
char *summary_text(const struct summary *summary, const struct cluster *cluster,
                   bool numbers_findings);
/* The episode's own, and the nodes that it named at other times. The caller frees it. */
char *summary_message(const struct episode *episode, const struct cluster *cluster);

#endif
