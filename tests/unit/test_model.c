/* A probe's messages, through the parser into the model. */
#include "unit.h"

#include <stdlib.h>

#include "collect/update.h"
#include "figures/history.h"
#include "model/cluster.h"
#include "util/alloc.h"

struct fixture {
    struct session_info info;
    struct registry *registry;
    struct cluster *cluster;
    struct topo *topo;
    struct node *node;
    struct error err;
};

/* Takes over the line, in which ' stands for a double quote. */
static int take(struct fixture *fixture, char *line)
{
    for (char *at = line; *at; at++)
        if (*at == '\'')
            *at = '"';
    struct message message;
    int result = message_parse(&message, line, &fixture->err);
    if (result == 0)
        result = update_with_message(fixture->cluster, fixture->node, &message, &fixture->err);
    message_clear(&message);
    free(line);
    return result;
}

static int hello(struct fixture *fixture, int version, const char *more)
{
    return take(fixture,
                alloc_printf("{'t':'hello','version':%d,'probe':'native','again':0,'id':'b.1',"
                             "'uid':1,'fingerprint':'f','machine':'x86_64','kernel':'5',"
                             "'facts':[]%s}",
                             version, more));
}

static void start_rank(struct fixture *fixture, int pid, int number)
{
    assert_int_equal(
        take(
            fixture,
            alloc_printf(
                "{'t':'process','pid':%d,'parent':1,'start':1,'flags':0,'tty':0,'uid':1,'name':'a',"
                "'program':'a','readable':1,'variables':['OMPI_COMM_WORLD_RANK=%d',"
                "'OMPI_COMM_WORLD_SIZE=2','OMPI_MCA_ess_base_jobid=7'],'options':[],'operands':0,"
                "'cgroup':'/','cpusets':[],'libraries':[],'cgroups':[':/job/step%d']}",
                pid, number, number)),
        0);
    assert_int_equal(
        take(fixture,
             alloc_printf("{'t':'threads','pid':%d,'threads':['%d','a','%d']}", pid, pid, number)),
        0);
}

static void end_process(struct fixture *fixture, int pid)
{
    assert_int_equal(take(fixture, alloc_printf("{'t':'gone','pid':%d}", pid)), 0);
}

/* `columns` follow in each row of `pus` and `node`. */
static int sample(struct fixture *fixture, const char *columns, const char *more)
{
    return take(
        fixture,
        alloc_printf(
            "{'t':'sample','ms':500,'cost':-1,'online':'0-1','pus':'50 0 0 0 0%s;0 0 0 0 50%s;',"
            "'node':'9 4 3 0 0 0 -1 -1 -1 -1%s;','threads':'','rss':''%s}",
            columns, columns, columns, more));
}

static int set_up(void **state)
{
    struct fixture *fixture = *state = alloc_zeroed(1, sizeof *fixture);
    fixture->info.interval_ms = 500;
    hostlist_add(&fixture->info.hosts, "n1", NULL, 2, &fixture->err);
    fixture->registry = registry_create();
    fixture->cluster =
        cluster_create(&fixture->info, (struct rank_rules){ .registry = fixture->registry });
    fixture->node = fixture->cluster->nodes;
    fixture->topo = topo_from_description("pack:2 core:1 pu:1", &fixture->err);
    update_with_topo(fixture->cluster, "f", fixture->topo);
    return hello(fixture, 1, "");
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;
    cluster_destroy(fixture->cluster);
    topo_destroy(fixture->topo);
    registry_destroy(fixture->registry);
    session_info_clear(&fixture->info);
    free(fixture);
    return 0;
}

static void test_further_columns_and_fields_are_passed_over(void **state)
{
    struct fixture *fixture = *state;
    assert_int_equal(sample(fixture, " 7 8", ",'later':[1]"), 0);
    assert_int_equal(fixture->node->link.state, NODE_UP);
    assert_float_equal(sample_pu_busy(&fixture->node->sample, 0), 100, 0);
    assert_float_equal(sample_pu_busy(&fixture->node->sample, 1), 0, 0);
    assert_int_equal(fixture->node->sample.available, 3 * 1024);
}

