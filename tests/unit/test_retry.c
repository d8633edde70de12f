/* What follows when a host fails. */
#include "unit.h"

#include <stdlib.h>

#include "transport/pool.h"
#include "transport/retry.h"
#include "util/alloc.h"

static struct transport_settings settings;
static struct failure failure;

static const struct failed_attempt *failed(enum cause cause, enum progress progress)
{
    static struct failed_attempt attempt;
    failure.cause = cause;
    attempt = (struct failed_attempt){ &failure, &settings, .progress = progress };
    return &attempt;
}

static void outages_back_off_for_ever(void **state)
{
    (void)state;
    static const int pauses[] = { 1, 2, 4, 8, 16, 30, 30, 30 };
    struct retry_count count = { 0 };
    for (size_t i = 0; i < COUNT_OF(pauses); i++)
        assert_int_equal(
            retry_pause(&count, failed(CAUSE_UNREACHABLE, PROGRESS_NO_ANSWER), METHOD_LIBSSH),
            pauses[i] * 1000);
}

static void on_event(void *context, struct event *event)
{
    assert_int_equal(event->cause, CAUSE_UNUSABLE);
    alloc_replace(context, event->text);
}

static void refusals_end(void **state)
{
    (void)state;
    struct hostlist hosts = { 0 };
    struct error err;
    char *reason = NULL;
    struct loop *loop = loop_create(&err);
    hostlist_add(&hosts, "a", NULL, 1, &err);
    struct pool *pool = pool_create(loop, &(struct pool_settings){ .hosts = &hosts,
                                                                   .probe = "shell",
                                                                   .deliver = on_event,
                                                                   .context = (void *)&reason });
    for (int refusals = 0; refusals < 6; refusals++) {
        assert_false(pool_has_given_up(pool));
        pool_fail(pool, 0, "refused");
    }
    assert_true(pool_has_given_up(pool));
    assert_string_equal(reason, "gave up: refused");
    pool_destroy(pool);
    loop_destroy(loop);
    hostlist_clear(&hosts);
    free(reason);
}

static void a_refused_host_key_is_final(void **state)
{
    (void)state;
    settings = (struct transport_settings){ .method = METHOD_AUTO, .accept_new_keys = true };
    for (enum cause cause = CAUSE_KEY_CHANGED; cause <= CAUSE_KEY_REVOKED; cause++) {
        const struct failed_attempt *attempt = failed(cause, PROGRESS_NO_ANSWER);
        assert_int_equal(retry_next_method(attempt, METHOD_LIBSSH), METHOD_AUTO);
        assert_true(retry_pause(&(struct retry_count){ 0 }, attempt, METHOD_LIBSSH) == RETRY_NEVER);
    }
}

static void ssh_follows_srun_only_if_that_never_carried_the_probe(void **state)
{
    (void)state;
    settings = (struct transport_settings){ .method = METHOD_AUTO, .has_srun = true };
    assert_int_equal(retry_next_method(failed(CAUSE_ENDED, PROGRESS_NO_ANSWER), METHOD_SRUN),
                     METHOD_LIBSSH);
    assert_int_equal(retry_next_method(failed(CAUSE_ENDED, PROGRESS_PROBE), METHOD_SRUN),
                     METHOD_AUTO);
    assert_int_equal(retry_next_method(failed(CAUSE_JOB_ENDED, PROGRESS_NO_ANSWER), METHOD_SRUN),
                     METHOD_AUTO);
    settings.method = METHOD_SRUN;
    assert_int_equal(retry_next_method(failed(CAUSE_ENDED, PROGRESS_NO_ANSWER), METHOD_SRUN),
                     METHOD_AUTO);
}

static void every_cause_has_a_name_that_leads_back_to_it(void **state)
{
    (void)state;
    for (enum cause cause = CAUSE_UNKNOWN; cause < CAUSE_COUNT; cause++) {
        assert_non_null(cause_names[cause]);
        assert_int_equal(cause_named(cause_names[cause]), cause);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outages_back_off_for_ever),
        cmocka_unit_test(refusals_end),
        cmocka_unit_test(a_refused_host_key_is_final),
        cmocka_unit_test(ssh_follows_srun_only_if_that_never_carried_the_probe),
        cmocka_unit_test(every_cause_has_a_name_that_leads_back_to_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
