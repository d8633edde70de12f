/* Reads a thread's frames. They are read twice, and only the outer ones that agree are kept: a
 * frame that ends meanwhile would join calls that the program never makes. */
#include "python_stack.h"

#include <stdlib.h>
#include <string.h>

#include "memory.h"
#include "util.h"

enum { MAX_THREADS = 1024, MAX_DEPTH = 2048, BLOCK_BYTES = 4096, FIRST_FOREIGN_OWNER = 3 };

struct raw_frame {
    uint64_t address, code, position;
    uint32_t copy;
};

/* From 3.11 frames lie side by side, so one read gives many, all of the same moment. */
struct block {
    uint64_t start;
    size_t size;
    char bytes[BLOCK_BYTES + MAX_HEAD_BYTES];
};

static uint64_t follow(const struct python *python, uint64_t object, enum python_field field)
{
    return object ? python_word(python->pid, object + python->layout.at[field]) : 0;
}

static const char *head_of(const struct python *python, struct block *block, uint64_t address)
{
    enum { LEAST_BYTES = 72 };
    if (address % sizeof address)
        return NULL;
    if (!block->size || address - block->start >= BLOCK_BYTES) {
        block->start = address / BLOCK_BYTES * BLOCK_BYTES;
        block->size = memory_read(python->pid, block->start, block->bytes, sizeof block->bytes);
    }
    return address - block->start + LEAST_BYTES <= block->size
               ? block->bytes + (address - block->start)
               : NULL;
}

/* Innermost first. Returns how many there are, or 0 if the chain is broken. */
static size_t walk(const struct python *python, uint64_t thread, struct raw_frame *frames)
{
    const struct python_layout *layout = &python->layout;
    static struct block block;
    size_t count = block.size = 0;
    uint64_t address = follow(python, thread, THREAD_FRAME);
    if (layout->minor == 11 || layout->minor == 12)
        address = follow(python, address, CFRAME_FRAME);
    for (int step = 0; address; step++) {
        const char *head = step < MAX_DEPTH ? head_of(python, &block, address) : NULL;
        if (!head)
            return 0;
        /* 3.14 has a mark in the low bits of the code's address. */
        if (layout->minor < 12 ||
            (uint8_t)python_field(head, layout, FRAME_OWNER) < FIRST_FOREIGN_OWNER)
            frames[count++] = (struct raw_frame){
                address, python_field(head, layout, FRAME_CODE) & ~UINT64_C(7),
                python_field(head, layout, FRAME_POSITION),
                layout->at[FRAME_COPY] ? (uint32_t)python_field(head, layout, FRAME_COPY) : 0
            };
        address = python_field(head, layout, FRAME_CALLER);
    }
    return count;
}

static const struct python_code *code_of(struct python *python, uint64_t address)
{
    struct python_code *code = &python->codes[address / 16 % (CACHED_CODES - 5)];
    return python_code_read(code, &python->layout, python->pid, address) ? code : NULL;
}

/* Returns the address of the frame's instruction, or 0 if its code cannot be read. */
static uint64_t add_frame(struct python *python, const struct raw_frame *raw,
                          struct python_stack *stack)
{
    const struct python_code *code = code_of(python, raw->code);
    const int minor = python->layout.minor;
    if (!code)
        return 0;
    const uint64_t bytecode =
        raw->copy && code->copies
            ? python_word(python->pid, code->copies + sizeof(uint64_t) * (1 + (uint64_t)raw->copy))
            : code->bytecode;
    const int64_t position = minor < 11 ? (int32_t)raw->position * (minor < 10 ? INT64_C(1) : 2)
                                        : (int64_t)(raw->position - bytecode);
    if (strcmp(code->file, "__init__") != 0) /* the interpreter's own, around a constructor */
        stack->frames[stack->count++] =
            (struct python_frame){ string_copy(code->name), string_copy(code->file),
                                   python_code_line(code, minor, position) };
    return bytecode + (uint64_t)position;
}

void python_stack_read(struct python *python, uint64_t thread, struct python_stack *stack)
{
    static struct raw_frame first[MAX_DEPTH], second[MAX_DEPTH];
    const size_t count = walk(python, thread, first), again = walk(python, thread, second);
    size_t agreed = 0;
    for (bool is_same = true; is_same && agreed < count && agreed < again;) {
        const struct raw_frame *a = &first[count - 1 - agreed], *b = &second[again - 1 - agreed];
        is_same = a->address == b->address && a->code == b->code;
        agreed += is_same;
        is_same = is_same && a->position == b->position;
    }
    python_stack_clear(stack);
    for (size_t i = agreed > MAX_PYTHON_FRAMES ? agreed - MAX_PYTHON_FRAMES : 0; i < agreed; i++)
        if (!(stack->instruction = add_frame(python, &first[count - 1 - i], stack)))
            return;
    if (agreed < count)
        stack->instruction = 0;
}

bool python_has_frames(struct python *python)
{
    enum { THREADS_TRIED = 64 };
    struct python_stack stack = { .count = 0 };
    uint64_t thread = follow(python, python->interpreter, INTERPRETER_THREADS);
    if (python_word(python->pid, thread)) /* the first has none before it, unlike a ring's links */
        return false;
    for (int i = 0; i < THREADS_TRIED && !stack.count && thread &&
                    follow(python, thread, THREAD_INTERPRETER) == python->interpreter;
         i++) {
        python_stack_read(python, thread, &stack);
        thread = follow(python, thread, THREAD_NEXT);
    }
    const bool has_frames = stack.count;
    python_stack_clear(&stack);
    return has_frames;
}

/* The kernel's id is in libc's record of the thread, since Python's own copy is stale after a fork.
 * The offsets are glibc's on x86-64 and on aarch64 and ppc64le, and musl's. */
static bool is_thread(const struct python *python, uint64_t thread, int tid)
{
    static const uint64_t offsets[] = { 720, 208, 48, 32 };
    const uint64_t pthread = follow(python, thread, THREAD_INTERPRETER) == python->interpreter
                                 ? follow(python, thread, THREAD_PTHREAD)
                                 : 0;
    for (size_t i = 0; pthread && i < sizeof offsets / sizeof *offsets; i++)
        if ((uint32_t)python_word(python->pid, pthread + offsets[i]) == (uint32_t)tid)
            return true;
    return false;
}

uint64_t python_thread(const struct python *python, int tid, uint64_t known)
{
    if (known && is_thread(python, known, tid))
        return known;
    uint64_t thread = follow(python, python->interpreter, INTERPRETER_THREADS);
    for (int i = 0; thread && i < MAX_THREADS; i++, thread = follow(python, thread, THREAD_NEXT))
        if (is_thread(python, thread, tid))
            return thread;
    return 0;
}

void python_stack_clear(struct python_stack *stack)
{
    while (stack->count) {
        free(stack->frames[--stack->count].name);
        free(stack->frames[stack->count].file);
    }
    stack->instruction = 0;
}

void python_forget_codes(struct python *python)
{
    for (size_t i = 0; i < CACHED_CODES; i++)
        python_code_clear(&python->codes[i]);
}
