/* Loading a site's plugins, and refusing those that are unsafe or malformed. */
#include "unit.h"

#include <sys/stat.h>
#include <unistd.h>

#include "registry/allocation.h"
#include "registry/descriptor.h"
#include "util/alloc.h"
#include "util/child.h"
#include "util/text.h"

static char directory[] = "/tmp/ranktop-registry-XXXXXX";

static void build_example(const char *name, const char *flag)
{
    static const char include[] = "-I" SOURCE_DIR "/plugins";
    static const char source[] = SOURCE_DIR "/tests/plugin/example.c";
    const char *const argv[] = {
        "cc", "-shared", "-fPIC", include, flag, "-o", name, source, NULL
    };
    struct buffer out = { 0 };
    struct error err;
    assert_int_equal(child_run(argv, 120000, &out, &out, &err), 0);
    buffer_clear(&out);
    assert_int_equal(chmod(name, 0755), 0);
}

/* Assert how many plugins the directories add, and part of the reason for what they skip. */
static void assert_loads(const char *directories, size_t count, const char *reason)
{
    struct registry *registry = registry_create();
    struct buffer skipped = { 0 };
    const size_t before = registry->count;
    registry_load(registry, directories, &skipped);
    assert_int_equal(registry->count - before, count);
    if (reason ? !strstr(buffer_text(&skipped), reason) : skipped.len > 0)
        fail_msg("skipped: '%s'", buffer_text(&skipped));
    buffer_clear(&skipped);
    registry_destroy(registry);
}

static void test_example_finds_its_job(void **state)
{
    (void)state;
    struct registry *registry = registry_create();
    struct buffer skipped = { 0 };
    struct hostlist hosts = { 0 };
    struct allocation allocation;
    struct error err;
    build_example("acme.so", "-std=c11");
    registry_load(registry, directory, &skipped);
    char *path = alloc_string(getenv("PATH"));
    clearenv();
    setenv("PATH", path ? path : "", 1);
    free(path);
    setenv("ACME_JOB", "17", 1);
    setenv("ACME_NODES", "n[1-3]", 1);
    assert_int_equal(allocation_find(registry, NULL, NULL, 1000, &hosts, &allocation, &err), 1);
    assert_string_equal(allocation.plugin->name, "acme");
    assert_string_equal(allocation.id, "17");
    assert_int_equal(hosts.count, 3);
    hostlist_clear(&hosts);
    registry_destroy(registry);
}

static void test_files_and_directories(void **state)
{
    (void)state;
    build_example("acme.so", "-std=c11");
    assert_loads(NULL, 0, NULL);
    assert_loads("::missing", 0, NULL);
    assert_loads(text_label("missing:%s:.", directory).text, 1, NULL);
    assert_loads("acme.so", 0, "not a directory");
    chmod("acme.so", 0775);
    assert_loads(directory, 0, "acme.so: the file is writable by others");
    chmod("acme.so", 0755);
    chmod(directory, 01777);
    assert_loads(directory, 0, "the directory is writable by others");
    chmod(directory, 0700);
    build_example("other.so", "-std=c11");
    assert_loads(directory, 1, "other.so: there is a plugin named acme already");
    assert_int_equal(truncate("other.so", 0), 0);
    assert_loads(directory, 1, "other.so: ");
    build_example("other.so", "-fvisibility=hidden");
    assert_loads(directory, 1, "other.so: it exports no ranktop_plugin");
    unlink("other.so");
}

static void assert_refused(const struct ranktop_plugin *plugin, const char *reason)
{
    struct error err;
    assert_int_equal(descriptor_check(plugin, &err), -1);
    if (!strstr(err.text, reason))
        fail_msg("'%s' lacks '%s'", err.text, reason);
}

static void test_descriptors(void **state)
{
    (void)state;
    struct registry *registry = registry_create();
    struct error err;
    for (size_t i = 0; i < registry->count; i++)
        assert_int_equal(descriptor_check(registry->plugins[i], &err), 0);

    assert_refused(&(struct ranktop_plugin){ .abi = 99 }, "ABI 99");
    struct ranktop_plugin plugin = { .abi = RANKTOP_PLUGIN_ABI, .name = "a b" };
    assert_refused(&plugin, "name 'a b'");
    plugin.name = "a";
    assert_refused(&plugin, "neither");
    plugin.scheduler = &(struct ranktop_scheduler){ .title = "A" };
    assert_refused(&plugin, "current()");
    struct ranktop_launcher launcher = *registry->plugins[0]->launcher;
    plugin.launcher = &launcher;
    launcher.libraries = (const char *const[]){ "lib*", NULL };
    assert_refused(&plugin, "library 'lib*'");
    launcher.options = (const char *const[]){ "--a\nb", NULL };
    assert_refused(&plugin, "option '--a?b'");
    launcher.variables = (const char *const[]){ "A", "$B", NULL };
    assert_refused(&plugin, "variable '$B'");
    launcher.title = "\033[2J";
    assert_refused(&plugin, "title");
    launcher.identify = NULL;
    assert_refused(&plugin, "identify()");
    registry_destroy(registry);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_descriptors),
        cmocka_unit_test(test_files_and_directories),
        cmocka_unit_test(test_example_finds_its_job),
    };
    if (!mkdtemp(directory) || chdir(directory) < 0)
        return 1;
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    unlink("acme.so");
    rmdir(directory);
    return failed;
}
