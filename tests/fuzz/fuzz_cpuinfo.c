/* Any /proc/cpuinfo, read as each machine type's, gives printable texts and sorted flags. */
#include "fuzz.h"
#include "machine/cpuinfo.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const machines[] = { "x86_64", "aarch64", "ppc64le", "riscv64", "s390x" };
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        struct cpuinfo *info = cpuinfo_parse(machines[i], (const char *)data, size);
        assert(fuzz_is_clean(info->model) && fuzz_is_clean(info->short_model));
        assert(fuzz_is_clean(info->vendor));
        for (size_t flag = 0; flag < info->flag_count; flag++) {
            assert(fuzz_is_clean(info->flags[flag]) && cpuinfo_has(info, info->flags[flag]));
            assert(!flag || strcmp(info->flags[flag - 1], info->flags[flag]) < 0);
        }
        assert(cpuinfo_part(info, (unsigned)info->part_count) == -1);
        cpuinfo_destroy(info);
    }
    return 0;
}
