/* Which extensions a file's code uses, and which of them without asking the CPU first.
 *
 * In a file that has no way to learn about the CPU, all use is unguarded. In any other, use is
 * taken to be guarded until one of the blame_ functions shows that it is not. */
#include "binary/scan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "binary/arm_decode.h"
#include "binary/arm_extensions.h"
#include "binary/decode.h"
#include "util/alloc.h"
#include "util/text.h"

/* Libraries that choose among kernels keep much SSE code; files built for AVX next to none. */
enum { AVX_FUNCTIONS_PER_SSE_FUNCTION = 10 };
enum { CALLS_OF_START = 2 }; /* __libc_start_main and abort */

/* Why a function has been visited. */
enum mark { MARK_STARTUP = 1, MARK_RUNS = 2, MARK_RESOLVER = 4 };

struct scan {
    struct code code;
    const struct image *image;
    struct decoder *decoder; /* NULL for AArch64 */
    struct {
        struct decode_summary summary;
        unsigned marks;
    } * facts; /* by function */
    const struct function *main;
    const struct function *example[EXTENSION_COUNT];
    struct extension_use *usage;
};

static const struct decode_summary *summary_of(const struct scan *scan,
                                               const struct function *function)
{
    return &scan->facts[function - scan->code.functions].summary;
}

static struct reference *references_of(const struct scan *scan, const struct function *function,
                                       size_t *count)
{
    return scan->decoder ? decode_references(scan->decoder, function, count)
                         : arm_decode_references(scan->image, function, count);
}

/* False if the function had that mark already, or belongs to the C library's start-up. */
static bool set_mark(struct scan *scan, const struct function *function, enum mark mark)
{
    unsigned *marks = &scan->facts[function - scan->code.functions].marks;
    const bool fresh = !(*marks & (mark | MARK_STARTUP));
    *marks |= mark;
    return fresh;
}

/* Add to a set. The function becomes the example of what is new there, or has no name yet. */
static void record(struct scan *scan, extension_set *set, extension_set needs,
                   const struct function *function)
{
    for (int i = 0; needs >> i; i++)
        if ((needs & EXTENSION_BIT(i)) &&
            (!(*set & EXTENSION_BIT(i)) || (function->name && !scan->example[i]->name)))
            scan->example[i] = function;
    *set |= needs;
}

/* A number counts as a pointer to a function only if it is the very start. */
static const struct function *follow(const struct scan *scan, struct reference reference)
{
    const struct function *function = code_find(&scan->code, reference.target);
    if (function && reference.kind == REFERENCE_POINTER &&
        function->span.address != reference.target)
        return NULL;
    return function;
}

/* Compilers do not mix encodings, so such a function is assembly that may choose within. */
static bool may_choose(const struct decode_summary *summary)
{
    return summary->cpuid || (summary->new_encoding && summary->old_encoding);
}

/* Mark what root leads to through links of the given kinds. What runs is blamed. */
static void walk(struct scan *scan, const struct function *root, unsigned kinds, enum mark mark)
{
    if (!root || (!set_mark(scan, root, mark) && root != scan->main))
        return;
    AUTO_FREE const struct function **queue = NULL;
    size_t queued = 0;
    *ARRAY_PUSH(queue, queued) = root;
    for (size_t next = 0; next < queued; next++) {
        const struct decode_summary *summary = summary_of(scan, queue[next]);
        if (mark == MARK_RUNS && !may_choose(summary))
            record(scan, &scan->usage->unguarded, summary->needs, queue[next]);
        size_t count;
        AUTO_FREE struct reference *references = references_of(scan, queue[next], &count);
        for (size_t i = 0; i < count; i++) {
            const struct function *callee =
                references[i].kind & kinds ? follow(scan, references[i]) : NULL;
            if (callee && (callee->declared || mark != MARK_RUNS) && set_mark(scan, callee, mark))
                *ARRAY_PUSH(queue, queued) = callee;
        }
    }
}

