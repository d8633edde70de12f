/* Whatever -w accepts folds into a list that expands to the same hosts. */
#include "fuzz.h"
#include "hosts/fold.h"
#include "hosts/hostfile.h"
#include "util/alloc.h"

enum { MAX_FOLDED = 2000 }; /* more only slows the fuzzer */

/* Adding the original names to those that came back must add none. Frees `folded`. */
static void assert_expands_to(char *folded, const struct hostlist *list)
{
    struct hostlist again = { 0 };
    struct error err;
    char *hosts = alloc_printf(",%s", folded); /* alone, a name like 8x is refused as a count */
    assert(hostfile_parse_list(&again, hosts, &err) == 0 && again.count == list->count);
    for (size_t i = 0; i < list->count; i++)
        assert(hostlist_add(&again, list->hosts[i].name, NULL, 0, &err) == 0);
    assert(again.count == list->count);
    hostlist_clear(&again);
    free(hosts);
    free(folded);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct hostlist list = { 0 };
    struct error err = { "" };
    char *text = fuzz_text(data, size);
    if (hostfile_parse_list(&list, text, &err) < 0) {
        assert(*err.text && fuzz_is_clean(err.text));
    } else if (list.count <= MAX_FOLDED) {
        const char *names[MAX_FOLDED];
        for (size_t i = 0; i < list.count; i++)
            names[i] = list.hosts[i].name;
        assert_expands_to(fold_hosts(names, list.count), &list);
        assert_expands_to(fold_hosts_shortest(names, list.count), &list);
    }
    hostlist_clear(&list);
    free(text);
    return 0;
}
