/* Turns one wire into the messages of the probes behind it. */
#include "transport/link.h"

#include <stdlib.h>
#include <string.h>

#include "transport/event.h"
#include "util/alloc.h"
#include "util/text.h"

enum { NOISE_KEPT = 4096, LAST_WORDS = 240 };

struct link_stream {
    bool ready;
    size_t node;
    struct buffer fragments;
};

void link_send(struct link *link, const char *bytes, size_t len)
{
    buffer_add(&link->wire->output, bytes, len);
    link->wire->flush(link->wire);
}

static void add_noise(struct link *link, const char *bytes, size_t len)
{
    buffer_add(&link->noise, bytes, len);
    if (link->noise.len > NOISE_KEPT)
        buffer_drop(&link->noise, link->noise.len - NOISE_KEPT);
}

static void take_line(struct link *link, struct link_stream *stream, char *line, size_t len)
{
    const struct link_handlers *handlers = link->handlers;
    const char *marker = link->bootstrap->marker;
    if (stream->ready && *line == '{') {
        link->heard = true;
        handlers->line(handlers->context, link, stream->node, line, len);
    } else if (!stream->ready && text_starts(line, marker) && line[strlen(marker)] == ' ') {
        line[len - 1] = '\0';
        if (!link->greeted)
            link_send(link, link->bootstrap->payload.data, link->bootstrap->payload.len);
        buffer_clear(&link->noise);
        const long node = handlers->ready(handlers->context, link, line + strlen(marker) + 1);
        link->greeted = true;
        stream->ready = node >= 0;
        stream->node = (size_t)node;
    } else if (len) {
        add_noise(link, line, len);
        add_noise(link, "\n", 1);
    }
}

static void refuse_oversize(struct link *link, struct link_stream *stream)
{
    if (stream->ready)
        link->handlers->lost(link->handlers->context, link, stream->node,
                             "the node sent a message above the limit of 32 MiB");
    stream->ready = false;
}

/* srun cuts lines anywhere. Only a message's last byte is a closing brace. */
static void take_fragment(struct link *link, char *line, size_t len)
{
    char *text;
    const unsigned long task = strtoul(line, &text, 10);
    if (task >= link->stream_count || !text_starts(text, ": "))
        return;
    struct link_stream *stream = &link->streams[task];
    struct buffer *fragments = &stream->fragments;
    text += 2;
    if (!fragments->len && *text != '{' && *text != '@') {
        take_line(link, stream, text, (size_t)(line + len - text));
        return;
    }
    buffer_add(fragments, text, (size_t)(line + len - text));
    if (fragments->len > EVENT_TEXT_LIMIT)
        refuse_oversize(link, stream);
    else if (line[len - 1] == '}')
        take_line(link, stream, fragments->data, fragments->len);
    else
        return;
    buffer_clear(fragments);
}

static void on_wire(void *context)
{
    struct link *link = context;
    struct buffer *input = &link->wire->input, *errors = &link->wire->errors;
    size_t used = 0;
    for (char *end; link->searched < input->len && (end = memchr(input->data + link->searched, '\n',
                                                                 input->len - link->searched));) {
        char *line = input->data + used;
        *end = '\0';
        link->searched = used = (size_t)(end + 1 - input->data);
        if (end - line > EVENT_TEXT_LIMIT)
            refuse_oversize(link, link->streams);
        else if (link->labelled)
            take_fragment(link, line, (size_t)(end - line));
        else
            take_line(link, link->streams, line, (size_t)(end - line));
    }
    if (input->len - used > EVENT_TEXT_LIMIT) {
        refuse_oversize(link, link->streams);
        used = input->len;
    }
    if (used)
        buffer_drop(input, used);
    link->searched = input->len;
    if (errors->len)
        add_noise(link, errors->data, errors->len);
    buffer_clear(errors);
}

struct link *link_create(struct wire *wire, size_t tasks, const struct bootstrap *bootstrap,
                         const struct link_handlers *handlers)
{
    struct link *link = alloc_zeroed(1, sizeof *link);
    link->wire = wire;
    link->handlers = handlers;
    link->bootstrap = bootstrap;
    link->labelled = tasks > 0;
    link->stream_count = tasks ? tasks : 1;
    link->streams = alloc_zeroed(link->stream_count, sizeof *link->streams);
    wire->notify = on_wire;
    wire->owner = link;
    return link;
}

void link_destroy(struct link *link)
{
    link->wire->close(link->wire, link->hung || !link->heard);
    for (size_t i = 0; i < link->stream_count; i++)
        buffer_clear(&link->streams[i].fragments);
    buffer_clear(&link->noise);
    free(link->streams);
    free(link);
}

char *link_last_words(const struct link *link)
{
    /* A prompt has no newline, so it is still in the input. */
    char *all = alloc_printf("%s%.*s", buffer_text(&link->noise), link->heard ? 0 : LAST_WORDS,
                             buffer_text(&link->wire->input));
    char *rest = all + (strlen(all) > LAST_WORDS ? strlen(all) - LAST_WORDS : 0);
    struct buffer words = { 0 };
    for (const char *line; (line = strsep(&rest, "\r\n"));) {
        if (*line) {
            buffer_separate(&words, " / ");
            buffer_printf(&words, "%s", line);
        }
    }
    free(all);
    return text_clean(buffer_take(&words));
}
