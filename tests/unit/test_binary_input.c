/* Files that are no programs, and programs that are damaged. */
#include <elf.h>

#include "binary/object.h"
#include "test_binary_kit.h"
#include "util/text.h"

enum { MUTANTS = 2000 };

static void expect_refusal(const char *path, const char *words)
{
    struct error err;
    assert_null(binary_open(path, &err));
    if (!strstr(err.text, path) || !strstr(err.text, words))
        fail_msg("%s", err.text);
}

static void other_files_get_a_plain_message(void **state)
{
    (void)state;
    kit_build("echo '#!/bin/sh' >script && : >empty && mkdir directory && mkfifo pipe && "
              "cc -c plain.c && ar rc plain.a plain.o && cc -o whole main.c plain.o && "
              "head -c 10 whole >stub && head -c 5000 whole >half && "
              "cp whole locked && chmod 0 locked");
    expect_refusal("script", "is a script");
    expect_refusal("empty", "is empty");
    expect_refusal("directory", "is a directory");
    expect_refusal("pipe", "pipe or socket");
    expect_refusal("absent", "No such file");
    expect_refusal("plain.c", "is not an ELF program");
    expect_refusal("plain.o", "is an object file");
    expect_refusal("plain.a", "is a static library");
    expect_refusal("stub", "truncated");
    expect_refusal("half", "truncated");
    if (access("locked", R_OK) < 0)
        expect_refusal("locked", "Permission denied");
}

static void write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    fclose(file);
}

static void sections_are_not_needed(void **state)
{
    (void)state;
    kit_build("cc -O2 -march=haswell -o program main.c plain.c");
    struct buffer bytes = { 0 };
    assert_int_equal(kit_run("cat program", &bytes), 0);
    Elf64_Ehdr *header = (Elf64_Ehdr *)bytes.data;
    header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
    write_file("program", bytes.data, bytes.len);
    kit_expect("program", "x86_64", WESTMERE, NULL, VERDICT_LIKELY_FAILS, "uses avx");
    kit_expect("program", "x86_64", HASWELL, "2.1", VERDICT_CANNOT_RUN, "needs glibc");
    buffer_clear(&bytes);
}

/* Damage goes where the file holds something, since most of a small one is padding. */
static void mutate(char *bytes, size_t size, unsigned *seed)
{
    for (int changes = 1 + rand_r(seed) % 12; changes > 0;) {
        const size_t at = (size_t)rand_r(seed) % (size - 8);
        if (!bytes[at] && rand_r(seed) % 8)
            continue;
        if (rand_r(seed) % 4)
            bytes[at] = (char)rand_r(seed);
        else
            memset(bytes + at, rand_r(seed) % 2 ? 0xff : 0, 8);
        changes--;
    }
}

static void damaged_files_are_judged_or_refused(void **state)
{
    (void)state;
    kit_build("cc -O2 -march=haswell -o seed main.c clones.c -Wl,-rpath,'$ORIGIN/lib'");
    struct buffer original = { 0 };
    assert_int_equal(kit_run("cat seed", &original), 0);
    struct object_cache *cache = object_cache_create();
    char *bytes = alloc_zeroed(original.len, 1);
    unsigned seed = 4;
    int refused = 0;
    for (int i = 0; i < MUTANTS; i++) {
        /* The cache knows files by inode, so each mutant is a new file. */
        const struct label path = text_label("mutant%d", i);
        memcpy(bytes, original.data, original.len);
        mutate(bytes, original.len, &seed);
        write_file(path.text, bytes, original.len);
        struct error err;
        struct binary *binary = binary_open_cached(path.text, cache, NULL, &err);
        if (!binary) {
            assert_non_null(strstr(err.text, path.text));
            refused++;
            continue;
        }
        struct binary_judgement judgement = kit_judge(binary, "x86_64", WESTMERE, "2.99");
        assert_null(strpbrk(judgement.reason, "\033\n"));
        for (size_t gap = 0; gap < judgement.gap_count; gap++)
            assert_null(strpbrk(judgement.gaps[gap].function, "\033\n"));
        binary_judgement_clear(&judgement);
        binary_destroy(binary);
    }
    assert_in_range(refused, 1, MUTANTS / 2);
    free(bytes);
    object_cache_destroy(cache);
    buffer_clear(&original);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_files_get_a_plain_message),
        cmocka_unit_test(sections_are_not_needed),
        cmocka_unit_test(damaged_files_are_judged_or_refused),
    };
    return cmocka_run_group_tests(tests, kit_enter, kit_leave);
}
