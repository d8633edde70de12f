/* A run's summary in words. */
#ifndef RANKTOP_FINDINGS_SUMMARY_TEXT_H
#define RANKTOP_FINDINGS_SUMMARY_TEXT_H

#include "findings/summary.h"

/* Lines, for the caller to free. Findings are numbered if that is asked, as in a picture's marks.
 */
char *summary_text(const struct summary *summary, const struct cluster *cluster,
                   bool numbers_findings);

#endif
