/* Which extensions a file's code uses, and which of them without asking the CPU first.
 *
 * In a file that has no way to learn about the CPU, all use is unguarded. In any other, use is
 * taken to be guarded until one of the blame_ functions shows that it is not. */
#include "analysis/binary/usage.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/binary/decode.h"
#include "util/alloc.h"
#include "util/text.h"

/* Libraries that choose among kernels keep much SSE code; files built for AVX next to none. */
enum { AVX_FUNCTIONS_PER_SSE_FUNCTION = 10 };

/* Why a function has been visited. */
enum mark { MARK_STARTUP = 1, MARK_RUNS = 2, MARK_RESOLVER = 4 };

struct study {
    struct code code;
    struct decoder *decoder;
    struct {
        struct summary summary;
        unsigned marks;
    } * facts; /* by function */
    const struct function *main;
    const struct function *example[ISA_COUNT];
    struct usage *usage;
};

static const struct summary *summary_of(const struct study *study, const struct function *function)
{
    return &study->facts[function - study->code.functions].summary;
}

/* False if the function had that mark already, or belongs to the C library's start-up. */
static bool set_mark(struct study *study, const struct function *function, enum mark mark)
{
    unsigned *marks = &study->facts[function - study->code.functions].marks;
    const bool fresh = !(*marks & (mark | MARK_STARTUP));
    *marks |= mark;
    return fresh;
}

/* Add to a set. The function becomes the example of what is new there, or has no name yet. */
static void record(struct study *study, isa_set *set, isa_set needs,
                   const struct function *function)
{
    for (int i = 0; needs >> i; i++)
        if ((needs & ISA_BIT(i)) &&
            (!(*set & ISA_BIT(i)) || (function->name && !study->example[i]->name)))
            study->example[i] = function;
    *set |= needs;
}

/* A number counts as a pointer to a function only if it is the very start. */
static const struct function *follow(const struct study *study, struct link link)
{
    const struct function *function = code_find(&study->code, link.target);
    if (function && link.kind == LINK_POINTER && function->span.address != link.target)
        return NULL;
    return function;
}

/* Compilers do not mix encodings, so such a function is assembly that may choose within. */
static bool may_choose(const struct summary *summary)
{
    return summary->cpuid || (summary->avx_encoding && summary->sse_encoding);
}

/* Mark what root leads to through links of the given kinds. What runs is blamed. */
static void walk(struct study *study, const struct function *root, unsigned kinds, enum mark mark)
{
    if (!root || (!set_mark(study, root, mark) && root != study->main))
        return;
    const struct function **queue = NULL;
    size_t queued = 0;
    *ARRAY_PUSH(queue, queued) = root;
    for (size_t next = 0; next < queued; next++) {
        const struct summary *summary = summary_of(study, queue[next]);
        if (mark == MARK_RUNS && !may_choose(summary))
            record(study, &study->usage->unguarded, summary->needs, queue[next]);
        size_t count;
        struct link *links = decode_links(study->decoder, queue[next], &count);
        for (size_t i = 0; i < count; i++) {
            const struct function *callee = links[i].kind & kinds ? follow(study, links[i]) : NULL;
            if (callee && (callee->declared || mark != MARK_RUNS) && set_mark(study, callee, mark))
                *ARRAY_PUSH(queue, queued) = callee;
        }
        free(links);
    }
    free(queue);
}

/* In a stripped program, main is the last pointer that _start loads before it calls libc. */
static const struct function *find_main(const struct study *study, const struct function *start)
{
    for (size_t i = 0; i < study->code.function_count; i++) {
        const struct function *function = &study->code.functions[i];
        if (function->name && strcmp(function->name, "main") == 0)
            return function;
    }
    const struct function *found = NULL;
    size_t count = 0;
    struct link *links = start ? decode_links(study->decoder, start, &count) : NULL;
    for (size_t i = 0; i < count && links[i].kind == LINK_POINTER; i++)
        found = follow(study, links[i]);
    free(links);
    return found;
}

static bool asks_cpu(const struct study *study, unsigned ignored_marks)
{
    for (size_t i = 0; i < study->code.function_count; i++)
        if (study->facts[i].summary.cpuid && !(study->facts[i].marks & ignored_marks))
            return true;
    return study->code.imports_cpu_test;
}

/* A static glibc asks the CPU before main, for its own indirect functions. If nothing else asks,
 * no branch on the way from main can be a guard. */
