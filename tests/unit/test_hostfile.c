/* Hostfiles and host lists, in every dialect and as users save them. */
#include "unit.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hosts/hostfile.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"

/* "guest@n1 4|n2 1", or the error. Clears the list. */
static const char *describe(struct hostlist *list, int result, const struct error *err)
{
    static struct buffer out;
    buffer_clear(&out);
    if (result < 0)
        buffer_printf(&out, "%s", err->text);
    for (size_t i = 0; result == 0 && i < list->count; i++) {
        const struct host *host = &list->hosts[i];
        buffer_separate(&out, "|");
        if (host->user)
            buffer_printf(&out, "%s@", host->user);
        buffer_printf(&out, "%s %ld", host->name, host->slots);
    }
    hostlist_clear(list);
    return buffer_text(&out);
}

static const char *parse_bytes(const char *text, size_t len)
{
    struct hostlist list = { 0 };
    struct error err;
    return describe(&list, hostfile_parse_file(&list, "f", text, len, &err), &err);
}

static const char *parse(const char *text)
{
    return parse_bytes(text, strlen(text));
}

static const char *read_path(const char *path)
{
    struct hostlist list = { 0 };
    struct error err;
    return describe(&list, hostfile_read(&list, path, &err), &err);
}

static const char *parse_list(const char *text)
{
    struct hostlist list = { 0 };
    struct error err;
    return describe(&list, hostfile_parse_list(&list, text, &err), &err);
}

static void assert_says(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("'%s' lacks '%s'", text, part);
}

static void test_recorded_cases(void **state)
{
    (void)state;
    FILE *file = fopen(SOURCE_DIR "/tests/cases/hostfiles.jsonl", "r");
    assert_non_null(file);
    size_t rows = 0;
    for (json_t *row; (row = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)); rows++) {
        const char *got = parse(json_string_value(json_object_get(row, "file")));
        const json_t *hosts = json_object_get(row, "hosts");
        struct buffer want = { 0 };
        for (size_t i = 0; i < json_array_size(hosts); i++)
            buffer_printf(&want, "%s%s", i ? "|" : "", json_string_value(json_array_get(hosts, i)));
        /* The cases leave users out. */
        char *user = strstr(got, "guest@");
        if (user)
            memmove(user, user + 6, strlen(user + 6) + 1);
        const int line = (int)json_integer_value(json_object_get(row, "error_on_line"));
        if (hosts)
            assert_string_equal(got, buffer_text(&want));
        else
            assert_says(got, text_label("f:%d: ", line).text);
        buffer_clear(&want);
        json_decref(row);
    }
    assert_true(feof(file) && rows > 0);
    fclose(file);
}

