/* The verdict on a binary for one node. */
#include "analysis/binary/binary.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/binary/object.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"

struct trial {
    const struct binary *binary;
    const char *glibc;
    isa_set lacking;
    /* The program, then the libraries that could be read. */
    struct binary_library *files;
    size_t file_count;
    isa_set reported;
    struct buffer reason;
    struct binary_judgement *out;
};

const char *binary_verdict_name(enum verdict verdict)
{
    static const char *const names[] = {
        [VERDICT_NO_CONFLICT] = "no-conflict",
        [VERDICT_DISPATCHES] = "dispatches",
        [VERDICT_LIKELY_FAILS] = "likely-fails",
        [VERDICT_CANNOT_RUN] = "cannot-run",
    };
    return names[verdict];
}

static void add_gaps(struct trial *trial, const struct binary_library *file, isa_set needs)
{
    const isa_set fresh = needs & trial->lacking & ~trial->reported;
    trial->reported |= fresh;
    for (int i = 0; i < ISA_COUNT; i++) {
        const char *example = file->object->usage.example[i];
        if (fresh & ISA_BIT(i))
            *ARRAY_PUSH(trial->out->gaps, trial->out->gap_count) =
                (struct binary_gap){ isa_flag(i), file->path, example ? example : "the ISA note" };
    }
}

/* Those of the first file that has any. */
static void word_gaps(struct trial *trial)
{
    const struct binary_gap *gaps = trial->out->gaps;
    buffer_printf(&trial->reason, "%s uses ", basename(gaps->file));
    for (size_t i = 0; i < trial->out->gap_count && gaps[i].file == gaps->file; i++)
        buffer_printf(&trial->reason, "%s%s", i ? ", " : "", gaps[i].flag);
    buffer_printf(&trial->reason, ", which the CPU lacks");
}

static bool wrong_machine(struct trial *trial, const char *machine)
{
    if (!machine || fnmatch(trial->binary->object->hosts, machine, 0) == 0)
        return false;
    buffer_printf(&trial->reason, "%s is built for %s, and the node is %s",
                  basename(trial->binary->path), trial->binary->machine, machine);
    return true;
}

/* A node's system libraries suit its own glibc and CPU, whatever the front end's copies demand. */
static bool level_too_low(struct trial *trial)
{
    for (size_t i = 0; i < trial->file_count; i++) {
        const struct binary_library *file = &trial->files[i];
        const isa_set needs = isa_of_level(file->object->level);
        if (!file->system && (needs & trial->lacking)) {
            add_gaps(trial, file, needs);
            buffer_printf(&trial->reason,
                          "%s is marked as needing x86-64-v%d, above the CPU's level",
                          basename(file->path), file->object->level);
            return true;
        }
    }
    return false;
}

/* The file that asks most of the node's glibc, or NULL if none asks anything. */
static const struct binary_library *newest_glibc_user(const struct trial *trial)
{
    const struct binary_library *newest = NULL;
    for (size_t i = 0; i < trial->file_count; i++) {
        const struct binary_library *file = &trial->files[i];
        if (file->system)
            continue;
        if (file->name && strcmp(file->name, "libc.so.6") == 0)
            return NULL; /* it brings its own */
        if (file->object->glibc &&
            (!newest || strverscmp(file->object->glibc, newest->object->glibc) > 0))
            newest = file;
    }
    return newest;
}

static bool glibc_too_old(struct trial *trial)
{
    const struct binary_library *file = newest_glibc_user(trial);
    if (!file || !trial->glibc || strverscmp(file->object->glibc, trial->glibc) <= 0)
        return false;
    buffer_printf(&trial->reason, "%s needs glibc %s, and the node has %s", basename(file->path),
                  file->object->glibc, trial->glibc);
    return true;
}

/* With the front end's glibc, a node probably has the same system libraries too. */
static bool shares_system(const char *glibc)
{
    char ours[64];
    return glibc && confstr(_CS_GNU_LIBC_VERSION, ours, sizeof ours) > 0 &&
           strcmp(ours, text_label("glibc %s", glibc).text) == 0;
}

