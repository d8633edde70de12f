/* The verdict on a binary for one node. */
#include "binary/binary.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "binary/arm_extensions.h"
#include "binary/linking.h"
#include "binary/object.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"

struct verdict_context {
    const struct binary *binary;
    const char *glibc;
    struct linking linking;
    extension_set lacking, unsure;
    /* The program, then the libraries that could be read. */
    struct binary_library *files;
    size_t file_count;
    extension_set reported;
    struct buffer reason;
    struct binary_judgement *out;
};

static void add_gaps(struct verdict_context *context, const struct binary_library *file,
                     extension_set needs)
{
    const extension_set fresh = needs & context->lacking & ~context->reported;
    context->reported |= fresh;
    for (int i = 0; i < EXTENSION_COUNT; i++) {
        const char *example = file->object->usage.example[i];
        if (fresh & EXTENSION_BIT(i))
            *ARRAY_PUSH(context->out->gaps, context->out->gap_count) =
                (struct binary_gap){ extension_use_flag(&file->object->usage, i), file->path,
                                     example ? example : "the ISA note" };
    }
}

/* Words the gaps of the first file that has any. */
static void word_gaps(struct verdict_context *context)
{
    const struct binary_gap *gaps = context->out->gaps;
    buffer_printf(&context->reason, "%s uses ", basename(gaps->file));
    for (size_t i = 0; i < context->out->gap_count && gaps[i].file == gaps->file; i++)
        buffer_printf(&context->reason, "%s%s", i ? ", " : "", gaps[i].flag);
    buffer_printf(&context->reason, ", which the CPU lacks");
}

static bool wrong_machine(struct verdict_context *context, const char *machine)
{
    if (!machine || fnmatch(context->binary->object->hosts, machine, 0) == 0)
        return false;
    buffer_printf(&context->reason, "%s is built for %s, and the node is %s",
                  basename(context->binary->path), context->binary->machine, machine);
    return true;
}

/* A node's system libraries suit its own glibc and CPU, whatever the front end's copies demand. */
static bool version_too_low(struct verdict_context *context)
{
    EACH_ITEM (struct binary_library, file, context->files, context->file_count) {
        const extension_set needs = extensions_of_version(file->object->isa_version);
        if (!file->system && (needs & context->lacking)) {
            add_gaps(context, file, needs);
            buffer_printf(&context->reason,
                          "%s is marked as needing x86-64-v%d, above the CPU's level",
                          basename(file->path), file->object->isa_version);
            return true;
        }
    }
    return false;
}

/* The file that asks most of the node's glibc, or NULL if none asks anything. */
static const struct binary_library *newest_glibc_user(const struct verdict_context *context)
{
    const struct binary_library *newest = NULL;
    if (context->linking.saw_glibc)
        return NULL;
    EACH_ITEM (struct binary_library, file, context->files, context->file_count) {
        if (file->system)
            continue;
        if (file->name && strcmp(file->name, "libc.so.6") == 0)
            return NULL; /* the program brings its own */
        if (file->object->glibc &&
            (!newest || strverscmp(file->object->glibc, newest->object->glibc) > 0))
            newest = file;
    }
    return newest;
}

static bool glibc_too_old(struct verdict_context *context)
{
    const struct binary_library *file = newest_glibc_user(context);
    if (!file || !context->glibc || strverscmp(file->object->glibc, context->glibc) <= 0)
        return false;
    buffer_printf(&context->reason, "%s needs glibc %s, and the node has %s", basename(file->path),
                  file->object->glibc, context->glibc);
    context->out->fix = alloc_string(NEWER_GLIBC_FIX);
    return true;
}

static bool fails_to_link(struct verdict_context *context)
{
    if (!context->linking.failure)
        return false;
    buffer_printf(&context->reason, "%s", context->linking.failure);
    context->out->fix = text_clean(alloc_string(context->linking.fix));
    return true;
}

/* What only system libraries need is often a driver, loaded everywhere and run where it fits. */
static bool runs_unguarded(struct verdict_context *context, bool system)
{
    for (size_t i = 0; i < context->file_count; i++)
        if (context->files[i].system == system && (!system || context->files[i].direct))
            add_gaps(context, &context->files[i], context->files[i].object->usage.unguarded);
    if (!context->reported)
        return false;
    word_gaps(context);
    const extension_set lzcnt = context->binary->object->usage.is_arm ? 0 : extension_named("abm");
    const char *effect = "\"Illegal instruction\"";
    if (context->reported == lzcnt)
        effect = "wrong results, as LZCNT runs as BSR without a fault";
    else if (context->reported & lzcnt)
        effect = "\"Illegal instruction\", or wrong results from LZCNT";
    buffer_printf(&context->reason, ": expect %s", effect);
    if (system)
        buffer_printf(&context->reason, " if the node has the front end's copy");
    return true;
}

