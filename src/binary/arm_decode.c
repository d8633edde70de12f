/* What the instructions of one AArch64 function are and where they lead. */
#include "binary/arm_decode.h"

#include <sys/param.h>

#include "binary/arm_extensions.h"
#include "util/alloc.h"

enum { WORD = 4, REGISTERS = 32, PAGE_BITS = 12 };

static bool is(uint32_t word, uint32_t mask, uint32_t value)
{
    return (word & mask) == value;
}

static uint64_t signed_field(uint32_t word, int first, int count)
{
    const uint64_t sign = UINT64_C(1) << (count - 1);
    return ((word >> first & (2 * sign - 1)) ^ sign) - sign;
}

static bool is_call(uint32_t word)
{
    return is(word, 0xfc000000, 0x94000000);
}

static bool is_jump(uint32_t word)
{
    return is(word, 0xfc000000, 0x14000000);
}

static bool is_return(uint32_t word)
{
    return is(word, 0xfffff000, 0xd65f0000);
}

/* The target of a branch or a call, or 0. */
static uint64_t branch_target(uint32_t word, uint64_t address)
{
    if (is_call(word) || is_jump(word))
        return address + WORD * signed_field(word, 0, 26);
    if (is(word, 0xff000000, 0x54000000) || is(word, 0x7e000000, 0x34000000)) /* b.cond, cbz */
        return address + WORD * signed_field(word, 5, 19);
    return is(word, 0x7e000000, 0x36000000) ? address + WORD * signed_field(word, 5, 14)
                                            : 0; /* tbz */
}

/* No instruction has these top bits. Linkers pad with zeros. */
static bool is_data(uint32_t word)
{
    return is(word, 0x1a000000, 0x02000000) || (word && is(word, 0x9e000000, 0));
}

/* getauxval(AT_HWCAP) or AT_HWCAP2, and a test of its result. The compiler's own test, which stores
 * bit 8 for its atomic helpers, guards nothing else. */
static bool tests_capabilities(struct span span, size_t call)
{
    enum { NEAR = 4 * WORD };
    const uint32_t store_of_lse_bit = 0x53082000;
    bool names_them = false, tests_result = false;
    for (size_t step = WORD; step <= NEAR; step += WORD) {
        const uint32_t before = image_word(span, call - step),
                       after = image_word(span, call + step);
        names_them |= is(before, 0x7fffffff, 0x52800200) || is(before, 0x7fffffff, 0x52800340);
        tests_result |=
            is(after, 0x7e00001f, 0x36000000) /* tbz x0 */ ||
            is(after, 0x1f8003e0, 0x12000000) /* and or tst, of x0 */ ||
            (is(after, 0x7f8003e0, 0x53000000) && !is(after, 0x7fbfffe0, store_of_lse_bit));
    }
    return names_them && tests_result;
}

/* The unwinder and the start-up code have these, behind tests that are not of the CPU. */
static bool is_of_runtime(uint32_t word)
{
    return is(word, 0xffffffe0, 0x04e0e3e0) /* cntd */ || word == 0xd503447f /* smstop za */ ||
           is(word, 0xffdf9c10, 0xe1000000); /* ldr and str of za */
}

static void note_instruction(struct decode_summary *summary, struct span span, size_t at)
{
    const uint32_t word = image_word(span, at);
    /* A helper of -moutline-atomics branches round its new instruction with cbz w16. */
    if (is(image_word(span, at - WORD), 0xff00001f, 0x34000010))
        return;
    const extension_set needs = arm_extensions_of(word);
    *(is_of_runtime(word) ? &summary->runtime_needs : &summary->needs) |= needs;
    summary->new_encoding |= needs && needs == arm_extension_named("atomics");
    summary->old_encoding |= is(word, 0x3fff7c00, 0x085f7c00); /* ldxr */
    summary->is_unwinder |= word == 0xd503219f;                /* autia1716 */
    summary->cpuid |= is(word, 0xfffff800, 0xd5380000) /* mrs of an ID register */ ||
                      (is_call(word) && tests_capabilities(span, at));
}

/* Constants may lie within a function. They start where a load points, and end where a branch does.
 */
struct decode_summary arm_decode_summary(const struct function *function)
{
    enum { LOADED = 1, BRANCHED_TO = 2 };
    const struct span span = function->span;
    struct decode_summary summary = { 0 };
    AUTO_FREE uint8_t *marks = alloc_zeroed(span.size / WORD + 1, 1);
    bool in_data = false;
    for (size_t at = -span.address % WORD; at + WORD <= span.size; at += WORD) {
        const uint32_t word = image_word(span, at);
        summary.has_data |= is_data(word) && !(marks[at / WORD] & LOADED) && !in_data;
        in_data =
            !(marks[at / WORD] & BRANCHED_TO) && (in_data || marks[at / WORD] || is_data(word));
        if (in_data)
            continue;
        const bool is_load = is(word, 0x3b000000, 0x18000000);
        const uint64_t target =
            is_load ? at + WORD * signed_field(word, 5, 19) : branch_target(word, at);
        if (target > at && target < span.size)
            marks[target / WORD] |= is_load ? LOADED : BRANCHED_TO;
        note_instruction(&summary, span, at);
    }
    if (summary.has_data && !function->declared)
        summary = (struct decode_summary){ .cpuid = summary.cpuid, .has_data = true };
    return summary;
}

/* The address that an instruction completes, or 0. `pages` has what adrp has put in each register.
 */
static uint64_t pointer_of(const struct image *image, uint32_t word, uint64_t address,
                           uint64_t *pages)
{
    const uint64_t offset = signed_field(word, 5, 19) << 2 | (word >> 29 & 3),
                   low = word >> 10 & 0xfff, page = pages[word >> 5 & (REGISTERS - 1)];
    if (is(word, 0x9f000000, 0x90000000))
        pages[word % REGISTERS] = ((address >> PAGE_BITS) + offset) << PAGE_BITS;
    if (is(word, 0x9f000000, 0x10000000)) /* adr */
        return address + offset;
    if (page && is(word, 0xffc00000, 0x91000000)) /* add */
        return page + low;
    if (!page || !is(word, 0xffc00000, 0xf9400000)) /* ldr */
        return 0;
    const struct span slot = image_from(image, page + low * sizeof(uint64_t));
    return (uint64_t)image_word(slot, WORD) << 32 | image_word(slot, 0);
}

struct reference *arm_decode_references(const struct image *image, const struct function *function,
                                        size_t *count)
{
    const struct span span = function->span;
    struct reference *references = NULL;
    uint64_t pages[REGISTERS] = { 0 }, avoidable_below = 0;
    *count = 0;
    for (size_t at = 0; at + WORD <= span.size && !is_data(image_word(span, at)); at += WORD) {
        const uint32_t word = image_word(span, at);
        const uint64_t address = span.address + at, branch = branch_target(word, address),
                       target = branch ? branch : pointer_of(image, word, address, pages);
        const bool inside = target - span.address < span.size;
        if (branch && !is_call(word) && (inside || !is_jump(word)))
            avoidable_below = MAX(avoidable_below, inside ? branch : UINT64_MAX);
        const enum reference_kind call =
            address < avoidable_below ? REFERENCE_CONDITIONAL : REFERENCE_CERTAIN;
        if (target && !inside)
            *ARRAY_PUSH(references, *count) =
                (struct reference){ target, branch ? call : REFERENCE_POINTER };
        if (is_return(word) || (is_jump(word) && !inside))
            avoidable_below = UINT64_MAX;
    }
    return references;
}
