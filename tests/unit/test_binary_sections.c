/* Programs that run although their section table is damaged or misleads. */
#include <elf.h>

#include "binary/object.h"
#include "test_binary_kit.h"
#include "util/text.h"

enum damage {
    /* of one section */
    SHRUNK,
    EMPTIED,
    SHIFTED,
    OUTSIDE,
    READDRESSED,
    NOT_EXECUTABLE,
    RETYPED,
    NO_BITS,
    RELINKED,
    ZEROED,
    /* of the table, which then ends before that section or is not found */
    SHORTENED,
    MISPLACED,
    BEYOND_END,
    ABSENT,
    CUT_OFF,
    DAMAGE_COUNT
};

static void do_damage(struct buffer *bytes, unsigned index, enum damage damage)
{
    Elf64_Ehdr *header = (Elf64_Ehdr *)bytes->data;
    Elf64_Shdr *section = (Elf64_Shdr *)(bytes->data + header->e_shoff) + index;
    switch (damage) {
    case SHRUNK:
        section->sh_size /= 8;
        break;
    case EMPTIED:
        section->sh_size = 0;
        break;
    case SHIFTED:
        section->sh_offset += 4000;
        break;
    case OUTSIDE:
        section->sh_offset = bytes->len;
        break;
    case READDRESSED:
        section->sh_addr += 0x100000;
        break;
    case NOT_EXECUTABLE:
        section->sh_flags &= ~(Elf64_Xword)SHF_EXECINSTR;
        break;
    case RETYPED:
        section->sh_type = SHT_NOTE;
        break;
    case NO_BITS:
        section->sh_type = SHT_NOBITS;
        break;
    case RELINKED:
        section->sh_link = 1;
        break;
    case ZEROED:
        *section = (Elf64_Shdr){ 0 };
        break;
    case SHORTENED:
        header->e_shnum = (Elf64_Half)index;
        break;
    case MISPLACED:
        header->e_shoff -= 8UL * index;
        break;
    case BEYOND_END:
        header->e_shoff = bytes->len + index;
        break;
    case ABSENT:
        header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
        break;
    default:
        bytes->len -= index;
    }
}

static void write_damaged(const char *path, const struct buffer *original, unsigned index,
                          enum damage damage)
{
    struct buffer bytes = { 0 };
    buffer_add(&bytes, original->data, original->len);
    do_damage(&bytes, index, damage);
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes.data, 1, bytes.len, file), bytes.len);
    assert_int_equal(fclose(file), 0);
    buffer_clear(&bytes);
}

/* Damage each section of "program" in each way, and require a verdict within a range. */
static void expect_after_damage(const char *flags, enum verdict best, enum verdict worst)
{
    struct buffer original = { 0 };
    assert_int_equal(kit_run("cat program", &original), 0);
    const unsigned count = ((const Elf64_Ehdr *)original.data)->e_shnum;
    struct object_cache *cache = object_cache_create();
    for (unsigned index = 1; index < count; index++) {
        for (enum damage damage = 0; damage < (index > 1 ? MISPLACED : DAMAGE_COUNT); damage++) {
            /* The cache knows files by inode, so each is a new file. */
            const struct label path = text_label("damaged-%u-%u", index, damage);
            write_damaged(path.text, &original, index, damage);
            struct error err;
            struct binary *binary = binary_open_cached(path.text, cache, NULL, &err);
            if (!binary)
                fail_msg("%s", err.text);
            struct binary_judgement judgement = kit_judge(binary, "x86_64", flags, GLIBC);
            if (judgement.verdict < best || judgement.verdict > worst)
                fail_msg("section %u, damage %u: %s", index, damage, judgement.reason);
            binary_judgement_clear(&judgement);
            binary_destroy(binary);
        }
    }
    object_cache_destroy(cache);
    buffer_clear(&original);
}

static void new_instructions_are_found_in_the_segments(void **state)
{
    (void)state;
    static const char *const ways[] = { "plain.c", "-s -fno-asynchronous-unwind-tables plain.c",
                                        "clones.c" };
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        kit_build("cc -O2 -march=haswell -o program main.c %s", ways[i]);
        expect_after_damage(WESTMERE, VERDICT_LIKELY_FAILS, VERDICT_LIKELY_FAILS);
    }
}

static void initialisers_are_found_in_the_segments(void **state)
{
    (void)state;
    kit_build("cc -O2 -fPIC -c clones.c && "
              "cc -O3 -mavx2 -fPIC -shared -o program initialiser.c clones.o");
    expect_after_damage(SANDY_BRIDGE, VERDICT_LIKELY_FAILS, VERDICT_LIKELY_FAILS);
}

static void damage_raises_no_false_alarm(void **state)
{
    (void)state;
    kit_build("cc -O2 -o program main.c clones.c");
    expect_after_damage(WESTMERE, VERDICT_DISPATCHES, VERDICT_DISPATCHES);
}

static void code_that_cannot_be_told_from_data_is_not_passed(void **state)
{
    (void)state;
    kit_build("cc -O2 -march=haswell -s -fno-asynchronous-unwind-tables -Wl,-z,noseparate-code "
              "-o program main.c plain.c");
    expect_after_damage(WESTMERE, VERDICT_UNKNOWN, VERDICT_LIKELY_FAILS);
}

static void a_static_program_is_not_passed(void **state)
{
    (void)state;
    static const struct {
        const char *sources;
        enum verdict verdict;
    } rows[] = { { "plain.c", VERDICT_LIKELY_FAILS }, { "clones.c", VERDICT_UNKNOWN } };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        kit_build("cc -O2 -march=haswell -static -o program main.c %s", rows[i].sources);
        struct buffer original = { 0 };
        assert_int_equal(kit_run("cat program", &original), 0);
        write_damaged("damaged", &original, 1, ABSENT);
        kit_expect("damaged", "x86_64", WESTMERE, GLIBC, rows[i].verdict, "damaged");
        buffer_clear(&original);
    }
}

/* The loader goes by the address of the dynamic segment, and never by its offset. */
static void libraries_are_found_by_address(void **state)
{
    (void)state;
    kit_build("cc -O2 -march=haswell -shared -fPIC -o libnew.so plain.c && "
              "cc -o program main.c -L. -lnew -Wl,-rpath,'$ORIGIN'");
    struct buffer bytes = { 0 };
    assert_int_equal(kit_run("cat program", &bytes), 0);
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes.data;
    Elf64_Phdr *segments = (Elf64_Phdr *)(bytes.data + header->e_phoff);
    for (unsigned i = 0; i < header->e_phnum; i++)
        if (segments[i].p_type == PT_DYNAMIC)
            segments[i].p_offset = 8;
    write_damaged("damaged", &bytes, 1, ABSENT);
    kit_build("chmod +x damaged && LD_TRACE_LOADED_OBJECTS=1 ./damaged | grep -q libnew.so");
    kit_expect("damaged", "x86_64", WESTMERE, GLIBC, VERDICT_LIKELY_FAILS, "libnew.so uses");
    buffer_clear(&bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_instructions_are_found_in_the_segments),
        cmocka_unit_test(initialisers_are_found_in_the_segments),
        cmocka_unit_test(damage_raises_no_false_alarm),
        cmocka_unit_test(code_that_cannot_be_told_from_data_is_not_passed),
        cmocka_unit_test(a_static_program_is_not_passed),
        cmocka_unit_test(libraries_are_found_by_address),
    };
    return cmocka_run_group_tests(tests, kit_enter, kit_leave);
}
