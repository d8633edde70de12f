/* The table of chips, at the edges of its ranges. */
#include "unit.h"

#include <stdlib.h>

#include "machine/cpu_names.h"
#include "util/alloc.h"

static void x86_numbers(void **state)
{
    (void)state;
    static const struct {
        const char *vendor;
        long family, model, stepping;
        const char *microarch;
    } cases[] = {
        { "GenuineIntel", 6, 85, 4, "skylake_avx512" },
        { "GenuineIntel", 6, 85, -1, "skylake_avx512" },
        { "GenuineIntel", 6, 85, 5, "cascadelake" },
        { "GenuineIntel", 6, 85, 11, "cooperlake" },
        { "GenuineIntel", 6, 106, 6, "icelake" },
        { "GenuineIntel", 6, 207, 2, "emeraldrapids" },
        { "GenuineIntel", 6, 173, 1, "graniterapids" },
        { "GenuineIntel", 6, 0, 0, "-" },
        { "GenuineIntel", 6, 256 + 63, 0, "-" },
        { "GenuineIntel", 19, 63, 0, "-" },
        { "AuthenticAMD", 21, 48, 1, "steamroller" },
        { "AuthenticAMD", 23, 49, 0, "zen2" },
        { "AuthenticAMD", 25, 1, 1, "zen3" },
        { "AuthenticAMD", 25, 17, 1, "zen4" },
        { "AuthenticAMD", 25, 160, 2, "zen4" },
        { "AuthenticAMD", 26, 17, 0, "zen5" },
        { "AuthenticAMD", 26, 80, 0, "-" },
        { "AuthenticAMD", 6, 63, 2, "-" },
        { "CentaurHauls", 6, 15, 2, "-" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct cpu_name *name =
            cpu_name_x86(cases[i].vendor, cases[i].family, cases[i].model, cases[i].stepping);
        assert_string_equal(name ? name->microarch : "-", cases[i].microarch);
    }
}

static void other_machines(void **state)
{
    (void)state;
    assert_string_equal(cpu_name_arm(0x41, 0xd0c, NULL)->microarch, "neoverse_n1");
    assert_null(cpu_name_arm(0x48, 0xd0c, NULL));
    assert_string_equal(cpu_name_power(10, true)->microarch, "power10le");
    assert_string_equal(cpu_name_power(10, false)->microarch, "power10");
    assert_null(cpu_name_power(99, true));
    assert_string_equal(cpu_name_riscv("sifive,u74-mc", NULL, NULL)->microarch, "u74mc");
    assert_string_equal(cpu_name_riscv(NULL, "0x710", "0x1")->microarch, "riscv64");
}

static void short_models(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        { "Intel(R) Xeon(R) CPU           X5680  @ 3.33GHz", "X5680" },
        { "Intel(R) Xeon(R) CPU E5-2680 0 @ 2.70GHz", "E5-2680" },
        { "INTEL(R) XEON(R) GOLD 6548Y+", "GOLD 6548Y+" },
        { "13th Gen Intel(R) Core(TM) i7-1370P", "i7-1370P" },
        { "Intel(R) Xeon(R) CPU @ 2.20GHz", "Xeon" },
        { "AMD EPYC 7763 64-Core Processor", "EPYC 7763" },
        { "Six-Core AMD Opteron(tm) Processor 2435", "Opteron 2435" },
        { "AMD Ryzen 7 5700G with Radeon Graphics", "Ryzen 7 5700G" },
        { "CPU", "CPU" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = cpu_name_shorten(cases[i][0]);
        assert_string_equal(text, cases[i][1]);
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(x86_numbers),
        cmocka_unit_test(other_machines),
        cmocka_unit_test(short_models),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
