/* A process in a checkpoint. */
#ifndef RANKTOP_MODEL_ARCHIVE_PROCESS_ARCHIVE_H
#define RANKTOP_MODEL_ARCHIVE_PROCESS_ARCHIVE_H

#include "model/process.h"
#include "util/archive.h"

/* The ranges of what is loaded. */
#define MOST_TIME (INT64_C(1) << 56) /* ms or ticks */
#define MOST_REAL 1e30
#define MOST_PERCENT 1e9

/* All but its history and its parent's address. To load, it must be fresh from process_create(). */
void process_archive(struct archive *archive, struct process *process);
/* A shared mask, or NULL. It is loaded as by mask_replace(). */
void mask_archive(struct archive *archive, hwloc_const_bitmap_t *mask);
/* A bitmap of the caller's own, which must be empty to load. */
void cpus_archive(struct archive *archive, hwloc_bitmap_t cpus);
void numa_share_archive(struct archive *archive, struct numa_share *share);

#endif
