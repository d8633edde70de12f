/* Functions that save or load the fields that are marked as SAVED. fields.awk writes them. */
#ifndef RANKTOP_CHECKPOINT_FIELDS_H
#define RANKTOP_CHECKPOINT_FIELDS_H

#include "checkpoint/archive.h"
#include "model/cluster.h"

struct finding_span;
struct held_fact;

extern const char fields_layout[]; /* a text that differs where the marked fields do */

void cluster_fields_archive(struct archive *archive, struct cluster *item);
void node_fields_archive(struct archive *archive, struct node *item);
void job_fields_archive(struct archive *archive, struct job *item);
void process_fields_archive(struct archive *archive, struct process *item);
void rank_fields_archive(struct archive *archive, struct rank *item);
void finding_span_fields_archive(struct archive *archive, struct finding_span *item);
void held_fact_fields_archive(struct archive *archive, struct held_fact *item);

#endif