static void test_an_optional_field_must_still_be_well_formed(void **state)
{
    struct fixture *fixture = *state;
    assert_int_equal(sample(fixture, "", ",'metrics':['a','']"), -1);
    assert_int_equal(sample(fixture, "", ",'metrics':['a','','many']"), -1);
    assert_int_equal(sample(fixture, "", ",'metrics':7"), -1);
    assert_non_null(strstr(fixture->err.text, "'metrics'"));
}

static void test_capabilities_are_those_that_both_sides_know(void **state)
{
    struct fixture *fixture = *state;
    assert_int_equal(fixture->node->link.capabilities, 0);
    assert_int_equal(hello(fixture, 1, ",'capabilities':['later','metrics']"), 0);
    assert_int_equal(fixture->node->link.capabilities, 1 << CAN_READ_METRICS);
    assert_int_equal(hello(fixture, PROTOCOL_VERSION + 1, ""), -1);
}

static void test_a_figure_follows_its_metric(void **state)
{
    struct fixture *fixture = *state;
    const struct figure of_node = { .scope = OF_NODE,
                                    .metrics = { { "new", 1, false }, { "old", 4, true } } };
    const struct figure of_pu = { .scope = OF_PU, .metrics = { { "khz", 1000, false } } };
    const struct figure_target target = { .node = fixture->node, .pu = 1 };
    sample(fixture, "", ",'metrics':['old','','3','khz','cpu0','1','khz','cpu1','2']");
    sample(fixture, "", "");
    assert_float_equal(figure_value(&of_node, target), 24, 0);
    assert_float_equal(figure_value(&of_pu, target), 2000, 0);
    sample(fixture, "", ",'metrics':['new','','5','khz','cpu1','-1']");
    assert_float_equal(figure_value(&of_node, target), 5, 0);
    assert_true(isnan(figure_value(&of_pu, target)));
}

static void test_a_rank_has_the_highest_value_of_its_own_cgroups(void **state)
{
    struct fixture *fixture = *state;
    const struct figure figure = { .scope = OF_RANK, .metrics = { { "m", 1, false } } };
    start_rank(fixture, 10, 0);
    start_rank(fixture, 11, 1);
    sample(fixture, "",
           ",'metrics':['m',':/job','2','m',':/job/step1','3',"
           "'m',':/job/step','8','m','cpu:/job','9']");
    for (int i = 0; i < 2; i++) {
        const struct figure_target target = { .node = fixture->node,
                                              .rank = &fixture->node->ranks.items[i] };
        assert_float_equal(figure_value(&figure, target), 2 + i, 0);
    }
}

/* During a pause no sample is applied. */
static void test_processes_that_come_and_go_between_samples_are_freed(void **state)
{
    struct fixture *fixture = *state;
    start_rank(fixture, 10, 0);
    sample(fixture, "", "");
    end_process(fixture, 10);
    for (int pid = 11; pid < 100; pid++) {
        start_rank(fixture, pid, 1);
        end_process(fixture, pid);
    }
    assert_int_equal(fixture->node->processes.count, 1);
    assert_int_equal(node_rank_of(fixture->node, 10)->number, 0);
}

static void test_only_a_real_change_of_ranks_counts_as_one(void **state)
{
    struct fixture *fixture = *state;
    start_rank(fixture, 10, 0);
    sample(fixture, "", "");
    const unsigned before = fixture->node->ranks.version;
    start_rank(fixture, 11, 1);
    end_process(fixture, 11);
    sample(fixture, "", "");
    assert_int_equal(fixture->node->ranks.version, before);
    start_rank(fixture, 12, 1);
    sample(fixture, "", "");
    assert_int_not_equal(fixture->node->ranks.version, before);
}

