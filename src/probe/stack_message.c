/* Of a stack's registers and words, only those leave the node that point into code or into the
 * stack itself, and only as offsets. Of Python's frames, only the names and lines do. */
#include "stack_message.h"

#include <inttypes.h>
#include <stdio.h>

#include "out.h"

/* aarch64 may have a signature in the high bits of a return address. */
static uint64_t value_at(const struct perf_sample *sample, size_t slot)
{
    const uint64_t value =
        slot < FIRST_WORD_SLOT ? sample->registers[slot] : sample->words[slot - FIRST_WORD_SLOT];
#ifdef __aarch64__
    return value & ((UINT64_C(1) << 48) - 1);
#else
    return value;
#endif
}

static void send_python(const struct stack_message *message)
{
    out_number("interpreter", message->python_file + 1);
    out_list("python");
    for (size_t i = 0; i < message->python->count; i++) {
        const struct python_frame *frame = &message->python->frames[i];
        char line[16];
        snprintf(line, sizeof line, "%d", frame->line);
        out_item(frame->name);
        out_item(frame->file);
        out_item(line);
    }
    out_list_end();
}

void stack_message_send(const struct stack_message *message, const struct code_map *code)
{
    const struct perf_sample *sample = message->native;
    const size_t slots = sample ? FIRST_WORD_SLOT + sample->word_count : 0;
    for (size_t slot = 0; slot < slots; slot++) {
        const struct code_range *range = code_find(code, value_at(sample, slot));
        if (range)
            code_announce(range, message->pid);
    }
    out_begin("stack");
    out_number("pid", message->pid);
    out_number("thread", message->thread);
    out_number("ms", message->ms);
    out_number("clock", message->clock_ms);
    out_text("call", message->call ? message->call : "");
    out_text("file", message->file ? message->file : "");
    if (message->is_at_return)
        out_number("at_return", 1);
    if (message->python && message->python->count)
        send_python(message);
    if (message->python_failure)
        out_text("no_python", message->python_failure);
    out_key("slots");
    putchar('"');
    for (size_t slot = 0; slot < slots; slot++) {
        const uint64_t value = value_at(sample, slot), top = sample->registers[SLOT_SP];
        const struct code_range *range = code_find(code, value);
        if (range)
            printf("%zu %d %" PRIu64 ";", slot, range->file + 1,
                   value - range->start + range->offset);
        else if (top && value - top < STACK_WORDS * sizeof value)
            printf("%zu 0 %" PRIu64 ";", slot, value - top);
    }
    putchar('"');
    out_end();
}