/* In a stripped program, main is the last pointer that _start loads before it calls libc. On
 * AArch64 it is the first, or else the target of a jump behind the calls. */
static const struct function *find_main(const struct scan *scan, const struct function *start)
{
    EACH_ITEM (struct function, function, scan->code.functions, scan->code.function_count)
        if (function->name && strcmp(function->name, "main") == 0)
            return function;
    const struct function *found = NULL;
    size_t count = 0;
    AUTO_FREE struct reference *references = start ? references_of(scan, start, &count) : NULL;
    for (size_t i = 0;
         i < count && references[i].kind == REFERENCE_POINTER && (scan->decoder || !found); i++)
        found = follow(scan, references[i]);
    return found || scan->decoder || count <= CALLS_OF_START ? found
                                                             : follow(scan, references[count - 1]);
}

static bool asks_cpu(const struct scan *scan, unsigned ignored_marks)
{
    for (size_t i = 0; i < scan->code.function_count; i++)
        if (scan->facts[i].summary.cpuid && !(scan->facts[i].marks & ignored_marks))
            return true;
    return scan->code.imports_cpu_test;
}

/* A static glibc asks the CPU before main, for its own indirect functions. If nothing else asks,
 * no branch on the way from main can be a guard. */
static void blame_main(struct scan *scan, const struct image *image)
{
    const struct function *start = code_find(&scan->code, image->header.e_entry);
    /* Old linkers give a library the start of its code as an entry point. */
    const bool is_program = image->header.e_type == ET_EXEC || image_segment(image, PT_INTERP) ||
                            (start && start->declared);
    scan->main = is_program ? find_main(scan, start) : NULL;
    if (!scan->main)
        return;
    const unsigned any_link = REFERENCE_CERTAIN | REFERENCE_CONDITIONAL | REFERENCE_POINTER;
    set_mark(scan, scan->main, MARK_STARTUP); /* so that the walk from _start ends there */
    walk(scan, start, any_link, MARK_STARTUP);
    const bool may_guard = asks_cpu(scan, MARK_STARTUP) || summary_of(scan, scan->main)->cpuid;
    walk(scan, scan->main, may_guard ? REFERENCE_CERTAIN : any_link, MARK_RUNS);
}

/* The loader runs them as surely as main. */
static void blame_initialisers(struct scan *scan)
{
    for (size_t i = 0; i < scan->code.initialiser_count; i++) {
        const struct function *function = code_find(&scan->code, scan->code.initialisers[i]);
        if (function && function->declared)
            walk(scan, function, REFERENCE_CERTAIN, MARK_RUNS);
    }
}

struct versions {
    const struct function *modest;
    bool several;
};

/* The compiler may move part of a resolver to a function of its own, which `parts` then
 * takes in. */
static void find_versions(struct scan *scan, const struct function *resolver, bool parts,
                          struct versions *found)
{
    if (!resolver || !resolver->declared || !set_mark(scan, resolver, MARK_RESOLVER))
        return;
    size_t count;
    AUTO_FREE struct reference *references = references_of(scan, resolver, &count);
    for (size_t i = 0; i < count; i++) {
        const struct function *target = code_find(&scan->code, references[i].target);
        if (references[i].kind == REFERENCE_CONDITIONAL && parts)
            find_versions(scan, target, false, found);
        if (references[i].kind != REFERENCE_POINTER || !target || target == found->modest)
            continue;
        found->several = found->modest != NULL;
        if (!found->modest ||
            summary_of(scan, target)->needs < summary_of(scan, found->modest)->needs)
            found->modest = target;
    }
}

/* A resolver must pick one of its versions, so what the most modest needs is always needed. With
 * only one in sight, the others may be in another file. */
static void blame_default_version(struct scan *scan, uint64_t resolver)
{
    struct versions found = { 0 };
    find_versions(scan, code_find(&scan->code, resolver), true, &found);
    if (found.several)
        walk(scan, found.modest, REFERENCE_CERTAIN, MARK_RUNS);
}

