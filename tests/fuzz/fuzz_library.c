/* The probe's readers of a library's symbol versions and of the loader's cache. */
#include "fuzz.h"

#include <elf.h>
#include <sys/mman.h>

/* NOLINTBEGIN(bugprone-suspicious-include): the probe is no library */
#include "probe/elf_versions.c"
#include "probe/loader_cache.c"
#include "probe/util.c"
/* NOLINTEND(bugprone-suspicious-include) */

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct elf_versions versions = { 0 };
    struct string_list paths = { 0 };
    const int fd = memfd_create("library", 0);
    const ssize_t written = write(fd, data, size);
    assert(written == (ssize_t)size);
    if (elf_versions_read(&versions, fd, EM_X86_64) == ELF_READ)
        assert(versions.needed.count % 2 == 0);
    close(fd);
    char *cache = memcpy(array_resize(NULL, 0, size + 1, 1), data, size);
    loader_cache_find(&paths, cache, size, "libk.so.1");
    free(cache);
    string_list_clear(&paths);
    string_list_clear(&versions.defined);
    string_list_clear(&versions.needed);
    return 0;
}
