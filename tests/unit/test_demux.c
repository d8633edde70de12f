/* Messages out of a wire's bytes, and what follows when a link fails. */
#include <stdlib.h>
#include <string.h>

#include "transport/pool_state.h"
#include "unit.h"
#include "util/alloc.h"
#include "util/clock.h"

static struct buffer got_message;

static long on_ready(void *context, struct demux *demux, const char *name)
{
    (void)context, (void)demux;
    return *name ? *name - 'a' : 0;
}

static void on_line(void *context, struct demux *demux, size_t node, char *text, size_t len)
{
    (void)context, (void)demux;
    buffer_printf(&got_message, "%zu%.*s", node, (int)len, text);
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
    static const struct demux_handlers handlers = { .ready = on_ready, .line = on_line };
    const struct bootstrap bootstrap = { .marker = "@mark", .payload = { (char *)"probe", 5, 6 } };
    for (size_t piece = 1; piece <= strlen(bytes); piece++) {
        struct stream stream = { .flush = flush, .close = close_stream };
        struct demux *demux = demux_create(&stream, tasks, &bootstrap, &handlers);
        for (size_t at = 0; at < strlen(bytes); at += piece) {
            buffer_add(&stream.input, bytes + at, strnlen(bytes + at, piece));
            stream.notify(stream.owner);
        }
        char *words = demux_last_output(demux);
        assert_string_equal(buffer_text(&got_message), messages);
        assert_string_equal(words, other_output);
        free(words);
        buffer_clear(&got_message);
        demux_destroy(demux);
    }
}

static void test_what_comes_before_the_marker_is_no_message(void **state)
{
    (void)state;
    expect_messages(0, "{motd}\n@mark }\n{1}\nbye\033\n{2}\n", "0{1}0{2}", "bye?");
    expect_messages(0, "Welcome\nProject number: ", "", "Welcome / Project number: ");
}

static void test_lines_cut_by_srun_are_mended(void **state)
{
    (void)state;
    expect_messages(11,
                    " 0: @ma\n10: @mark a}\n 0: rk b}\n 0: {one\n10: {two \n 0: 1: \n"
                    "11: {stray}\n10:  }\n10: \n 0: }\n",
                    "0{two  }1{one1: }", "");
}

static void on_event(void *context, struct event *event)
{
    alloc_replace(context, event->text);
}

static void test_outages_back_off_for_ever_and_refusals_end(void **state)
{
    (void)state;
    struct hostlist hosts = { 0 };
    struct error err;
    char *reason = NULL;
    struct loop *loop = loop_create();
    hostlist_add(&hosts, "a", NULL, 1, &err);
    struct pool *pool = pool_create(loop, &(struct pool_settings){ .hosts = &hosts,
                                                                   .probe = "shell",
                                                                   .deliver = on_event,
                                                                   .context = (void *)&reason });
    struct target *target = pool->targets;
    static const int pauses[] = { 1, 2, 4, 8, 16, 30, 30, 30 };
    for (size_t i = 0; i < COUNT_OF(pauses); i++) {
        const int64_t pause = pauses[i] * INT64_C(1000), before = clock_steady_ms();
        attempt_fail(pool, target, RETRY_ALWAYS, "no route");
        assert_in_range(target->due, before + pause, clock_steady_ms() + pause);
    }
    for (int refusals = 0; refusals < 6; refusals++) {
        assert_int_equal(target->phase, PHASE_WAITING);
        attempt_fail(pool, target, RETRY_FEW, "refused");
    }
    assert_int_equal(target->phase, PHASE_OVER);
    assert_string_equal(reason, "gave up: refused");
    pool_destroy(pool);
    loop_destroy(loop);
    hostlist_clear(&hosts);
    free(reason);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_what_comes_before_the_marker_is_no_message),
        cmocka_unit_test(test_lines_cut_by_srun_are_mended),
        cmocka_unit_test(test_outages_back_off_for_ever_and_refusals_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
