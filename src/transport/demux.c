/* Turns one stream into the messages of the probes behind it. */
#include "transport/demux.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/event.h"
#include "util/alloc.h"
#include "util/text.h"

enum { MAX_OTHER_OUTPUT = 4096, MAX_LAST_OUTPUT = 240 };

struct demux_task {
    bool ready;
    size_t node;
    struct buffer fragments;
};

void demux_send(struct demux *demux, const char *text)
{
    buffer_add(&demux->stream->output, text, strlen(text));
    demux->stream->flush(demux->stream);
}

static void add_other_output(struct demux *demux, const char *bytes, size_t len)
{
    buffer_add(&demux->other_output, bytes, len);
    if (demux->other_output.len > MAX_OTHER_OUTPUT)
        buffer_drop(&demux->other_output, demux->other_output.len - MAX_OTHER_OUTPUT);
}

static void take_line(struct demux *demux, struct demux_task *task, char *line, size_t len)
{
    const struct demux_handlers *handlers = &demux->handlers;
    const char *marker = demux->bootstrap->marker;
    if (task->ready && *line == '{') {
        demux->got_message = true;
        handlers->message(handlers->context, task->node, line, len);
    } else if (!task->ready && text_starts(line, marker) && line[strlen(marker)] == ' ') {
        line[len - 1] = '\0';
        char *name = line + strlen(marker) + 1;
        const char *machine = strsep(&name, " ");
        if (!demux->sent_payload) {
            bootstrap_add_payload(demux->bootstrap, machine, &demux->stream->output);
            demux->stream->flush(demux->stream);
        }
        buffer_clear(&demux->other_output);
        const long node = handlers->ready(handlers->context, name ? name : "");
        demux->sent_payload = true;
        task->ready = node >= 0;
        task->node = (size_t)node;
    } else if (len) {
        add_other_output(demux, line, len);
        add_other_output(demux, "\n", 1);
    }
}

static void refuse_oversize(struct demux *demux, struct demux_task *task)
{
    if (task->ready)
        demux->handlers.too_long(demux->handlers.context, task->node);
    task->ready = false;
}

/* Or its first piece. A site's prolog may print anything before the marker. */
static bool starts_message(const struct demux *demux, const struct demux_task *task,
                           const char *text)
{
    const char *marker = demux->bootstrap->marker;
    return task->ready ? *text == '{'
                       : *text && (text_starts(text, marker) || text_starts(marker, text));
}

/* srun cuts lines anywhere. Only a message's last byte is a closing brace. */
static void take_fragment(struct demux *demux, char *line, size_t len)
{
    char *text = line;
    const long number = demux->read_label(&text);
    if (number < 0 || (size_t)number >= demux->task_count)
        return;
    struct demux_task *task = &demux->tasks[number];
    struct buffer *fragments = &task->fragments;
    if (!fragments->len && !starts_message(demux, task, text)) {
        take_line(demux, task, text, (size_t)(line + len - text));
        return;
    }
    buffer_add(fragments, text, (size_t)(line + len - text));
    if (fragments->len > MAX_EVENT_TEXT)
        refuse_oversize(demux, task);
    else if (line[len - 1] == '}')
        take_line(demux, task, fragments->data, fragments->len);
    else
        return;
    buffer_clear(fragments);
}

static void on_stream(void *context)
{
    struct demux *demux = context;
    struct buffer *input = &demux->stream->input, *errors = &demux->stream->errors;
    size_t used = 0;
    for (char *end;
         demux->searched < input->len &&
         (end = memchr(input->data + demux->searched, '\n', input->len - demux->searched));) {
        char *line = input->data + used;
        *end = '\0';
        demux->searched = used = (size_t)(end + 1 - input->data);
        if (end - line > MAX_EVENT_TEXT)
            refuse_oversize(demux, demux->tasks);
        else if (demux->read_label)
            take_fragment(demux, line, (size_t)(end - line));
        else
            take_line(demux, demux->tasks, line, (size_t)(end - line));
    }
    if (input->len - used > MAX_EVENT_TEXT) {
        refuse_oversize(demux, demux->tasks);
        used = input->len;
    }
    if (used)
        buffer_drop(input, used);
    demux->searched = input->len;
    if (errors->len)
        add_other_output(demux, errors->data, errors->len);
    buffer_clear(errors);
}

struct demux *demux_create(struct stream *stream, size_t tasks, demux_label_reader *read_label,
                           const struct bootstrap *bootstrap, struct demux_handlers handlers)
{
    struct demux *demux = alloc_zeroed(1, sizeof *demux);
    demux->stream = stream;
    demux->handlers = handlers;
    demux->bootstrap = bootstrap;
    demux->read_label = read_label;
    demux->task_count = tasks;
    demux->tasks = alloc_zeroed(demux->task_count, sizeof *demux->tasks);
    stream->notify = on_stream;
    stream->owner = demux;
    return demux;
}

void demux_destroy(struct demux *demux, bool hung)
{
    demux->stream->close(demux->stream, hung || !demux->got_message);
    for (size_t i = 0; i < demux->task_count; i++)
        buffer_clear(&demux->tasks[i].fragments);
    buffer_clear(&demux->other_output);
    free(demux->tasks);
    free(demux);
}

char *demux_last_output(const struct demux *demux)
{
    /* A prompt has no newline, so it is still in the input. */
    AUTO_FREE char *all =
        alloc_printf("%s%.*s", buffer_text(&demux->other_output),
                     demux->got_message ? 0 : MAX_LAST_OUTPUT, buffer_text(&demux->stream->input));
    char *rest = all + (strlen(all) > MAX_LAST_OUTPUT ? strlen(all) - MAX_LAST_OUTPUT : 0);
    struct buffer words = { 0 };
    for (const char *line; (line = strsep(&rest, "\r\n"));) {
        if (*line)
            buffer_append(&words, " / ", "%s", line);
    }
    return text_clean(buffer_take(&words));
}