static void blame_main(struct study *study, const struct image *image)
{
    const struct function *start = code_find(&study->code, image->header.e_entry);
    /* Old linkers give a library the start of its code as an entry point. */
    const bool is_program = image->header.e_type == ET_EXEC || image_segment(image, PT_INTERP) ||
                            (start && start->declared);
    study->main = is_program ? find_main(study, start) : NULL;
    if (!study->main)
        return;
    const unsigned any_link = LINK_CERTAIN | LINK_CONDITIONAL | LINK_POINTER;
    set_mark(study, study->main, MARK_STARTUP); /* so that the walk from _start ends there */
    walk(study, start, any_link, MARK_STARTUP);
    const bool may_guard = asks_cpu(study, MARK_STARTUP) || summary_of(study, study->main)->cpuid;
    walk(study, study->main, may_guard ? LINK_CERTAIN : any_link, MARK_RUNS);
}

struct versions {
    const struct function *modest;
    bool several;
};

/* The compiler may move part of a resolver to a function of its own, which `parts` then takes in.
 */
static void find_versions(struct study *study, const struct function *resolver, bool parts,
                          struct versions *found)
{
    if (!resolver || !resolver->declared || !set_mark(study, resolver, MARK_RESOLVER))
        return;
    size_t count;
    struct link *links = decode_links(study->decoder, resolver, &count);
    for (size_t i = 0; i < count; i++) {
        const struct function *target = code_find(&study->code, links[i].target);
        if (links[i].kind == LINK_CONDITIONAL && parts)
            find_versions(study, target, false, found);
        if (links[i].kind != LINK_POINTER || !target || target == found->modest)
            continue;
        found->several = found->modest != NULL;
        if (!found->modest ||
            summary_of(study, target)->needs < summary_of(study, found->modest)->needs)
            found->modest = target;
    }
    free(links);
}

/* A resolver must pick one of its versions, so what the most modest needs is always needed. With
 * only one in sight, the others may be in another file. */
static void blame_default_version(struct study *study, uint64_t resolver)
{
    struct versions found = { 0 };
    find_versions(study, code_find(&study->code, resolver), true, &found);
    if (found.several)
        walk(study, found.modest, LINK_CERTAIN, MARK_RUNS);
}

static void blame_avx_throughout(struct study *study)
{
    size_t avx = 0, sse = 0;
    for (size_t i = 0; i < study->code.function_count; i++) {
        const struct summary *summary = &study->facts[i].summary;
        if (summary->cpuid && summary->sse_encoding)
            return; /* the test of the CPU was kept fit for old ones */
        avx += summary->avx_encoding;
        sse += summary->sse_encoding;
    }
    if (avx >= AVX_FUNCTIONS_PER_SSE_FUNCTION * (sse + 1))
        study->usage->unguarded |= study->usage->used & isa_named("avx");
}

static char *describe(const struct study *study, const struct function *function)
{
    if (function->name || function == study->main)
        return text_clean(alloc_string(function->name ? function->name : "main"));
    return alloc_printf("0x%" PRIx64, function->span.address);
}

void usage_measure(struct usage *usage, const struct image *image)
{
    struct study study = { .decoder = decode_create(), .usage = usage };
    code_map(&study.code, image);
    study.facts = alloc_zeroed(study.code.function_count, sizeof *study.facts);
    for (size_t i = 0; i < study.code.function_count; i++) {
        study.facts[i].summary = decode_summary(study.decoder, &study.code.functions[i]);
        record(&study, &usage->used, study.facts[i].summary.needs, &study.code.functions[i]);
    }
    if (!study.code.resolver_count && !study.code.vector_variants && !asks_cpu(&study, 0)) {
        usage->unguarded = usage->used;
    } else if (usage->used) {
        blame_main(&study, image);
        if (!study.code.vector_variants) {
            for (size_t i = 0; i < study.code.resolver_count; i++)
                blame_default_version(&study, study.code.resolvers[i]);
            blame_avx_throughout(&study);
        }
    }
    for (int i = 0; i < ISA_COUNT; i++)
        if (study.example[i])
            usage->example[i] = describe(&study, study.example[i]);
    free(study.facts);
    free(study.decoder);
    code_clear(&study.code);
}

void usage_clear(struct usage *usage)
{
    for (int i = 0; i < ISA_COUNT; i++)
        free(usage->example[i]);
}
