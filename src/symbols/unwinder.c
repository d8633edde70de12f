/* Follows a stack from call to call. */
#include "symbols/unwinder.h"

#include <stdlib.h>

#include "util/alloc.h"

struct unwinding {
    struct code_files *files;
    size_t node;
    struct trace *trace;
};

static struct code_file *file_of(const struct unwinding *work, struct slot_value value)
{
    struct code_file *file =
        value.kind == VALUE_CODE ? code_files_open(work->files, work->node, value.file) : NULL;
    if (file && (file->state == CODE_LACKING || file->state == CODE_COMING) &&
        !work->trace->awaited)
        work->trace->awaited = value.file;
    return file;
}

/* The kernel does not tell a sleeping thread's frame pointer. It points at the caller's, which has
 * a return address after it. */
static void guess_frame_pointer(struct unwound_frame *frame)
{
    const int64_t size = sizeof(uint64_t);
    for (int64_t i = frame->registers[SLOT_SP].offset / size; i >= 0 && i + 1 < STACK_WORDS; i++) {
        const struct slot_value word = frame->words[i];
        if (word.kind == VALUE_STACK && word.offset > i * size &&
            frame->words[i + 1].kind == VALUE_CODE) {
            frame->registers[SLOT_BP] = (struct slot_value){ VALUE_STACK, 0, i * size };
            return;
        }
    }
}

/* Take the first of so many words that points into known code for the way back. */
static bool guess_caller(const struct unwinding *work, struct unwound_frame *frame, int words)
{
    const int64_t size = sizeof(uint64_t), first = frame->registers[SLOT_SP].offset / size;
    for (int64_t i = first; i >= 0 && i < first + words && i < STACK_WORDS; i++) {
        const struct code_file *file = file_of(work, frame->words[i]);
        if (file && file->module) {
            *frame = (struct unwound_frame){ .words = frame->words };
            frame->registers[SLOT_IP] = frame->words[i];
            frame->registers[SLOT_SP] = (struct slot_value){ VALUE_STACK, 0, (i + 1) * size };
            return true;
        }
    }
    return false;
}

/* On aarch64 a function that calls no other has its way back only in the link register, which the
 * kernel does not tell of a sleeping thread either. Its caller is then left out. */
static bool skip_to_frame_pointer(struct unwound_frame *frame)
{
    const int64_t size = sizeof(uint64_t);
    guess_frame_pointer(frame);
    const struct slot_value record = frame->registers[SLOT_BP];
    if (record.kind != VALUE_STACK || (uint64_t)record.offset / size + 1 >= STACK_WORDS)
        return false;
    frame->registers[SLOT_IP] = frame->words[record.offset / size + 1];
    frame->registers[SLOT_SP] = frame->registers[SLOT_BP] = frame->words[record.offset / size];
    return true;
}

/* The vDSO has no file. A stub of the linker's has no rules that we follow, and no frame either. */
static bool leave(const struct unwinding *work, const struct code_file *file, int64_t offset,
                  struct unwound_frame *frame)
{
    enum { SYSTEM_WORDS = 128 };
    const bool is_innermost = work->trace->count == 1;
    if (file->module && module_unwind_frame(file->module, offset, frame))
        return frame->registers[SLOT_IP].kind == VALUE_CODE ||
               (is_innermost && skip_to_frame_pointer(frame));
    if (is_innermost && frame->registers[SLOT_LINK].kind == VALUE_CODE) {
        frame->registers[SLOT_IP] = frame->registers[SLOT_LINK];
        return true;
    }
    if (!file->module)
        return is_innermost && file->kind == CODE_SYSTEM && guess_caller(work, frame, SYSTEM_WORDS);
    if (is_innermost && guess_caller(work, frame, 1))
        return true;
    if (frame->registers[SLOT_BP].kind != VALUE_UNKNOWN)
        return false;
    guess_frame_pointer(frame);
    return module_unwind_frame(file->module, offset, frame);
}

void unwind(struct code_files *files, size_t node, const struct message_stack *stack,
            struct trace *trace)
{
    const struct unwinding work = { files, node, trace };
    AUTO_FREE struct slot_value *words =
        alloc_zeroed(stack->slots.count ? STACK_WORDS : 0, sizeof *words);
    struct unwound_frame frame = { .words = words };
    trace->count = 0;
    trace->awaited = 0;
    for (size_t i = 0; i < stack->slots.count; i++) {
        const int64_t *row = stack->slots.values + i * SLOT_COLUMNS, slot = row[SLOT_NUMBER];
        if (slot < 0 || slot >= FIRST_WORD_SLOT + STACK_WORDS || row[SLOT_FILE] > MAX_CODE_FILES)
            continue;
        *(slot < FIRST_WORD_SLOT ? &frame.registers[slot] : &words[slot - FIRST_WORD_SLOT]) =
            (struct slot_value){ row[SLOT_FILE] ? VALUE_CODE : VALUE_STACK, (int)row[SLOT_FILE],
                                 row[SLOT_OFFSET] };
    }
    for (bool goes_on = true; goes_on && trace->count < MAX_FRAMES;) {
        const struct code_file *file =
            stack->python.count && frame.registers[SLOT_IP].file == stack->interpreter
                ? NULL
                : file_of(&work, frame.registers[SLOT_IP]);
        if (!file)
            break;
        /* A return address may be the start of the next function. */
        const int64_t offset =
            frame.registers[SLOT_IP].offset - (trace->count || stack->is_at_return ? 1 : 0);
        trace->frames[trace->count++] =
            (struct traced){ file, file->module ? module_symbol(file->module, offset) : NULL,
                             offset };
        goes_on = leave(&work, file, offset, &frame);
    }
}
