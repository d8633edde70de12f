/* What the instructions of one function are and where they lead. */
#include "binary/decode.h"

#include <Zydis/Zydis.h>
#include <string.h>
#include <sys/param.h>

#include "util/alloc.h"

struct decoder {
    ZydisDecoder zydis;
    extension_set needs[ZYDIS_ISA_SET_MAX_VALUE + 1];
};

struct decoder *decode_create(void)
{
    struct decoder *decoder = alloc_zeroed(1, sizeof *decoder);
    ZydisDecoderInit(&decoder->zydis, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    /* Compilers emit TZCNT for any CPU, where it runs as BSF to the same effect. */
    ZydisDecoderEnableMode(&decoder->zydis, ZYDIS_DECODER_MODE_TZCNT, ZYAN_FALSE);
    for (int set = 0; set <= ZYDIS_ISA_SET_MAX_VALUE; set++)
        decoder->needs[set] = extensions_of_zydis(ZydisISASetGetString((ZydisISASet)set));
    return decoder;
}

enum { VEX_3 = 0xc4, VEX_3_WITH_OPCODE = 4 };

/* What the instruction needs if it is one that Zydis 4.0 does not know. */
static extension_set newer_extension_at(struct span span, size_t at)
{
    const uint8_t *bytes = span.bytes + at;
    if (span.size - at < VEX_3_WITH_OPCODE || bytes[0] != VEX_3)
        return 0;
    return extensions_of_opcode((struct vex_opcode){ bytes[1] & 0x1f, bytes[2] & 3, bytes[3] });
}

/* A newer instruction is decoded as VPSHUFB or VPALIGNR with its operands, which is as long. */
static bool decode_at(const struct decoder *decoder, struct span span, size_t at,
                      ZydisDecodedInstruction *instruction)
{
    if (at >= span.size)
        return false;
    const uint8_t *bytes = span.bytes + at;
    uint8_t older[ZYDIS_MAX_INSTRUCTION_LENGTH];
    const size_t size = MIN(span.size - at, sizeof older);
    if (newer_extension_at(span, at)) {
        bytes = memcpy(older, bytes, size);
        older[2] = (older[2] & ~3) | 1;
        older[3] = (older[1] & 0x1f) == 2 ? 0x00 : 0x0f;
    }
    return ZYAN_SUCCESS(
        ZydisDecoderDecodeInstruction(&decoder->zydis, NULL, bytes, size, instruction));
}

/* New instructions come with the prefixes VEX, EVEX or REX2. */
static bool may_be_new(uint8_t first)
{
    return first == VEX_3 || first == 0x62 || first == 0xd5;
}

static void note_instruction(struct decode_summary *summary, const struct decoder *decoder,
                             const ZydisDecodedInstruction *instruction)
{
    const ZydisInstructionCategory category = instruction->meta.category;
    const ZydisISAExt extension = instruction->meta.isa_ext;
    if (instruction->meta.isa_set <= ZYDIS_ISA_SET_MAX_VALUE)
        summary->needs |= decoder->needs[instruction->meta.isa_set];
    if (extension == ZYDIS_ISA_EXT_AVX)
        summary->new_encoding = true;
    /* Fences and prefetches have no other encoding. */
    if ((extension == ZYDIS_ISA_EXT_SSE || extension == ZYDIS_ISA_EXT_SSE2) &&
        category != ZYDIS_CATEGORY_MISC && category != ZYDIS_CATEGORY_PREFETCH)
        summary->old_encoding = true;
}

struct decode_summary decode_summary(const struct decoder *decoder, const struct function *function)
{
    struct decode_summary summary = { 0 };
    bool in_data = false, cpuid = false;
    for (size_t at = 0; at < function->span.size;) {
        ZydisDecodedInstruction instruction;
        if (!decode_at(decoder, function->span, at, &instruction)) {
            if (!in_data && may_be_new(function->span.bytes[at]))
                summary.needs |= EXTENSION_UNKNOWN;
            /* Tables between functions decode as anything. Linkers pad with zeros. */
            if (function->span.bytes[at] != 0)
                in_data = true;
            at++;
            continue;
        }
        if (instruction.mnemonic == ZYDIS_MNEMONIC_CPUID)
            cpuid = true;
        if (!in_data) {
            note_instruction(&summary, decoder, &instruction);
            summary.needs |= newer_extension_at(function->span, at);
        }
        at += instruction.length;
    }
    if (in_data && !function->declared)
        summary = (struct decode_summary){ 0 };
    summary.cpuid = cpuid;
    summary.has_data = in_data;
    return summary;
}

/* The address that an instruction names, or 0. `next` is that of the instruction after it. */
static uint64_t target_of(const ZydisDecodedInstruction *instruction, uint64_t next)
{
    if (instruction->raw.imm[0].is_relative)
        return next + instruction->raw.imm[0].value.u;
    if (instruction->mnemonic == ZYDIS_MNEMONIC_LEA &&
        (instruction->attributes & ZYDIS_ATTRIB_IS_RELATIVE))
        return next + (uint64_t)instruction->raw.disp.value;
    if (instruction->mnemonic == ZYDIS_MNEMONIC_MOV && instruction->raw.imm[0].size >= 32)
        return instruction->raw.imm[0].value.u;
    return 0;
}

struct reference *decode_references(const struct decoder *decoder, const struct function *function,
                                    size_t *count)
{
    const struct span span = function->span;
    struct reference *references = NULL;
    uint64_t avoidable_below = 0;
    ZydisDecodedInstruction instruction;
    *count = 0;
    for (size_t at = 0; decode_at(decoder, span, at, &instruction); at += instruction.length) {
        const uint64_t address = span.address + at;
        const uint64_t target = target_of(&instruction, address + instruction.length);
        const bool inside = target - span.address < span.size;
        const ZydisInstructionCategory category = instruction.meta.category;
        if (category == ZYDIS_CATEGORY_COND_BR ||
            (category == ZYDIS_CATEGORY_UNCOND_BR && inside)) {
            const uint64_t lands = inside ? target : UINT64_MAX;
            avoidable_below = MAX(avoidable_below, lands);
        }
        if (target && !inside) {
            const enum reference_kind call =
                address < avoidable_below ? REFERENCE_CONDITIONAL : REFERENCE_CERTAIN;
            *ARRAY_PUSH(references, *count) =
                (struct reference){ target,
                                    instruction.raw.imm[0].is_relative ? call : REFERENCE_POINTER };
        }
        if (category == ZYDIS_CATEGORY_RET || (category == ZYDIS_CATEGORY_UNCOND_BR && !inside))
            avoidable_below = UINT64_MAX;
    }
    return references;
}