static void test_dialects(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        { "n[1-2]-ib", "n1-ib 1|n2-ib 1" },
        { "n[8-10]:2,m", "n8 2|n9 2|n10 2|m 1" },
        { "n[1 - 2, 7], m,", "n1 1|n2 1|n7 1|m 1" },
        { "n1 4 n2 4", "n1 4|n2 4" },
        { "n1 4, n2 2", "n1 4|n2 2" },
        { "n1 n1 n2", "n1 2|n2 1" },
        { "n1 4 guest@n2 2", "n1 4|guest@n2 2" },
        { "n1.example 4 long@n1 0,0:0,1\nn2 2 all.q <NULL>", "n1.example 4|n2 2" },
        { "n[1-3],m 2(x3),1", "n1 2|n2 2|n3 2|m 1" },
        { "head schedule=no\nn1 cpu=2 schedule=yes", "head 0|n1 2" },
        { "n1 Slots = 4\nn2 max-slots=8\nn3 slots=0", "n1 4|n2 8|n3 0" },
        { "n1:2 user=root\nme@ad.example@n2", "root@n1 2|me@ad.example@n2 1" },
        { "n1.example.\nN1.Example\nn1", "n1.example 2|n1 1" },
        { "[2001:db8::1]:4\nme@2001:db8::1:4", "2001:db8::1 4|me@2001:db8::1:4 1" },
        { "10.0.0.[1-2]", "10.0.0.1 1|10.0.0.2 1" },
        { "    exec_host = n1/0+n1/1+no\n\tde2/0-3\nn3", "n1 2|node2 4|n3 1" },
        { "n1\rn2#old\r", "n1 1|n2 1" },
        { "2*guest@n1\n2 * guest@n2\nauto*n3\nn4", "guest@n1 2|guest@n2 2|n3 1|n4 1" },
        { "4*n1:2222 10.0.0.1:9000", "n1 4" },
        { "16*a:2b:16*a\n2*c 2*d", "a 32|2b 1|c 2|d 2" },
        { "rank 0=n1 slot=0:0-1\nrank 1 = n1 slot=4,5\nrank 2=n2 slot=0", "n1 2|n2 1" },
        { "n1 0,1\nn1 2,3\nn2 0,1", "n1 2|n2 1" },
        { "n1 4 0 2\nn1 5 0 2", "n1 2" },
        { "n1 0\nn1 1\nn2 7", "n1 2|n2 1" },
        { "n1 4\nn1 5\nn1 6", "n1 3" },
        { "n1 0\nn2 0", "n1 1|n2 1" },
        { "head 0\nn1 2\nn1 4", "head 0|n1 6" },
        { "n1 4.0\nn2 slots=2.00\nn3:1.0\n10.0.0.1", "n1 4|n2 2|n3 1|10.0.0.1 1" },
        { "Host  Slots\nn1 4", "n1 4" },
        { "HOSTNAMES\nn1\nhost", "n1 1|host 1" },
        { "n1\u00a04\u00a0\nn2\u202fn3", "n1 4|n2 1|n3 1" },
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(parse(rows[i][0]), rows[i][1]);
}

static void test_refusals_name_the_cause(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        { "", "empty" },
        { "# n1\n\n", "no hosts" },
        { "n1\r\n\r\n-n2", "f:3: '-n2' is no host name: it starts with '-'" },
        { "n1;id", "';'" },
        { "n$(id)", "'$'" },
        { "n%h", "'%'" },
        { "n\033[1]", "not plain ASCII" },
        { "n\u00e9", "not plain ASCII" },
        { "n1 4.5", "'4.5' is no number of slots" },
        { "n1 1.000", "'1.000' is no number of slots" },
        { "rank 0=+n0 slot=0", "this rankfile names hosts by their place" },
        { "n1..example", "two dots" },
        { "-l@n1", "no user name" },
        { "n1 user=a`b`", "no user name" },
        { "@n1", "user name is missing" },
        { "a@n1\nb@n1", "two users" },
        { "n1,4", "is a number" },
        { "slots=4", "host name must come before" },
        { "n1 slot=4", "'slot=' is no known setting" },
        { "n1:four", "no number of slots" },
        { "n1 slots=-1", "no number of slots" },
        { "n1:2:3", "HOST:SLOTS:ADAPTER:PORT" },
        { "n1:2 slots=4", "twice" },
        { "n1:1000000000\nn1", "limit of 1000000000 slots" },
        { "n[4-1]", "backwards" },
        { "n[a-c]", "a range is numbers" },
        { "n[1-2]]", "']'" },
        { "[::g]", "no IPv6 address" },
        { "n1/0+n2", "HOST/CPUS" },
        { "n[1-3] 2,1", "fewer slot counts" },
        { "n[1-2] 2(x3)", "more slot counts" },
        { "n[1-2] 2(x", "no list of slot counts" },
        { "r[1-300]n[1-300]", "limit of 65536 hosts" },
        { "n[1-65536]\nm", "f:2: more than the limit of 65536 hosts" },
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_says(parse(rows[i][0]), rows[i][1]);
    assert_says(parse_bytes("\xff\xfen\0001\0", 6), "UTF-16");
}