/* System libraries are left out: nearly every program loads one that chooses. */
static bool dispatches(struct verdict_context *context)
{
    for (size_t i = 0; i < context->file_count; i++)
        if (!context->files[i].system)
            add_gaps(context, &context->files[i], context->files[i].object->usage.used);
    if (!context->reported)
        return false;
    buffer_printf(&context->reason, "%s has code for other CPUs, but appears to choose at run time",
                  basename(context->out->gaps->file));
    return true;
}

static void word_unsure_instructions(const struct verdict_context *context, struct buffer *words)
{
    EACH_ITEM (struct binary_library, file, context->files, context->file_count) {
        const extension_set unsure = file->object->usage.unguarded & context->unsure;
        if (file->system || !unsure)
            continue;
        const int first = __builtin_ctzll(unsure);
        if (unsure == EXTENSION_UNKNOWN)
            buffer_printf(words, "; %s has an instruction in %s that is too new to be decoded",
                          basename(file->path), file->object->usage.example[first]);
        else
            buffer_printf(words, "; %s uses %s, and the CPU does not say whether it has that",
                          basename(file->path), extension_flag(first));
        return;
    }
}

static void word_lost_sections(const struct verdict_context *context, struct buffer *words)
{
    EACH_ITEM (struct binary_library, file, context->files, context->file_count) {
        const struct extension_use *usage = &file->object->usage;
        if (!file->system &&
            (usage->has_unread_code || (usage->maybe_unguarded & context->lacking))) {
            buffer_printf(words,
                          "; %s has no sound section table, so its code is only partly known",
                          basename(file->path));
            return;
        }
    }
}

/* Each starts with "; ". The caller frees the text. */
static char *blind_spots(const struct verdict_context *context)
{
    const struct binary *binary = context->binary;
    struct buffer words = { 0 };
    if (!binary->scanned)
        buffer_printf(&words, "; instructions are checked for x86-64 and AArch64 only");
    else if (!context->out->instructions_checked)
        buffer_printf(&words, "; instructions were not checked, as the CPU is unknown");
    else if (!binary->object->usage.has_code)
        buffer_printf(&words, "; %s has no code", basename(binary->path));
    word_unsure_instructions(context, &words);
    word_lost_sections(context, &words);
    if (!context->glibc && newest_glibc_user(context))
        buffer_printf(&words, "; the node's glibc is unknown");
    /* A library may name a loader so that it can be run, but is loaded without. A node's glibc has
     * the usual one. */
    if (binary->lacks_loader && !binary->object->soname &&
        !(context->linking.saw_glibc &&
          fnmatch("/lib*/ld*", binary->object->interpreter, FNM_PATHNAME) == 0))
        buffer_printf(&words, "; the loader %s is not on the front end",
                      binary->object->interpreter);
    if (context->linking.doubt)
        buffer_printf(&words, "; %s", context->linking.doubt);
    const size_t unread = context->linking.unread;
    if (unread)
        buffer_printf(&words, "; %s%s could not be read on the front end",
                      context->linking.first_unread,
                      unread > 1 ? text_label(" and %zu more", unread - 1).text : "");
    return buffer_take(&words);
}

static enum verdict decide(struct verdict_context *context, const char *machine)
{
    if (wrong_machine(context, machine) || version_too_low(context) || glibc_too_old(context) ||
        fails_to_link(context))
        return VERDICT_CANNOT_RUN;
    if (runs_unguarded(context, false) ||
        (linking_shares_system(context->glibc) && runs_unguarded(context, true)))
        return VERDICT_LIKELY_FAILS;
    AUTO_FREE char *unseen = blind_spots(context);
    const bool is_unknown = *unseen;
    if (is_unknown)
        buffer_printf(&context->reason, "%s", unseen + strlen("; "));
    if (is_unknown)
        return VERDICT_UNKNOWN;
    if (dispatches(context))
        return VERDICT_DISPATCHES;
    buffer_printf(&context->reason, "no conflict was found");
    return VERDICT_NO_CONFLICT;
}

