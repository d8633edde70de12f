/* Completes the findings of one update: gives each its message and its fix, through the gate. */
#ifndef RANKTOP_FINDINGS_COMPLETE_H
#define RANKTOP_FINDINGS_COMPLETE_H

#include "findings/finding.h"

/* Only the input's members that every check gets need to be set. `fixes` keeps each job's struct
 * fix for later updates. */
void complete_findings(const struct findings *findings, const struct check_input *input,
                       struct map *fixes);

#endif
