/* The front end's reading and judging of a program. */
#include "fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

#include "binary/binary.h"
#include "binary/object.h"
#include "util/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char flags[] = "processor : 0\nflags : sse2\nFeatures : fp asimd\n";
    struct error err = { 0 };
    struct object_cache *cache = object_cache_create();
    const int fd = memfd_create("program", 0);
    const ssize_t written = write(fd, data, size);
    assert(written == (ssize_t)size);
    const struct object *object = object_read(cache, text_label("/proc/self/fd/%d", fd).text, &err);
    assert(object || *err.text);
    if (object) {
        /* The file is its own library, so that its needs meet its definitions. */
        struct binary_library library = { "libk.so.1", "/libk.so.1", "libk.so.1",
                                          .object = object };
        const struct binary binary = {
            "program",          object->machine, .scanned = object->scanned, .libraries = &library,
            .library_count = 1, .object = object
        };
        struct cpuinfo *cpu = cpuinfo_parse(object->machine, flags, sizeof flags - 1);
        struct binary_judgement judgement;
        binary_judge(&binary, (struct binary_target){ cpu, "2.99", NULL }, &judgement);
        assert(*judgement.reason && text_is_clean(judgement.reason));
        assert(object->usage.has_code || judgement.verdict >= VERDICT_UNKNOWN);
        binary_judgement_clear(&judgement);
        cpuinfo_destroy(cpu);
    }
    close(fd);
    object_cache_destroy(cache);
    return 0;
}
