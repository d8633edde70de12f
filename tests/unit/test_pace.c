/* The choice of the interval. */
#include "unit.h"

#include "collect/pace.h"

enum { NODES = 10000 };

struct front_end {
    struct pace pace;
    struct pace_reading total;
    int interval_ms;
};

/* So many intervals, in which a sample of all nodes takes that long. While it is behind, it takes
 * in only as many as it has time for. */
static int work(struct front_end *front, int intervals, int cpu_ms, int busy_ms)
{
    for (int i = 0; i < intervals; i++) {
        const double part = busy_ms > front->interval_ms ? (double)front->interval_ms / busy_ms : 1;
        front->total.ms += front->interval_ms;
        front->total.cpu_ms += (int64_t)(part * cpu_ms);
        front->total.busy_ms += (int64_t)(part * busy_ms);
        front->total.samples += (uint64_t)(part * NODES);
        front->interval_ms = pace_update(&front->pace, front->total, NODES, front->interval_ms);
    }
    return front->interval_ms;
}

static struct front_end start(bool was_asked_for)
{
    return (struct front_end){ { .wanted_ms = 1000, .was_asked_for = was_asked_for },
                               .interval_ms = 1000 };
}

static void it_settles_below_half_a_core_and_comes_back(void **state)
{
    (void)state;
    for (int cost = 100; cost < 20000; cost += cost / 7) {
        struct front_end front = start(false);
        const int chosen = work(&front, 3, cost, cost);
        assert_true(2 * cost < chosen);
        assert_true(chosen <= 1000 + 3 * cost);
        assert_int_equal(work(&front, 20, cost, cost), chosen);
        assert_int_equal(work(&front, 3, 50, 50), 1000);
    }
}

static void an_interval_that_was_asked_for_stays_while_it_can_be_kept(void **state)
{
    (void)state;
    struct front_end front = start(true);
    assert_int_equal(work(&front, 10, 850, 850), 1000);
    assert_int_equal(work(&front, 3, 1400, 1400), 2000);
}

static void a_full_machine_lengthens_it_too(void **state)
{
    (void)state;
    struct front_end front = start(false);
    assert_int_equal(work(&front, 3, 200, 2000), 3000);
}

static void a_burst_changes_nothing(void **state)
{
    (void)state;
    struct front_end front = start(false);
    assert_int_equal(work(&front, 2, 9000, 9000), 1000);
    assert_int_equal(work(&front, 1, 100, 100), 1000);
    assert_int_equal(work(&front, 2, 9000, 9000), 1000);
}

static void logins_do_not_count(void **state)
{
    (void)state;
    struct front_end front = start(false);
    front.total.is_connecting = true;
    assert_int_equal(work(&front, 10, 1500, 600), 1000);
}

static void a_slow_start_is_forgotten_once_all_nodes_are_there(void **state)
{
    (void)state;
    struct front_end front = start(false);
    front.total.is_connecting = true;
    assert_int_equal(work(&front, 5, 6000, 6000), 8000);
    front.total.is_connecting = false;
    assert_int_equal(work(&front, 1, 6000, 6000), 1000);
    assert_int_equal(work(&front, 10, 300, 300), 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_settles_below_half_a_core_and_comes_back),
        cmocka_unit_test(an_interval_that_was_asked_for_stays_while_it_can_be_kept),
        cmocka_unit_test(a_full_machine_lengthens_it_too),
        cmocka_unit_test(logins_do_not_count),
        cmocka_unit_test(a_slow_start_is_forgotten_once_all_nodes_are_there),
        cmocka_unit_test(a_burst_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
