/* A process in a checkpoint. */
#ifndef RANKTOP_CHECKPOINT_PROCESS_ARCHIVE_H
#define RANKTOP_CHECKPOINT_PROCESS_ARCHIVE_H

#include "checkpoint/archive.h"

/* All but its history and its parent's address. To load, it must be fresh from process_create(). */
void process_archive(struct archive *archive, struct process *process);

#endif
