/* Folding host names into ranges. */
#include "unit.h"

#include <stdlib.h>
#include <string.h>

#include "hosts/fold.h"
#include "hosts/hostfile.h"
#include "util/alloc.h"
#include "util/text.h"

typedef char *fold_function(const char *const *names, size_t count);

static char *fold_list(fold_function *fold, const struct hostlist *list)
{
    const char **names = alloc_zeroed(list->count, sizeof *names);
    for (size_t i = 0; i < list->count; i++)
        names[i] = list->hosts[i].name;
    char *folded = fold(names, list->count);
    free(names);
    return folded;
}

static void assert_folds(fold_function *fold, const char *hosts, const char *expected)
{
    struct hostlist list = { 0 };
    struct error err;
    assert_int_equal(hostfile_parse_list(&list, hosts, &err), 0);
    char *folded = fold_list(fold, &list);
    assert_string_equal(folded, expected);
    free(folded);
    hostlist_clear(&list);
}

static void test_examples(void **state)
{
    (void)state;
    assert_folds(fold_hosts, "n07,n02,gpu5,n01,n03", "n[01-03,07],gpu5");
    assert_folds(fold_hosts, "n9,n10,n,n011", "n[9-10,011],n");
    assert_folds(fold_hosts, "::1,::2", "::1,::2");
    assert_folds(fold_hosts, "n1-ib,n2-ib", "n1-ib,n2-ib");
    assert_folds(fold_hosts_shortest, "n1-ib,n2-ib", "n[1-2]-ib");
    assert_folds(fold_hosts_shortest, "n1.dc3.example,n2.dc3.example", "n[1-2].dc3.example");
    assert_folds(fold_hosts, "n[00001-65536]", "n[00001-65536]");
}

static void test_none_and_repeats(void **state)
{
    (void)state;
    static const char *const names[] = { "b", "a1", "b", "a1" };
    char *none = fold_hosts(NULL, 0), *once = fold_hosts(names, COUNT_OF(names));
    assert_string_equal(none, "");
    assert_string_equal(once, "b,a1");
    free(none);
    free(once);
}

static void test_folded_names_expand_to_the_same_set(void **state)
{
    (void)state;
    static const char *const prefixes[] = { "n", "n-", "r1c", "r02c", "10.0.0.", "n1234567890" };
    static const char *const suffixes[] = { "", "", "-ib", "-ib0", ".dc1.example" };
    unsigned seed = 1;
    for (int round = 0; round < 400; round++) {
        struct hostlist list = { 0 }, back = { 0 };
        struct error err;
        for (int left = 1 + rand_r(&seed) % 200; left > 0; left--) {
            const char *prefix = prefixes[rand_r(&seed) % (1 + round % COUNT_OF(prefixes))];
            const char *suffix = suffixes[rand_r(&seed) % (1 + round % COUNT_OF(suffixes))];
            const int width = rand_r(&seed) % 4;
            const struct label name =
                text_label("%s%0*d%s", prefix, width, rand_r(&seed) % (3 + round % 110), suffix);
            assert_int_equal(hostlist_add(&list, name.text, NULL, 0, &err), 0);
        }
        char *folded = fold_list(round % 7 < 3 ? fold_hosts : fold_hosts_shortest, &list);
        assert_int_equal(hostfile_parse_list(&back, folded, &err), 0);
        assert_int_equal(back.count, list.count);
        assert_int_equal(hostfile_parse_list(&list, folded, &err), 0);
        assert_int_equal(list.count, back.count);
        for (size_t i = 0; i < list.count; i++)
            assert_int_equal(list.hosts[i].slots, 1);
        free(folded);
        hostlist_clear(&list);
        hostlist_clear(&back);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_examples),
        cmocka_unit_test(test_none_and_repeats),
        cmocka_unit_test(test_folded_names_expand_to_the_same_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