static void judge_file(const struct binary *binary, struct binary_target target,
                       struct binary_judgement *out)
{
    const struct cpuinfo *cpu = target.cpu;
    struct verdict_context context = { binary, target.glibc, linking_check(binary, target),
                                       .out = out };
    *out = (struct binary_judgement){
        .instructions_checked = binary->scanned && cpu &&
                                cpuinfo_has(cpu, binary->object->usage.is_arm ? "asimd" : "sse2"),
    };
    if (out->instructions_checked)
        context.lacking = binary->object->usage.is_arm ? arm_extensions_lacking(cpu)
                                                       : extensions_lacking(cpu, &context.unsure);
    *ARRAY_PUSH(context.files, context.file_count) =
        (struct binary_library){ .path = binary->path, .object = binary->object };
    for (size_t i = 0; i < binary->library_count; i++)
        if (binary->libraries[i].object)
            *ARRAY_PUSH(context.files, context.file_count) = binary->libraries[i];
    out->verdict = decide(&context, cpu ? cpu->machine : NULL);
    out->reason = text_clean(buffer_take(&context.reason));
    free(context.files);
    linking_clear(&context.linking);
}

/* MKL, llama.cpp and others have a library for each kind of CPU, and load the one that fits. */
static bool is_variant(const struct binary *file)
{
    static const char *const names[] = {
        "*avx*",           "*sse[34]*", "*fma*",       "*amx*",         "*sandybridge*",
        "*ivybridge*",     "*haswell*", "*skylake*",   "*cascadelake*", "*cooperlake*",
        "*cannonlake*",    "*icelake*", "*tigerlake*", "*alderlake*",   "*sapphirerapids*",
        "*graniterapids*", "*znver*",   "*sve*",       "*neoverse*",    "*armv[89]*",
        "libmkl_*",        NULL
    };
    struct label name = text_label("%s", basename(file->path));
    text_lower(name.text);
    return !file->object->interpreter &&
           (text_matches(name.text, names) || strstr(file->path, "/glibc-hwcaps/"));
}

/* Files of data and debugging information have no code, and matter only if something needs them. */
static void judge_member(const struct binary *file, struct binary_target target,
                         struct binary_judgement *out)
{
    judge_file(file, target, out);
    if (out->verdict == VERDICT_UNKNOWN && file->scanned && !file->object->usage.has_code) {
        out->verdict = VERDICT_NO_CONFLICT;
        alloc_replace(&out->reason, "no conflict was found");
    } else if (out->gap_count && out->verdict > VERDICT_DISPATCHES && is_variant(file)) {
        out->verdict = VERDICT_DISPATCHES;
        free(out->reason);
        out->reason = text_clean(
            alloc_printf("%s is for other CPUs, but appears to be one of several variants",
                         basename(file->path)));
    }
}

static void judge_directory(const struct binary *directory, struct binary_target target,
                            struct binary_judgement *worst)
{
    size_t counts[VERDICT_CANNOT_RUN + 1] = { 0 }, first = 0;
    enum verdict verdict = VERDICT_NO_CONFLICT;
    for (size_t i = 0; i < directory->file_count; i++) {
        struct binary_judgement next;
        judge_member(directory->files[i], target, &next);
        counts[next.verdict]++;
        if (next.verdict > verdict) {
            verdict = next.verdict;
            first = i;
        }
        binary_judgement_clear(&next);
    }
    judge_member(directory->files[first], target, worst);
    AUTO_FREE char *reason = worst->reason;
    if (directory->unreadable && worst->verdict < VERDICT_UNKNOWN) {
        worst->verdict = VERDICT_UNKNOWN;
        worst->reason = text_clean(alloc_printf("%s could not be read", directory->unreadable));
    } else {
        worst->reason = alloc_printf("%s (%zu of %s)", reason, counts[verdict],
                                     text_count(directory->file_count, "file").text);
    }
}

void binary_judge(const struct binary *binary, struct binary_target target,
                  struct binary_judgement *out)
{
    *out = (struct binary_judgement){ 0 };
    (binary->object ? judge_file : judge_directory)(binary, target, out);
}

void binary_judgement_clear(struct binary_judgement *judgement)
{
    free(judgement->gaps);
    free(judgement->reason);
    free(judgement->fix);
    *judgement = (struct binary_judgement){ 0 };
}