static void blame_new_encoding_throughout(struct scan *scan)
{
    size_t avx = 0, sse = 0;
    for (size_t i = 0; i < scan->code.function_count; i++) {
        const struct decode_summary *summary = &scan->facts[i].summary;
        if (summary->cpuid && summary->old_encoding)
            return; /* the test of the CPU was kept fit for old ones */
        if (summary->new_encoding)
            avx++;
        if (summary->old_encoding)
            sse++;
    }
    if (avx >= AVX_FUNCTIONS_PER_SSE_FUNCTION * (sse + 1))
        scan->usage->unguarded |=
            scan->usage->used &
            (scan->decoder ? extension_named("avx") : arm_extension_named("atomics"));
}

/* Only sections lead to a static program's initialisers and resolvers, and to the symbols of
 * functions that have no unwind entry. */
static void note_blind_spots(struct scan *scan, const struct image *image)
{
    const bool is_static = !image_segment(image, PT_DYNAMIC);
    for (size_t i = 0; i < scan->code.function_count; i++) {
        const bool declared = scan->code.functions[i].declared;
        if (is_static || !declared)
            scan->usage->maybe_unguarded |= scan->facts[i].summary.needs;
        if (!declared && scan->facts[i].summary.has_data)
            scan->usage->has_unread_code = true;
    }
}

static char *describe(const struct scan *scan, const struct function *function)
{
    if (function->name || function == scan->main)
        return text_clean(alloc_string(function->name ? function->name : "main"));
    return alloc_printf("0x%" PRIx64, function->span.address);
}

static void decode_all(struct scan *scan)
{
    bool has_unwinder = false;
    for (size_t i = 0; i < scan->code.function_count; i++) {
        const struct function *function = &scan->code.functions[i];
        scan->facts[i].summary =
            scan->decoder ? decode_summary(scan->decoder, function) : arm_decode_summary(function);
        has_unwinder |= scan->facts[i].summary.is_unwinder;
    }
    for (size_t i = 0; i < scan->code.function_count; i++) {
        struct decode_summary *summary = &scan->facts[i].summary;
        summary->needs |= has_unwinder ? 0 : summary->runtime_needs;
        record(scan, &scan->usage->used, summary->needs, &scan->code.functions[i]);
    }
}

const char *extension_use_flag(const struct extension_use *usage, int index)
{
    return usage->is_arm ? arm_extension_flag(index) : extension_flag(index);
}

void extension_use_scan(struct extension_use *usage, const struct image *image)
{
    usage->is_arm = image->header.e_machine == EM_AARCH64;
    struct scan scan = { .image = image,
                         .decoder = usage->is_arm ? NULL : decode_create(),
                         .usage = usage };
    code_map(&scan.code, image);
    usage->has_code = scan.code.function_count > 0;
    scan.facts = alloc_zeroed(scan.code.function_count, sizeof *scan.facts);
    decode_all(&scan);
    if (!scan.code.resolver_count && !scan.code.vector_variants && !asks_cpu(&scan, 0)) {
        usage->unguarded = usage->used;
    } else if (usage->used) {
        blame_initialisers(&scan);
        blame_main(&scan, image);
        if (!scan.code.vector_variants) {
            for (size_t i = 0; i < scan.code.resolver_count; i++)
                blame_default_version(&scan, scan.code.resolvers[i]);
            blame_new_encoding_throughout(&scan);
        }
    }
    if (!scan.code.has_sections)
        note_blind_spots(&scan, image);
    for (int i = 0; i < EXTENSION_COUNT; i++)
        if (scan.example[i])
            usage->example[i] = describe(&scan, scan.example[i]);
    free(scan.facts);
    free(scan.decoder);
    code_clear(&scan.code);
}

void extension_use_clear(struct extension_use *usage)
{
    for (int i = 0; i < EXTENSION_COUNT; i++)
        free(usage->example[i]);
}
