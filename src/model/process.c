/* A process on a node, with its threads. */
#include "model/process.h"

#include <stdlib.h>

#include "model/variables.h"
#include "util/alloc.h"

struct process *process_create(int pid)
{
    struct process *process = alloc_zeroed(1, sizeof *process);
    process->pid = pid;
    process->run = process->wait = process->read = process->written = process->growth =
        process->ticks = process->activity.lifetime = NAN;
    process->rank = process->named_number = process->last_cpu = -1;
    process->rss = process->peak = -1;
    process->is_new = true;
    return process;
}

static void free_threads(struct process *process)
{
    for (size_t i = 0; i < process->thread_count; i++)
        mask_release(process->threads[i].mask);
    free(process->threads);
}

void process_destroy(struct process *process)
{
    free_threads(process);
    free(process->variables);
    program_release(process->program);
    if (process->details) {
        free(process->details->memory);
        stacks_clear(&process->details->stacks);
        wait_parties_clear(&process->details->parties);
    }
    free(process->details);
    free(process);
}

struct process_details *process_own_details(struct process *process)
{
    if (!process->details)
        process->details = alloc_zeroed(1, sizeof *process->details);
    return process->details;
}

void process_set_facts(struct process *process, const struct message_process *facts)
{
    const struct program *program = program_acquire(facts);
    free(process->variables);
    program_release(process->program);
    process->program = program;
    process->variables = variables_pack(&facts->variables, &program->described.variables);
    process->parent = NULL;
    process->description_serial++;
    process->parent_pid = facts->parent;
    process->start = facts->start;
}

void process_set_threads(struct process *process, const struct message *message)
{
    const struct strings *threads = &message->threads;
    const size_t count = threads->count / 3;
    struct thread *fresh = alloc_zeroed(count, sizeof *fresh);
    for (size_t i = 0, hint = 0; i < count; i++) {
        const char *const *fields = threads->items + 3 * i;
        const int tid = (int)strtol(fields[0], NULL, 10);
        const struct thread *old = process_thread(process, tid, &hint);
        fresh[i] =
            old ? *old
                : (struct thread){ .tid = tid, .cpu = -1, .run = NAN, .wait = NAN, .active = NAN };
        if (i < message->thread_ticks.count && message->thread_ticks.values[i] >= 0)
            fresh[i].ticks = (float)message->thread_ticks.values[i];
        fresh[i].mask = mask_parse(fields[2]);
        *stpncpy(fresh[i].name, fields[1], sizeof fresh[i].name - 1) = '\0';
        text_clean(fresh[i].name);
    }
    free_threads(process);
    process->threads = fresh;
    process->thread_count = (unsigned)count;
    if (message->ticks >= 0)
        process->ticks = (float)message->ticks;
}

void process_set_memory(struct process *process, const struct rows *memory)
{
    struct process_details *details = process_own_details(process);
    details->has_memory = true;
    details->memory = alloc_resize(details->memory, memory->count, sizeof *details->memory);
    details->memory_count = 0;
    for (const int64_t *row = memory->values; row < memory->values + 2 * memory->count; row += 2)
        if (row[0] >= 0 && row[0] < MAX_PUS && row[1] > 0)
            details->memory[details->memory_count++] =
                (struct numa_bytes){ (unsigned)row[0], (uint64_t)row[1] * 1024 };
}

void process_count_ticks(struct process *process, int64_t ticks)
{
    ticks += process->counted_ticks;
    process->counted_ticks = ticks < INT32_MAX ? (int32_t)ticks : INT32_MAX;
}

static struct variables variables_of(const struct process *process)
{
    return (struct variables){ process->variables, process->program->described.variables.items };
}

const char *process_variable(const struct process *process, const char *name)
{
    return variables_value(variables_of(process), name);
}

long process_number(const struct process *process, const char *name)
{
    AUTO_FREE struct ranktop_process *facts = process_facts(process);
    return ranktop_number(facts, name);
}

struct ranktop_process *process_facts(const struct process *process)
{
    size_t sizes[MAX_DEPTH + 1], count = 0, size = 0;
    for (const struct process *at = process; at && count < COUNT_OF(sizes); at = at->parent)
        size += sizes[count++] = variables_unpacked_size(variables_of(at));
    struct ranktop_process *facts = alloc_resize(NULL, count * sizeof *facts + size, 1);
    const char **list = (const char **)(facts + count);
    for (size_t i = 0; i < count; list += sizes[i++] / sizeof *list, process = process->parent) {
        variables_unpack(variables_of(process), list);
        facts[i] = (struct ranktop_process){ process->pid, process->program->name, list,
                                             process->program->described.options.items,
                                             i + 1 < count ? &facts[i + 1] : NULL };
    }
    return facts;
}

bool process_is_python(const struct process *process)
{
    return text_starts(basename(process->program->described.program), "python");
}

bool process_is_below(const struct process *process, const struct process *above)
{
    while (process && process != above)
        process = process->parent;
    return process;
}

bool process_is_ranktop(const struct process *process)
{
    static const char *const names[] = { "ranktop", "ranktop-probe", "signal-witness", NULL };
    return process_variable(process, "RANKTOP_PROBE") ||
           text_matches(process->program->name, names);
}