static void test_no_word_of_a_report_becomes_a_host(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        { "node01 4 cores", "f:1: 'cores' after 'node01' looks like a column" },
        { "node01 down", "f:1: 'down' after 'node01'" },
        { "node01 kaputt", "f:1: 'kaputt' after 'node01'" },
        { "alpha 4 Kerne", "f:1: 'Kerne' after 'alpha'" },
        { "alpha offline", "f:1: 'offline' looks like a heading, a total or a note" },
        { "node01,idle", "f:1: 'idle'" },
        { "Total 12", "f:1: 'Total' looks like a heading, a total or a note" },
        { "n1:4\ntotal:4", "f:2: 'total'" },
        { "n1 8\nn2 4\nSumme 12", "f:3: 'Summe'" },
        { "Production\n\nn1\nn2", "f:1: 'Production'" },
        { "Rack 1\nn1\nRack 2\nn2", "f:1: 'Rack'" },
        { "n1\n2024-05-01", "f:2: '2024-05-01'" },
        { "node01 64G", "f:1: '64G'" },
        { "node01 x86_64", "f:1: 'x86_64'" },
        { "node01 4 mem 64", "f:1: 'mem'" },
        { "node01 gpu:4", "f:1: 'gpu'" },
        { "n1 a100\nn2 v100", "f:1: 'a100' after 'n1'" },
        { "n1 a100", "f:1: 'a100' after 'n1'" },
        { "n1\nn2\nspare", "f:3: 'spare'" },
        { "host down", "f:1: 'host down' looks like a note" },
        { "host n1\nhost unreachable", "f:2: 'host unreachable'" },
        { "n1,skylake\nn2,haswell", "f:2: 'haswell' after 'n2'" },
        { "10.0.0.1 node01", "f:1: '10.0.0.1' and 'node01' may be one machine" },
        { "node01\t10.0.0.1", "may be one machine" },
        { "::1 localhost ip6-localhost", "may be one machine" },
        { "n1.example.org n1", "may be one machine" },
        { "n1 n1-ib", "may be one machine" },
        { "batch n[1-4]", "f:1: 'n[1-4]' after 'batch'" },
        { "NODELIST NODES PARTITION STATE\nn1 1 batch idle", "f:1: 'NODELIST'" },
        { "HOSTNAME ARCH NCPU\n-----\nglobal - -", "f:1: " },
        { "n1\n     state = free\n     np = 4", "f:2: " },
        { "Host n1\n  User me", "f:1: " },
        { "group main\nn1", "f:1: 'main' after 'group'" },
        { "these are mine", "f:1: 'are' after 'these'" },
        { "n1\nn2\nask somebody first", "f:3: 'somebody' after 'ask'" },
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_says(parse(rows[i][0]), rows[i][1]);
}

static void test_hosts_with_plain_names_are_kept(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        { "alpha beta\ngamma delta", "alpha 1|beta 1|gamma 1|delta 1" },
        { "n1 n2 gpu1", "n1 1|n2 1|gpu1 1" },
        { "n1 n2\ngpu1 gpu2", "n1 1|n2 1|gpu1 1|gpu2 1" },
        { "head\nn1\nlocalhost 2", "head 1|n1 1|localhost 2" },
        { "head, n1,gpu1\nn2", "head 1|n1 1|gpu1 1|n2 1" },
        { "head 1 n1 4", "head 1|n1 4" },
        { "rack1n1 rack1n2", "rack1n1 1|rack1n2 1" },
        { "a.example b.example\n10.0.0.1 10.0.0.2",
          "a.example 1|b.example 1|10.0.0.1 1|10.0.0.2 1" },
        { "Zeus\nHera 2", "Zeus 1|Hera 2" },
        { "Master\nMaster\nMaster\nn1", "Master 3|n1 1" },
        { "total slots=12\nZeus:2\nn1", "total 12|Zeus 2|n1 1" },
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(parse(rows[i][0]), rows[i][1]);
}