/* What only system libraries need is often a driver, loaded everywhere and run where it fits. */
static bool runs_unguarded(struct trial *trial, bool system)
{
    for (size_t i = 0; i < trial->file_count; i++)
        if (trial->files[i].system == system && (!system || trial->files[i].direct))
            add_gaps(trial, &trial->files[i], trial->files[i].object->usage.unguarded);
    if (!trial->reported)
        return false;
    word_gaps(trial);
    const isa_set lzcnt = isa_named("abm");
    buffer_printf(&trial->reason, ": expect %s",
                  trial->reported == lzcnt  ? "wrong results, as LZCNT runs as BSR without a fault"
                  : trial->reported & lzcnt ? "\"Illegal instruction\", or wrong results from LZCNT"
                                            : "\"Illegal instruction\"");
    if (system)
        buffer_printf(&trial->reason, " if the node has the front end's copy");
    return true;
}

/* System libraries are left out: nearly every program loads one that chooses. */
static bool dispatches(struct trial *trial)
{
    for (size_t i = 0; i < trial->file_count; i++)
        if (!trial->files[i].system)
            add_gaps(trial, &trial->files[i], trial->files[i].object->usage.used);
    if (!trial->reported)
        return false;
    buffer_printf(&trial->reason, "%s has code for other CPUs, but appears to choose at run time",
                  basename(trial->out->gaps->file));
    return true;
}

static void word_blind_spots(struct trial *trial)
{
    const struct binary *binary = trial->binary;
    if (!binary->scanned)
        buffer_printf(&trial->reason, "; instructions are checked for x86-64 only");
    else if (!trial->out->instructions_checked)
        buffer_printf(&trial->reason, "; instructions were not checked, as the CPU is unknown");
    if (!trial->glibc && newest_glibc_user(trial))
        buffer_printf(&trial->reason, "; the node's glibc is unknown");
    const size_t unread = binary->library_count + 1 - trial->file_count;
    for (size_t i = 0; i < binary->library_count; i++)
        if (!binary->libraries[i].object) {
            buffer_printf(&trial->reason, "; %s", binary->libraries[i].name);
            if (unread > 1)
                buffer_printf(&trial->reason, " and %zu more", unread - 1);
            buffer_printf(&trial->reason, " could not be read on the front end");
            break;
        }
}

static enum verdict decide(struct trial *trial, const char *machine)
{
    if (wrong_machine(trial, machine) || level_too_low(trial) || glibc_too_old(trial))
        return VERDICT_CANNOT_RUN;
    if (runs_unguarded(trial, false) ||
        (shares_system(trial->glibc) && runs_unguarded(trial, true)))
        return VERDICT_LIKELY_FAILS;
    const bool chooses = dispatches(trial);
    if (!chooses)
        buffer_printf(&trial->reason, "no conflict was found");
    word_blind_spots(trial);
    return chooses ? VERDICT_DISPATCHES : VERDICT_NO_CONFLICT;
}

void binary_judge(const struct binary *binary, const struct cpuinfo *cpu, const char *glibc,
                  struct binary_judgement *out)
{
    struct trial trial = { .binary = binary, .glibc = glibc, .out = out };
    *out = (struct binary_judgement){
        .instructions_checked = binary->scanned && cpu && cpuinfo_has(cpu, "sse2"),
    };
    for (int i = 0; out->instructions_checked && i < ISA_COUNT; i++)
        if (!cpuinfo_has(cpu, isa_flag(i)))
            trial.lacking |= ISA_BIT(i);
    *ARRAY_PUSH(trial.files, trial.file_count) =
        (struct binary_library){ .path = binary->path, .object = binary->object };
    for (size_t i = 0; i < binary->library_count; i++)
        if (binary->libraries[i].object)
            *ARRAY_PUSH(trial.files, trial.file_count) = binary->libraries[i];
    out->verdict = decide(&trial, cpu ? cpu->machine : NULL);
    out->reason = text_clean(buffer_take(&trial.reason));
    free(trial.files);
}

void binary_judgement_clear(struct binary_judgement *judgement)
{
    free(judgement->gaps);
    free(judgement->reason);
    *judgement = (struct binary_judgement){ 0 };
}
