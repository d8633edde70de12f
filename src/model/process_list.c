/* A node's processes, by pid. */
#include "model/process_list.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

static size_t position_of(const struct process_list *list, int64_t pid)
{
    size_t low = 0;
    if (list->count && list->items[list->count - 1]->pid <= pid)
        low = list->count - 1; /* as it is for most messages about a new process */
    while (low && list->items[low - 1]->pid == pid)
        low--;
    for (size_t high = list->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (list->items[middle]->pid < pid)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct process *process_list_find(const struct process_list *list, int64_t pid)
{
    for (size_t i = position_of(list, pid); i < list->count && list->items[i]->pid == pid; i++)
        if (!list->items[i]->gone)
            return list->items[i];
    return NULL;
}

size_t process_list_position(const struct process_list *list, const struct process *process)
{
    size_t at = position_of(list, process->pid);
    while (list->items[at] != process)
        at++;
    return at;
}

struct process *process_list_add(struct process_list *list, int pid)
{
    list->has_changed = true;
    const size_t at = position_of(list, pid);
    (void)ARRAY_PUSH(list->items, list->count);
    memmove(&list->items[at + 1], &list->items[at], (list->count - 1 - at) * sizeof *list->items);
    return list->items[at] = process_create(pid);
}

/* Ranks point to processes, so one that has ended stays until the next sample. A new one goes at
 * once: nothing points to it, and during a pause no sample comes. Returns NULL. */
static struct process *end_process(struct process_list *list, struct process *process)
{
    process->gone = list->has_changed = true;
    if (!process->is_new)
        return NULL;
    const size_t at = process_list_position(list, process);
    list->count--;
    memmove(&list->items[at], &list->items[at + 1], (list->count - at) * sizeof *list->items);
    process_destroy(process);
    return NULL;
}

/* A new probe describes again the processes that the last one saw. They keep their past. */
static struct process *recall_process(struct process_list *list, int pid, int64_t start)
{
    for (size_t i = position_of(list, pid); i < list->count && list->items[i]->pid == pid; i++) {
        if (list->items[i]->start == start) {
            list->items[i]->gone = false;
            return list->items[i];
        }
    }
    return NULL;
}

int process_list_apply(struct process_list *list, const struct message *message, bool probe_is_new,
                       struct error *err)
{
    struct process *process = process_list_find(list, message->pid);
    if (message->type == MESSAGE_PROCESS) {
        if (list->count >= MAX_PROCESSES)
            return error_set(err, "the probe reports over %d processes", MAX_PROCESSES);
        if (process && process->start != message->process.start)
            process = end_process(list, process);
        if (!process && probe_is_new)
            process = recall_process(list, message->pid, message->process.start);
        if (!process)
            process = process_list_add(list, message->pid);
        process_set_facts(process, &message->process);
        list->has_changed = true;
    } else if (process && message->type == MESSAGE_THREADS) {
        if (!process->thread_count || !message->threads.count)
            list->has_changed = true;
        list->masks_changed = true;
        process_set_threads(process, message);
    } else if (process && message->type == MESSAGE_MEMORY) {
        list->has_memory = true;
        process_set_memory(process, &message->memory);
    } else if (process && message->type == MESSAGE_WAIT) {
        wait_parties_add(&process_own_details(process)->parties, &message->wait);
    } else if (process) {
        if (message->ticks > 0)
            process_count_ticks(process, message->ticks);
        end_process(list, process);
    }
    return 0;
}

void process_list_forget(struct process_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        list->items[i]->gone = true;
    list->has_changed = true;
}

/* The kernel adds an ended process's time to the parent that waits for it, and so on upwards. */
static void pass_up_counted_ticks(struct process_list *list, const struct process *ended)
{
    int64_t ticks = ended->counted_ticks;
    for (int depth = 0; ticks && depth < MAX_DEPTH; depth++) {
        const size_t at = position_of(list, ended->parent_pid);
        if (at == list->count || list->items[at]->pid != ended->parent_pid)
            return;
        struct process *parent = list->items[at];
        if (!parent->gone) {
            process_count_ticks(parent, ticks);
            ticks = 0;
        }
        ended = parent;
    }
}

void process_list_drop_gone(struct process_list *list)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i]->gone)
            pass_up_counted_ticks(list, list->items[i]);
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i]->gone)
            process_destroy(list->items[i]);
        else
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
}

/* A process that is gone is still a rank until the next sample, which a pause holds back. */
int process_list_rank_of(const struct process_list *list, int pid)
{
    for (size_t i = position_of(list, pid); i < list->count && list->items[i]->pid == pid; i++)
        if (list->items[i]->rank >= 0)
            return list->items[i]->rank;
    return -1;
}

void process_list_clear(struct process_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        process_destroy(list->items[i]);
    free(list->items);
    *list = (struct process_list){ 0 };
}
