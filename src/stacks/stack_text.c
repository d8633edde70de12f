/* Stacks in words. */
#include "stacks/stack_text.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/buffer.h"

enum { WIDE_RANGE = 30 };

char *stack_text(const char *frames, const struct stack *end, size_t most, const char *ellipsis)
{
    struct buffer text = { 0 };
    size_t count = 0;
    for (const char *at = frames; *at; at++)
        count += *at == '\n';
    if (count > most)
        buffer_printf(&text, "%s", ellipsis);
    const char *last = "";
    for (size_t length; *frames; frames += length + 1) {
        last = frames;
        length = strcspn(frames, "\n");
        if (count-- <= most)
            buffer_append(&text, " > ", "%.*s", (int)length, frames);
    }
    const bool is_stopped = end->call && strcmp(end->call, "stopped") == 0;
    if (end->call && *end->call)
        buffer_separate(&text, ", ");
    if (is_stopped)
        buffer_printf(&text, "stopped");
    else if (end->call && *end->call && *end->file && strstr(last, end->call))
        buffer_printf(&text, "blocked on %s", end->file);
    else if (end->call && *end->call)
        buffer_printf(&text, "blocked in %s%s%s", end->call, *end->file ? " on " : "", end->file);
    else if (!text.len)
        buffer_printf(&text, "its own lines, and brief calls");
    if (end->place && *end->place)
        buffer_printf(&text, " (%s)", end->place);
    return buffer_take(&text);
}

char *stack_row_text(const struct stack_row *row, size_t cols, bool ascii)
{
    static const char *const lines[2][4] = { { "  ", "│ ", "└ ", "├ " },
                                             { "  ", "| ", "` ", "+ " } };
    struct buffer text = { 0 };
    for (int depth = 1; depth <= row->depth; depth++)
        buffer_printf(&text, "%s",
                      lines[ascii][(depth == row->depth ? 2 : 0) + (row->goes_on >> depth & 1)]);
    AUTO_FREE char *calls = stack_text(row->frames, &row->end, MAX_FRAMES, "...");
    for (size_t most = strlen(calls) / strlen("f > ");
         most && strlen(calls) + 2 * (size_t)row->depth > cols; most--) {
        free(calls);
        calls = stack_text(row->frames, &row->end, most, "...");
    }
    buffer_printf(&text, "%s", calls);
    if (row->threads > row->ranks.count)
        buffer_printf(&text, ", %u threads", row->threads);
    return buffer_take(&text);
}

struct label stack_row_share_text(const struct stack_row *row)
{
    return row->highest - row->lowest >= WIDE_RANGE
               ? text_label("%.0f-%.0f%%", row->lowest, row->highest)
               : text_label("%.0f%%", row->share);
}

/* Returns the length of the line of that number, without its newline. */
static int find_line(const char **lines, size_t number)
{
    for (const char *end; number-- && (end = strchr(*lines, '\n'));)
        *lines = end + 1;
    return (int)strcspn(*lines, "\n");
}

/* The frame that has the line, with the call that it makes, or else with its caller. */
char *stack_brief(const struct stack *stack, bool says_call)
{
    size_t count = 0, first = SIZE_MAX;
    for (const char *at = stack->frames; *at; at++)
        count += *at == '\n';
    for (size_t i = 0; *stack->place && i + 1 < count; i++) {
        const char *place = stack->places;
        const int length = find_line(&place, i);
        first =
            strncmp(place, stack->place, (size_t)length) == 0 && !stack->place[length] ? i : first;
    }
    const struct stack end = says_call ? *stack : (struct stack){ .place = stack->place };
    if (first == SIZE_MAX)
        return stack_text(stack->frames, &end, 2, "");
    const char *caller = stack->frames, *callee = stack->frames;
    const int caller_length = find_line(&caller, first),
              callee_length = find_line(&callee, stack_is_in_mpi(stack) ? count - 1 : first + 1);
    AUTO_FREE char *frames =
        alloc_printf("%.*s\n%.*s\n", caller_length, caller, callee_length, callee);
    return stack_text(frames, &end, 2, "");
}
