/* Messages out of a stream's bytes. */
#include <stdlib.h>
#include <string.h>

#include "transport/transport.h"
#include "unit.h"
#include "util/alloc.h"

static struct buffer received;

static long on_ready(void *context, const char *name)
{
    (void)context;
    return *name ? *name - 'a' : 0;
}

static void on_line(void *context, size_t node, char *text, size_t len)
{
    (void)context;
    buffer_printf(&received, "%zu%.*s", node, (int)len, text);
}

static void flush(struct stream *stream)
{
    buffer_clear(&stream->output);
}

static void close_stream(struct stream *stream, bool hung)
{
    (void)hung;
    stream_clear(stream);
}

/* However the bytes are split on the way, the result must be the same. */
static void expect_messages(size_t tasks, const char *bytes, const char *messages,
                            const char *other_output)
{
    static const struct demux_handlers handlers = { .ready = on_ready, .message = on_line };
    const struct bootstrap bootstrap = { .marker = "@mark", .rest = { (char *)"probe", 5, 6 } };
    for (size_t piece = 1; piece <= strlen(bytes); piece++) {
        struct stream stream = { .flush = flush, .close = close_stream };
        struct demux *demux = demux_create(
            &stream, tasks, tasks > 1 ? srun_transport.read_label : NULL, &bootstrap, handlers);
        for (size_t at = 0; at < strlen(bytes); at += piece) {
            buffer_add(&stream.input, bytes + at, strnlen(bytes + at, piece));
            stream.notify(stream.owner);
        }
        char *words = demux_last_output(demux);
        assert_string_equal(buffer_text(&received), messages);
        assert_string_equal(words, other_output);
        free(words);
        buffer_clear(&received);
        demux_destroy(demux, false);
    }
}

static void test_what_comes_before_the_marker_is_no_message(void **state)
{
    (void)state;
    expect_messages(1, "{motd}\n@mark x86_64 }\n{1}\nbye\033\n{2}\n", "0{1}0{2}", "bye?");
    expect_messages(1, "Welcome\nProject number: ", "", "Welcome / Project number: ");
}

static void test_lines_cut_by_srun_are_mended(void **state)
{
    (void)state;
    expect_messages(11,
                    " 0: @ma\n10: @mark x86_64 a}\n 0: rk x86_64 b}\n 0: {one\n10: {two \n 0: 1: \n"
                    "11: {stray}\n10:  }\n10: \n 0: }\n",
                    "0{two  }1{one1: }", "");
    expect_messages(2, "0: @@@ Welcome\n0: { to all\n0: @mark x86_64 a}\n0: {1}\n", "0{1}", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_what_comes_before_the_marker_is_no_message),
        cmocka_unit_test(test_lines_cut_by_srun_are_mended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