static void test_typed_lists_and_schedulers_are_believed(void **state)
{
    (void)state;
    static const char text[] = "Head n1 n1 idle";
    struct hostlist list = { 0 };
    struct error err;
    assert_string_equal(describe(&list, hostfile_parse(&list, "", text, strlen(text), &err), &err),
                        "Head 1|n1 2|idle 1");
    assert_string_equal(parse_list(text), "Head 1|n1 2|idle 1");
}

static void test_charm_nodelists(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        { "group main\nhost n1 ++cpus 4\nhost n2\nhost n2", "n1 4|n2 2" },
        { "\ufeffgroup main ++shell ssh ++cpus 4\r\n host a # x\r\n\thost b ++cpus 2", "a 4|b 2" },
        { "host n1\nhost 10.0.0.2 cpus 2", "n1 1|10.0.0.2 2" },
        { "group main ++login me\nhost a\nhost b ++login you\nhost he@c", "me@a 1|you@b 1|he@c 1" },
        { "group main ++cpus 4\nhost a\ngroup big\nhost A ++cpus 8\nhost b", "a 4|b 1" },
        { "++cpus 2\ngroup x\nhost a\ngroup y ++cpus 3\nhost b\ngroup z\nhost c", "a 2|b 3|c 2" },
        { "host a ++shell \"ssh -x\" ++pathfix /a /b ++speed 1.5 ++ext .x ++nice 5 ++cpus 3",
          "a 3" },
        { "host a ++setup cd /tmp; ls ++cpus 2", "a 2" },
        { "host 4\nhost slots=2", "host 6" },
        { "host slots\nn1 4", "n1 4" },
        { "host idle ++cpus 2", "idle 2" },
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(parse(rows[i][0]), rows[i][1]);
    assert_says(parse("group main\nhost n1 ++cpu 4"), "f:2: '++cpu' does not fit a Charm++");
    assert_says(parse("host n1\nn2"), "f:2: 'n2' does not fit a Charm++");
    assert_says(parse("host n1 ++cpus"), "f:1: '++cpus' lacks a value");
    assert_says(parse("host n1 ++cpus four"), "f:1: 'four' is no number of CPUs");
    assert_says(parse("host n1\nhost"), "f:2: a name must follow 'host'");
}

static void test_gnu_parallel_logins(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        { "8/n1\n2/me@n2\nn3", "n1 8|me@n2 2|n3 1" },
        { "@fast/8/n1\n@fast+big/me@n2", "n1 8|me@n2 1" },
        { ":\n16/:", "localhost 17" },
        { "ssh -p 2222 n1\n4/ssh -4 -lme -o 'ProxyCommand nc a,b' n2", "n1 1|me@n2 4" },
        { "//opt/bin/myssh -l me n1\n@g/6//usr/bin/ssh -i key n2", "me@n1 1|n2 6" },
        { "n1,8/n2, 2/n[3,4],:", "n1 1|n2 8|n3 2|n4 2|localhost 1" },
        { "2/me:secret@n1:2222\n3/2001:db8::1\n4/[::1]:22", "me@n1 2|2001:db8::1 3|::1 4" },
        { "ssh 4\nssh slots=2", "ssh 6" },
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(parse(rows[i][0]), rows[i][1]);
    assert_string_equal(parse_list("8/n1,4/n2"), "n1 8|n2 4");
    assert_says(parse("n1\n.."), "f:2: '..' stands for the hosts in ~/.parallel/sshloginfile");
    assert_says(parse("-"), "f:1: '-' stands for the hosts in standard input");
    assert_says(parse("8/n1 down"), "f:1: 'down' follows the host");
    assert_says(parse("ssh n1 uptime"), "f:1: 'uptime' follows the host");
    assert_says(parse("4/ssh -p 22"), "f:1: a host name must end");
    assert_says(parse("12/31"), "f:1: a host name must end");
}

