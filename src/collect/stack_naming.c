/* Names stacks, and holds those that wait for a file. */
#include "collect/stack_naming.h"

#include <stdlib.h>
#include <string.h>

#include "symbols/frames.h"
#include "util/alloc.h"

enum { MAX_HELD_BYTES = 64 << 20, PATIENCE_MS = 5000, MOST_MS = 20000 };

struct held_stack {
    size_t node;
    char *line;
    struct code_file *awaited; /* or NULL, if it is deferred */
};

struct stack_naming {
    struct code_files *files;
    struct naming_outlets outlets;
    struct held_stack *held;
    size_t held_count, held_bytes;
    bool defers;
    int64_t since, heard; /* when the wait began, and when the last piece came */
};

struct stack_naming *stack_naming_create(size_t node_count, struct naming_outlets outlets)
{
    struct stack_naming *naming = alloc_zeroed(1, sizeof *naming);
    *naming = (struct stack_naming){ code_files_create(node_count), .outlets = outlets };
    return naming;
}

void stack_naming_destroy(struct stack_naming *naming)
{
    for (size_t i = 0; i < naming->held_count; i++)
        free(naming->held[i].line);
    free(naming->held);
    code_files_destroy(naming->files);
    free(naming);
}

static void name_or_hold(struct stack_naming *naming, size_t node, const struct message *message,
                         const char *line)
{
    struct trace trace;
    const bool has_room = naming->held_bytes < MAX_HELD_BYTES,
               is_deferred = naming->defers && has_room;
    trace.awaited = 0;
    if (!is_deferred)
        unwind(naming->files, node, &message->stack, &trace);
    struct code_file *awaited =
        trace.awaited ? code_files_find(naming->files, node, trace.awaited) : NULL;
    if (awaited && awaited->state == CODE_LACKING) {
        code_file_expect(awaited, node);
        naming->outlets.ask(naming->outlets.context, node, trace.awaited, message->pid);
    }
    if (is_deferred || (awaited && has_room)) {
        *ARRAY_PUSH(naming->held, naming->held_count) =
            (struct held_stack){ node, alloc_string(line), awaited };
        naming->held_bytes += strlen(line);
        return;
    }
    AUTO_FREE char *frames = frames_line(message, &trace);
    naming->outlets.deliver(naming->outlets.context, node, frames);
}

static void release(struct stack_naming *naming)
{
    AUTO_FREE struct held_stack *held = naming->held;
    const size_t count = naming->held_count;
    naming->held = NULL;
    naming->held_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct message message;
        struct error err;
        if (held[i].awaited && held[i].awaited->state == CODE_COMING) {
            *ARRAY_PUSH(naming->held, naming->held_count) = held[i];
            continue;
        }
        naming->held_bytes -= strlen(held[i].line);
        if (message_parse(&message, held[i].line, &err) == 0)
            name_or_hold(naming, held[i].node, &message, held[i].line);
        message_clear(&message);
        free(held[i].line);
    }
}

bool stack_naming_take(struct stack_naming *naming, size_t node, const struct message *message,
                       const char *line, int64_t now)
{
    if (!naming->held_count)
        naming->since = naming->heard = now;
    if (message->type == MESSAGE_PIECE)
        naming->heard = now;
    if (message->type == MESSAGE_CODE)
        code_files_add(naming->files, node, &message->code);
    else if (message->type == MESSAGE_STACK)
        name_or_hold(naming, node, message, line);
    else if (message->type != MESSAGE_PIECE)
        return false;
    else if (code_files_take_piece(naming->files, node, &message->piece))
        release(naming);
    return true;
}

void stack_naming_step(struct stack_naming *naming, int64_t now)
{
    if (!stack_naming_waits(naming) ||
        (now - naming->heard <= PATIENCE_MS && now - naming->since <= MOST_MS))
        return;
    for (size_t i = 0; i < naming->held_count; i++)
        code_file_give_up(naming->held[i].awaited);
    release(naming);
}

void stack_naming_defer(struct stack_naming *naming, bool defers, int64_t now)
{
    const bool has_deferred = naming->defers;
    naming->defers = defers;
    if (has_deferred && !defers) {
        naming->since = naming->heard = now;
        release(naming);
    }
}

bool stack_naming_waits(const struct stack_naming *naming)
{
    return naming->held_count && !naming->defers;
}
