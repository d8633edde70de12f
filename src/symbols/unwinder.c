/* Turns the stacks that probes send into names. */
#include "symbols/unwinder.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "symbols/file_copy.h"
#include "symbols/module.h"
#include "util/alloc.h"
#include "util/map.h"

struct code_file {
    char *path, *id;
    enum code_kind kind;
    bool was_opened;
    struct file_copy *copy; /* while the file system keeps us waiting */
    struct module *module;  /* NULL if the front end lacks the file, or has another */
};

struct node_files {
    struct code_file **by_number;
    size_t count;
};

struct unwinder {
    struct map files; /* by id and path */
    struct node_files *nodes;
    size_t node_count;
};

/* Innermost first. */
struct trace {
    struct traced {
        const struct code_file *file;
        const struct symbol *symbol; /* NULL without a module */
        int64_t offset;
    } frames[MAX_FRAMES];
    size_t count;
};

struct unwinder *unwinder_create(size_t node_count)
{
    struct unwinder *unwinder = alloc_zeroed(1, sizeof *unwinder);
    unwinder->nodes = alloc_zeroed(node_count, sizeof *unwinder->nodes);
    unwinder->node_count = node_count;
    return unwinder;
}

static void free_file(void *value)
{
    struct code_file *file = value;
    const int fd = file->copy ? file_copy_finish(file->copy) : -1;
    if (fd >= 0)
        close(fd);
    module_close(file->module);
    free(file->path);
    free(file->id);
    free(file);
}

void unwinder_destroy(struct unwinder *unwinder)
{
    map_clear(&unwinder->files, free_file);
    for (size_t i = 0; i < unwinder->node_count; i++)
        free(unwinder->nodes[i].by_number);
    free(unwinder->nodes);
    free(unwinder);
}

void unwinder_add_code(struct unwinder *unwinder, size_t node, const struct message_code *code)
{
    AUTO_FREE char *key = alloc_printf("%s %s", code->id, code->path);
    struct code_file *file = map_get(&unwinder->files, key);
    if (!file && unwinder->files.count < MAX_CODE_FILES) {
        map_set(&unwinder->files, key, file = alloc_zeroed(1, sizeof *file));
        *file = (struct code_file){ alloc_string(code->path), alloc_string(code->id),
                                    .kind = code->kind };
    }
    struct node_files *files = &unwinder->nodes[node];
    while (files->count <= (size_t)code->number)
        (void)ARRAY_PUSH(files->by_number, files->count);
    files->by_number[code->number] = file;
}

