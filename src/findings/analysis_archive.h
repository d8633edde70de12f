/* What an analysis remembers from interval to interval, in a checkpoint. The rest follows from the
 * model with the next update. */
#ifndef RANKTOP_FINDINGS_ANALYSIS_ARCHIVE_H
#define RANKTOP_FINDINGS_ANALYSIS_ARCHIVE_H

#include "checkpoint/archive.h"
#include "findings/analysis.h"

/* After the cluster. If it is loaded, an update must follow before the analysis is used. */
void analysis_archive(struct archive *archive, struct analysis *analysis);

#endif
