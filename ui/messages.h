/* Sentences that several views say. Those that are not const are the caller's to free. */
#ifndef RANKTOP_UI_MESSAGES_H
#define RANKTOP_UI_MESSAGES_H

#include "sections/sentences.h"
#include "ui/state.h"

/* The verdict first, since a line may be cut. */
char *job_verdict_text(const struct placement *placement);
/* What to do when no rank is seen; NULL if some are, or it is too early to say. */
const char *no_ranks_text(const struct ui *ui);
/* The rank's mask, its job's cpuset and the machine. */
char *rank_binding_text(const struct node *node, const struct rank *rank);
/* "seen on CPUs 1,3, 2 moves in 9 samples", or "" for a rank that cannot move. */
struct label rank_trail_text(const struct rank *rank);
/* What it shares with the marked rank, and where its memory is; either may be missing. */
char *rank_relations_text(const struct ui *ui, const struct node *node, const struct rank *rank);

const char *no_rows_yet_text(const struct ui *ui);

#endif
