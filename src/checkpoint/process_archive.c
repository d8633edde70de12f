/* A process in a checkpoint. */
#include "checkpoint/process_archive.h"

#include <limits.h>
#include <stdlib.h>

#include "checkpoint/fields.h"

static void strings_archive(struct archive *archive, struct strings *list)
{
    ARCHIVE_EACH (archive, i, list->items, list->count, MOST_ITEMS)
        archive_known_text(archive, (char **)&list->items[i]);
}

static struct message_process description_of(const struct process *process,
                                             const struct ranktop_process *facts)
{
    struct message_process described = process->program->described;
    described.parent = process->parent_pid;
    described.start = process->start;
    described.variables = (struct strings){ (const char **)facts->variables, 0 };
    while (described.variables.items[described.variables.count])
        described.variables.count++;
    return described;
}

static void description_archive(struct archive *archive, struct process *process)
{
    AUTO_FREE struct ranktop_process *facts = archive->is_loading ? NULL : process_facts(process);
    struct message_process own =
        facts ? description_of(process, facts) : (struct message_process){ 0 };
    const char **const texts[] = { &own.name, &own.program, &own.cgroup };
    struct strings *const lists[] = { &own.variables, &own.options, &own.libraries, &own.cpusets,
                                      &own.cgroups };
    ARCHIVE_NUMBER(archive, own.parent, 0, INT_MAX);
    ARCHIVE_NUMBER(archive, own.tty, 0, 1);
    ARCHIVE_NUMBER(archive, own.readable, 0, 1);
    ARCHIVE_NUMBER(archive, own.operands, 0, INT_MAX);
    ARCHIVE_NUMBER(archive, own.start, 0, MOST_TIME);
    ARCHIVE_NUMBER(archive, own.flags, 0, UINT32_MAX);
    ARCHIVE_NUMBER(archive, own.uid, -1, UINT32_MAX);
    ARCHIVE_NUMBER(archive, own.gid, -1, MOST_NUMBER);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        archive_known_text(archive, (char **)texts[i]);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        strings_archive(archive, lists[i]);
    if (!archive->is_loading)
        return;
    for (size_t i = 0; i < own.cpusets.count; i++)
        archive_require(archive, message_is_cpu_list(own.cpusets.items[i]));
    if (!archive->has_failed)
        process_set_facts(process, &own);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free((void *)*texts[i]);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (size_t item = 0; item < lists[i]->count; item++)
            free((void *)lists[i]->items[item]);
        free(lists[i]->items);
    }
}

void process_archive(struct archive *archive, struct process *process)
{
    description_archive(archive, process);
    process_fields_archive(archive, process);
    const struct stacks *stacks = &process_details(process)->stacks;
    for (size_t i = 0; i < process->thread_count; i++)
        archive_require(archive, process->threads[i].mask != NULL);
    for (size_t i = 0; i < stacks->count; i++)
        archive_require(archive, stack_has_frames(&stacks->items[i]));
}