static void test_rows_may_come_in_any_order(void **state)
{
    struct fixture *fixture = *state;
    start_rank(fixture, 10, 0);
    start_rank(fixture, 11, 1);
    assert_int_equal(sample(fixture, "", ",'rss':'11 8;99 1;10 4;','blocked':'11;5;'"), 0);
    assert_int_equal(node_process(fixture->node, 10)->rss, 4 * 1024);
    assert_int_equal(node_process(fixture->node, 11)->rss, 8 * 1024);
    assert_false(node_process(fixture->node, 10)->is_blocked);
    assert_true(node_process(fixture->node, 11)->is_blocked);
}

static void test_the_rows_of_a_process_may_have_its_threads_in_any_order(void **state)
{
    static const char *const rows[] = { "10 0 5 0 0 0;10 1 10 0 0 0;10 2 15 0 1 0;",
                                        "10 2 25 0 1 0;10 7 50 0 0 0;10 0 20 0 0 0;",
                                        "10 0 30 0 0 0;10 2 40 0 1 0;10 1 35 0 0 0;" };
    static const float percents[][3] = { { 10, 20, 30 }, { 40, 0, 50 }, { 60, 70, 80 } };
    struct fixture *fixture = *state;
    start_rank(fixture, 10, 0);
    assert_int_equal(take(fixture, alloc_string("{'t':'threads','pid':10,'threads':"
                                                "['10','a','0','11','a','0','12','a','1']}")),
                     0);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_int_equal(sample(fixture, "", text_label(",'threads':'%s'", rows[i]).text), 0);
        for (size_t t = 0; t < 3; t++)
            assert_float_equal(node_process(fixture->node, 10)->threads[t].run, percents[i][t],
                               0.01);
    }
}

static void test_a_node_may_list_no_cpu(void **state)
{
    struct fixture *fixture = *state;
    for (int ms = 0; ms <= 500; ms += 500) {
        assert_int_equal(
            take(fixture, alloc_printf("{'t':'sample','ms':%d,'cost':-1,'online':'','pus':'',"
                                       "'node':'9 4 3 0 0 0 -1 -1 -1 -1;','threads':'','rss':''}",
                                       ms)),
            0);
        assert_true(isnan(fixture->node->sample.busy));
    }
}

static void end_intervals(struct fixture *fixture, int count, int64_t time)
{
    char text[] = "";
    while (count--)
        update_with_event(fixture->cluster,
                          &(struct event){ EVENT_INTERVAL, .time = time, .text = text });
}

static float core_history(const struct fixture *fixture, int age)
{
    return series_value(history_of_core(fixture->node, 0), fixture->cluster->intervals, age);
}

/* Each count is tried at another place of the ring. */
static void test_a_late_node_keeps_its_load_in_the_history_until_it_is_stale(void **state)
{
    static const int counts[] = { 3, 7, HISTORY_LENGTH - 10, 3 * HISTORY_LENGTH };
    struct fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const int late = counts[i], shown = late < HISTORY_LENGTH - 3 ? late : HISTORY_LENGTH - 3;
        sample(fixture, "", "");
        end_intervals(fixture, late, fixture->cluster->now);
        assert_true(core_history(fixture, 0) == 100);
        end_intervals(fixture, 2, fixture->cluster->now + 10000);
        sample(fixture, "", "");
        end_intervals(fixture, 1, fixture->cluster->now);
        assert_true(core_history(fixture, 0) == 100);
        assert_true(isnan(core_history(fixture, 1)) && isnan(core_history(fixture, 2)));
        for (int age = 3; age < 3 + shown; age++)
            assert_true(core_history(fixture, age) == 100);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_further_columns_and_fields_are_passed_over),
        TEST(test_an_optional_field_must_still_be_well_formed),
        TEST(test_capabilities_are_those_that_both_sides_know),
        TEST(test_a_figure_follows_its_metric),
        TEST(test_a_rank_has_the_highest_value_of_its_own_cgroups),
        TEST(test_processes_that_come_and_go_between_samples_are_freed),
        TEST(test_only_a_real_change_of_ranks_counts_as_one),
        TEST(test_a_node_may_list_no_cpu),
        TEST(test_rows_may_come_in_any_order),
        TEST(test_the_rows_of_a_process_may_have_its_threads_in_any_order),
        TEST(test_a_late_node_keeps_its_load_in_the_history_until_it_is_stale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
