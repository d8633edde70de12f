/* Reads another process's memory. */
#include "memory.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

size_t memory_read(int pid, uint64_t address, void *into, size_t size)
{
    const struct iovec local = { into, size };
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is another process's address */
    const struct iovec remote = { (void *)(uintptr_t)address, size };
    const ssize_t got = process_vm_readv(pid, &local, 1, &remote, 1, 0);
    return got > 0 ? (size_t)got : 0;
}

size_t memory_read_present(int pid, uint64_t address, void *into, size_t size)
{
    char path[32];
    snprintf(path, sizeof path, "proc/%d/pagemap", pid);
    const int fd = open(path, O_RDONLY);
    if (fd < 0)
        return 0;
    const uint64_t page = (uint64_t)getpagesize();
    uint64_t end = address, entry;
    while (end < address + size &&
           pread(fd, &entry, sizeof entry, (off_t)(end / page * sizeof entry)) == sizeof entry &&
           entry >> 63)
        end = (end / page + 1) * page;
    close(fd);
    return memory_read(pid, address, into, end - address < size ? end - address : size);
}
