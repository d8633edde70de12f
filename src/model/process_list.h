/* A node's processes, by pid. */
#ifndef RANKTOP_MODEL_PROCESS_LIST_H
#define RANKTOP_MODEL_PROCESS_LIST_H

#include "model/process.h"

enum { MAX_PROCESSES = 65536 };

/* Zeroed is empty. */
struct process_list {
    struct process **items;
    size_t count;
    bool has_changed SAVED;   /* processes have come or gone since the ranks were found */
    bool has_memory SAVED;    /* where the memory is has been read for some process */
    bool masks_changed SAVED; /* threads have, or their masks */
};

/* Apply a PROCESS, THREADS, GONE, MEMORY or WAIT message. Ranks stay valid until the next sample.
 */
int process_list_apply(struct process_list *list, const struct message *message, bool probe_is_new,
                       struct error *err);
struct process *process_list_add(struct process_list *list, int pid); /* with nothing known of it */
/* Mark all processes as gone: a new probe will report those that are not. */
void process_list_forget(struct process_list *list);
void process_list_drop_gone(struct process_list *list); /* no rank may point to them */
void process_list_clear(struct process_list *list);

struct process *process_list_find(const struct process_list *list, int64_t pid); /* or NULL */
size_t process_list_position(const struct process_list *list, const struct process *process);
int process_list_rank_of(const struct process_list *list, int pid); /* an index, or -1 */

#endif