static void test_abaqus_host_lists(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        { "mp_host_list=[[\"n1\", 32], ['n2',32]]", "n1 32|n2 32" },
        { "import os\ncpus=6\n#mp_host_list=[['old',1]]\nmp_host_list = [ # ours\r\n"
          "  ['n1', 4],\n  # ['n2', 4],\n  ('n3', '2',),\n]\nmp_host_split=2\n",
          "n1 4|n3 2" },
        { "mp_host_list=[]\nmp_host_list=[['a',1]]\nmp_host_list=\\\n[['b',2],['b',1]]", "b 3" },
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(parse(rows[i][0]), rows[i][1]);
    static const char *const refusals[][2] = {
        { "cpus=4\nmp_host_list=eval(os.environ['H'])", "f:2: mp_host_list must be written out" },
        { "mp_host_list=[['a',1]]\nmp_host_list.append(['b',1])", "f:2: mp_host_list must be" },
        { "mp_host_list=[['a',1]] + more", "expected the end of the line at '+ more'" },
        { "mp_host_list=[['a',2*8]]", "expected a closing bracket at '*8]]'" },
        { "mp_host_list=[\r['a',1],\r['b']]", "f:3: mp_host_list must be written out" },
        { "mp_host_list=[['a',1],\n", "f:1: mp_host_list ends before a closing bracket" },
        { "mp_host_list=[['$node',1]]", "f:1: '$node' is no host name" },
        { "if x:\n mp_host_list=[['a',1]]\nelse:\n mp_host_list=[['b',1]]",
          "f:4: mp_host_list is set" },
    };
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        assert_says(parse(refusals[i][0]), refusals[i][1]);
}

static void test_long_input(void **state)
{
    (void)state;
    struct buffer text = { 0 };
    buffer_printf(&text, "n%0300d", 1);
    assert_says(parse(text.data), "limit of 253");
    buffer_printf(&text, "[1-2]");
    assert_says(parse(text.data), "limit of 253");
    buffer_clear(&text);
    for (int i = 0; i < 17; i++)
        buffer_printf(&text, "n[1-65536]\n");
    assert_says(parse(text.data), "f:17: ranges give more than the limit");
    buffer_clear(&text);
}

static void test_paths(void **state)
{
    (void)state;
    char path[] = "/tmp/ranktop-hosts-XXXXXX";
    const int fd = mkstemp(path);
    assert_int_equal(write(fd, "n1:2\n", 5), 5);
    assert_string_equal(read_path(path), "n1 2");
    assert_non_null(freopen(path, "r", stdin));
    assert_string_equal(read_path("-"), "n1 2");
    assert_int_equal(ftruncate(fd, (64 << 20) + 1), 0);
    assert_says(read_path(path), "limit of 64 MiB");
    close(fd);
    unlink(path);
    assert_says(read_path(path), "No such file");
    assert_says(read_path(SOURCE_DIR), "Is a directory");
    assert_string_equal(read_path("d05-[41-42]"), "d05-41 1|d05-42 1");
    assert_says(read_path("d05-[41"), "no such file, and as a host list");
    assert_says(read_path("d05-41"), "No such file");
}

static void test_lists(void **state)
{
    (void)state;
    assert_string_equal(parse_list("n1,n[02-03]"), "n1 1|n02 1|n03 1");
    assert_string_equal(parse_list("n1\nn2\n"), "n1 1|n2 1");
    assert_says(parse_list(" , "), "empty");
    assert_says(parse_list("n1#2"), "'#'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_recorded_cases),
        cmocka_unit_test(test_dialects),
        cmocka_unit_test(test_refusals_name_the_cause),
        cmocka_unit_test(test_no_word_of_a_report_becomes_a_host),
        cmocka_unit_test(test_hosts_with_plain_names_are_kept),
        cmocka_unit_test(test_typed_lists_and_schedulers_are_believed),
        cmocka_unit_test(test_charm_nodelists),
        cmocka_unit_test(test_gnu_parallel_logins),
        cmocka_unit_test(test_abaqus_host_lists),
        cmocka_unit_test(test_long_input),
        cmocka_unit_test(test_paths),
        cmocka_unit_test(test_lists),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
