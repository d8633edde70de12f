/* What processes have in common. */
#include "model/program.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "machine/masks.h"
#include "protocol/runtimes.h"
#include "util/alloc.h"
#include "util/hash.h"
#include "util/numbers.h"

enum { FORKED_WITHOUT_EXEC = 0x40, KERNEL_THREAD = 0x200000 };

static const char step_cgroup[] = "/step_";
static const char *const shells[] = { "sh",   "bash", "dash", "ash",   "ksh*",    "mksh",
                                      "zsh*", "*csh", "fish", "rbash", "busybox", NULL };

static void *root;

static int compare_lists(const struct strings *a, const struct strings *b)
{
    int order = COMPARE(a->count, b->count);
    for (size_t i = 0; !order && i < a->count; i++)
        order = strcmp(a->items[i], b->items[i]);
    return order;
}

static int64_t traits_of(const struct message_process *process)
{
    return (process->flags & (FORKED_WITHOUT_EXEC | KERNEL_THREAD)) + 4 * !process->operands +
           2 * process->tty + process->readable;
}

/* The description is the first member, so either pointer is a key. */
static int by_description(const void *left, const void *right)
{
    const struct message_process *a = left, *b = right;
    int order = strcmp(a->cgroup, b->cgroup);
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : strcmp(a->program, b->program);
    order = order ? order : COMPARE(a->uid, b->uid);
    order = order ? order : COMPARE(a->gid, b->gid);
    order = order ? order : COMPARE(traits_of(a), traits_of(b));
    order = order ? order : compare_lists(&a->options, &b->options);
    order = order ? order : compare_lists(&a->cpusets, &b->cpusets);
    order = order ? order : compare_lists(&a->cgroups, &b->cgroups);
    return order ? order : compare_lists(&a->libraries, &b->libraries);
}

/* In one block. */
static const char **copy_list(const struct strings *list)
{
    size_t bytes = (list->count + 1) * sizeof(char *);
    for (size_t i = 0; i < list->count; i++)
        bytes += strlen(list->items[i]) + 1;
    const char **copy = alloc_resize(NULL, bytes, 1);
    char *text = (char *)(copy + list->count + 1);
    for (size_t i = 0; i < list->count; i++) {
        copy[i] = text;
        text = stpcpy(text, list->items[i]) + 1;
    }
    copy[list->count] = NULL;
    return copy;
}

static struct message_process copy_description(struct message_process described)
{
    struct strings *const lists[] = { &described.variables, &described.options,
                                      &described.libraries, &described.cpusets,
                                      &described.cgroups };
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        lists[i]->items = copy_list(lists[i]);
    described.name = alloc_string(described.name);
    described.program = alloc_string(described.program);
    described.cgroup = alloc_string(described.cgroup);
    return described;
}

static void sort_mapped_files(struct program *program)
{
    const struct strings *paths = &program->described.libraries;
    const char **library = program->libraries = alloc_zeroed(paths->count + 1, sizeof(char *));
    const char **device = program->device_files = alloc_zeroed(paths->count + 1, sizeof(char *));
    for (const char *const *path = paths->items; *path; path++) {
        const enum runtime runtime = runtime_of_library(*path);
        if (mpi_sign_named(*path) != MPI_SIGN_COUNT)
            program->mpi_signs |= 1U << mpi_sign_named(*path);
        else if (runtime_is_device_file(*path))
            *device++ = *path;
        else if (runtime != RUNTIME_COUNT)
            program->runtimes |= 1U << runtime;
        else
            *library++ = *path;
    }
    for (library = program->libraries; *library; library++)
        program->libraries_hash = hash_add_text(program->libraries_hash, *library);
}

static hwloc_const_bitmap_t first_cpuset(const char *const *cpuset)
{
    while (*cpuset && !**cpuset)
        cpuset++;
    return *cpuset ? mask_parse(*cpuset) : NULL;
}

/* Slurm puts steps and tasks in narrower cgroups below the job's. Others have the one. */
static hwloc_const_bitmap_t job_cpuset(const struct message_process *described)
{
    const char *const *cpuset = described->cpusets.items;
    for (const char *at = strstr(described->cgroup, step_cgroup); at && *cpuset;
         at = strchr(at + 1, '/'))
        cpuset++;
    return first_cpuset(cpuset);
}

static struct program *create(const struct message_process *original)
{
    const struct message_process own = copy_description(*original);
    /* The kernel cuts a name short, and gives a script's where the program is its interpreter. */
    const char *file = basename(own.program);
    const bool cut = strlen(own.name) == KERNEL_NAME_LENGTH && text_starts(file, own.name);
    const bool is_shell = text_matches(*file ? file : own.name, shells);
    struct program *program = alloc_zeroed(1, sizeof *program);
    *program = (struct program){ own,
                                 .name = own.name,
                                 .command = cut ? file : own.name,
                                 .cgroup = own.cgroup,
                                 .cgroups = own.cgroups.items,
                                 .cpuset = job_cpuset(&own),
                                 .step_cpuset = first_cpuset(own.cpusets.items),
                                 .uid = own.uid,
                                 .gid = own.gid,
                                 .readable = own.readable,
                                 .forked_without_exec = own.flags & FORKED_WITHOUT_EXEC,
                                 .is_kernel_thread = own.flags & KERNEL_THREAD,
                                 .is_shell = is_shell,
                                 .is_interactive = is_shell && own.tty && !own.operands };
    sort_mapped_files(program);
    return program;
}

const struct program *program_acquire(const struct message_process *described)
{
    struct program *const *found = tfind(described, &root, by_description);
    struct program *program = found ? *found : create(described);
    if (!found)
        alloc_check(tsearch(program, &root, by_description));
    program->references++;
    return program;
}

void program_release(const struct program *program)
{
    if (!program || --((struct program *)program)->references)
        return;
    tdelete(program, &root, by_description);
    mask_release(program->cpuset);
    mask_release(program->step_cpuset);
    const struct message_process *own = &program->described;
    const void *const owned[] = { own->variables.items,
                                  own->options.items,
                                  own->libraries.items,
                                  own->cpusets.items,
                                  own->cgroups.items,
                                  own->name,
                                  own->program,
                                  own->cgroup,
                                  program->libraries,
                                  program->device_files,
                                  program };
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free((void *)owned[i]);
}