static struct code_file *file_of(const struct node_files *files, struct slot_value value)
{
    struct code_file *file = value.kind == VALUE_CODE && (size_t)value.file < files->count
                                 ? files->by_number[value.file]
                                 : NULL;
    if (file && !file->was_opened) {
        file->copy = file_copy_start(file->path, file->id);
        file->was_opened = true;
    }
    if (file && file->copy && file_copy_is_done(file->copy)) {
        const int fd = file_copy_finish(file->copy);
        file->copy = NULL;
        file->module = fd < 0 ? NULL : module_open(file->path, fd);
    }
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
static bool guess_caller(const struct node_files *files, struct unwound_frame *frame, int words)
{
    const int64_t size = sizeof(uint64_t), first = frame->registers[SLOT_SP].offset / size;
    for (int64_t i = first; i >= 0 && i < first + words && i < STACK_WORDS; i++) {
        const struct code_file *file = file_of(files, frame->words[i]);
        if (file && file->module) {
            *frame = (struct unwound_frame){ .words = frame->words };
            frame->registers[SLOT_IP] = frame->words[i];
            frame->registers[SLOT_SP] = (struct slot_value){ VALUE_STACK, 0, (i + 1) * size };
            return true;
        }
    }
    return false;
}

/* The vDSO has no file, and the node's libc may not be ours. A stub of the linker's has no rules
 * that we follow, and no frame either. */
static bool leave(const struct node_files *files, const struct code_file *file, int64_t offset,
                  struct unwound_frame *frame, bool is_innermost)
{
    enum { SYSTEM_WORDS = 128 };
    if (!file->module)
        return is_innermost && file->kind == CODE_SYSTEM &&
               guess_caller(files, frame, SYSTEM_WORDS);
    if (module_unwind_frame(file->module, offset, frame))
        return true;
    if (is_innermost && guess_caller(files, frame, 1))
        return true;
    if (frame->registers[SLOT_BP].kind != VALUE_UNKNOWN)
        return false;
    guess_frame_pointer(frame);
    return module_unwind_frame(file->module, offset, frame);
}

static void unwind(const struct node_files *files, const struct rows *slots, struct trace *trace)
{
    AUTO_FREE struct slot_value *words = alloc_zeroed(STACK_WORDS, sizeof *words);
    struct unwound_frame frame = { .words = words };
    for (size_t i = 0; i < slots->count; i++) {
        const int64_t *row = slots->values + i * SLOT_COLUMNS, slot = row[SLOT_NUMBER];
        if (slot < 0 || slot >= FIRST_WORD_SLOT + STACK_WORDS || row[SLOT_FILE] > MAX_CODE_FILES)
            continue;
        *(slot < FIRST_WORD_SLOT ? &frame.registers[slot] : &words[slot - FIRST_WORD_SLOT]) =
            (struct slot_value){ row[SLOT_FILE] ? VALUE_CODE : VALUE_STACK, (int)row[SLOT_FILE],
                                 row[SLOT_OFFSET] };
    }
    for (bool goes_on = true; goes_on && trace->count < MAX_FRAMES;) {
        const struct code_file *file = file_of(files, frame.registers[SLOT_IP]);
        if (!file)
            break;
        /* A return address may be the start of the next function. */
        const int64_t offset = frame.registers[SLOT_IP].offset - (trace->count ? 1 : 0);
        trace->frames[trace->count++] =
            (struct traced){ file, file->module ? module_symbol(file->module, offset) : NULL,
                             offset };
        goes_on = leave(files, file, offset, &frame, trace->count == 1);
    }
}

/* Where the way in from libc's start-up ends. */
static size_t outermost_of(const struct trace *trace)
{
    size_t end = trace->count;
    if (end > 2 && trace->frames[end - 2].file->kind == CODE_SYSTEM &&
        trace->frames[end - 1].symbol &&
        text_matches(trace->frames[end - 1].symbol->name.text,
                     (const char *const[]){ "_start", "", NULL }))
        end--;
    while (end > 1 && trace->frames[end - 1].file->kind == CODE_SYSTEM)
        end--;
    return end;
}

/* An MPI function may only jump to one without a name, so the caller's instruction is asked too. */
static struct label mpi_call_at(const struct trace *trace, size_t at, size_t end)
{
    const struct traced *frame = &trace->frames[at], *caller = at + 1 < end ? frame + 1 : NULL;
    if (frame->file->kind != CODE_MPI)
        return (struct label){ "" };
    if (frame->symbol && *frame->symbol->mpi_call.text)
        return frame->symbol->mpi_call;
    return caller && caller->symbol && caller->file->kind == CODE_OWN
               ? module_mpi_call_before(caller->file->module, caller->offset)
               : (struct label){ "" };
}

/* What MPI or the system does inside is of no use: it ends at the call that the program made.
 * `call` becomes that call if it is MPI's. */
static size_t innermost_of(const struct trace *trace, size_t end, struct label *call)
{
    for (size_t i = end; i-- > 0;)
        if (*(*call = mpi_call_at(trace, i, end)).text)
            return i;
    size_t first = 0;
    while (first + 1 < end && trace->frames[first].file->kind != CODE_OWN &&
           trace->frames[first + 1].file->kind != CODE_OWN)
        first++;
    const struct traced *frame = &trace->frames[first];
    if (end && frame->file->kind == CODE_MPI &&
        (first + 1 == end || !frame->symbol || !*frame->symbol->name.text))
        *call = text_label(UNNAMED_MPI_CALL);
    return first;
}

static struct label name_of(const struct traced *frame)
{
    const struct symbol *symbol = frame->symbol;
    if (symbol && *symbol->name.text)
        return symbol->name;
    const bool differs = !symbol && *frame->file->path == '/';
    const char *name = *frame->file->path ? basename(frame->file->path) : "generated code";
    return *name == '[' ? text_label("%s", name)
                        : text_label("[%s%s]", name,
                                     frame->file->copy ? ", not readable now"
                                     : differs         ? ", not the front end's"
                                                       : "");
}

char *unwinder_name(struct unwinder *unwinder, size_t node, const struct message *stack)
{
    struct trace trace = { .count = 0 };
    unwind(&unwinder->nodes[node], &stack->stack.slots, &trace);
    struct label call = { "" };
    const size_t end = outermost_of(&trace), first = innermost_of(&trace, end, &call);
    json_t *frames = json_array();
    struct label last = { "" }, place = { "" };
    for (size_t i = end; i-- > first;) {
        const struct label name = i == first && *call.text ? call : name_of(&trace.frames[i]);
        if (strcmp(name.text, last.text) != 0)
            json_array_append_new(frames, json_string(name.text));
        last = name;
        if (trace.frames[i].file->kind == CODE_OWN && trace.frames[i].symbol &&
            *trace.frames[i].symbol->place.text)
            place = trace.frames[i].symbol->place;
    }
    /* A sleep within MPI is waiting like any other, unless it is for a file. */
    const bool is_blocked = !text_starts(last.text, "MPI_") || *stack->stack.file == '/' ||
                            strcmp(stack->stack.call, "stopped") == 0;
    /* The number in "pipe:[4711]" tells nobody anything, and differs from rank to rank. */
    const char *file = is_blocked ? stack->stack.file : "";
    json_t *message = json_pack("{ss si sI so ss ss ss%}", "t", "frames", "pid", stack->pid, "ms",
                                (json_int_t)stack->stack.ms, "frames", frames, "place", place.text,
                                "call", is_blocked ? stack->stack.call : "", "file", file,
                                strcspn(file, *file == '/' || *file == '.' ? "" : ":"));
    char *line = alloc_check(json_dumps(message, JSON_COMPACT));
    json_decref(message);
    return line;
}
