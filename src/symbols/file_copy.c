/* Copies a program or library into memory. */
#include "symbols/file_copy.h"

#include <stddef.h>

#include "config.h"

#ifdef HAVE_LIBDW
#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/file_id.h"
#include "util/alloc.h"
#include "util/text.h"
#include "util/worker.h"

enum { PIECE_BYTES = 1 << 20, PATIENCE_MS = 500, SHORT_PATIENCE_MS = 30 };

struct file_copy {
    struct worker worker;
    bool has_worker;
    char *path, *id;
    atomic_uint pieces;
    int fd;
};

static unsigned stalled_count;

static bool copy_range(struct file_copy *copy, int from, off_t start, off_t end)
{
    lseek(copy->fd, start, SEEK_SET);
    for (; start < end; copy->pieces++)
        if (sendfile(copy->fd, from, &start,
                     (size_t)(end - start < PIECE_BYTES ? end - start : PIECE_BYTES)) <= 0)
            return false;
    return true;
}

/* Constants and code for GPUs may have a gigabyte. They stay holes in the copy. */
static bool copy_all_but_data(struct file_copy *copy, int from, off_t size)
{
    Elf *elf = elf_begin(from, ELF_C_READ, NULL);
    size_t names = 0;
    off_t start = 0;
    bool is_whole = elf && elf_getshdrstrndx(elf, &names) == 0;
    for (Elf_Scn *section = NULL; is_whole && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name && header.sh_type == SHT_PROGBITS &&
            (header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC &&
            !text_starts(name, ".eh_frame")) {
            is_whole = copy_range(copy, from, start, (off_t)header.sh_offset);
            start = (off_t)(header.sh_offset + header.sh_size);
        }
    }
    elf_end(elf);
    return is_whole && copy_range(copy, from, start, size) && ftruncate(copy->fd, size) == 0;
}

static void work(void *context)
{
    struct file_copy *copy = context;
    struct stat status;
    if (stat(copy->path, &status) < 0 || !S_ISREG(status.st_mode))
        return;
    const int from = open(copy->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (from < 0)
        return;
    copy->fd = file_has_id(from, copy->id) ? memfd_create("code", MFD_CLOEXEC) : -1;
    if (copy->fd >= 0 && !copy_all_but_data(copy, from, status.st_size)) {
        close(copy->fd);
        copy->fd = -1;
    }
    close(from);
}

/* While one file keeps us waiting, the next is likely to. */
struct file_copy *file_copy_start(const char *path, const char *id)
{
    struct file_copy *copy = alloc_zeroed(1, sizeof *copy);
    copy->path = alloc_string(path);
    copy->id = alloc_string(id);
    copy->fd = -1;
    elf_version(EV_CURRENT);
    copy->has_worker = *path == '/' && *id && worker_start(&copy->worker, work, copy);
    for (unsigned seen = UINT_MAX; copy->has_worker && seen != copy->pieces;) {
        seen = copy->pieces;
        poll(&(struct pollfd){ copy->worker.done, POLLIN, 0 }, 1,
             stalled_count ? SHORT_PATIENCE_MS : PATIENCE_MS);
    }
    stalled_count++;
    return copy;
}

bool file_copy_is_done(const struct file_copy *copy)
{
    return !copy->has_worker || worker_is_done(&copy->worker);
}

/* A thread that is stuck keeps its memory. */
int file_copy_finish(struct file_copy *copy)
{
    if (!file_copy_is_done(copy))
        return -1;
    if (copy->has_worker)
        worker_join(&copy->worker);
    const int fd = copy->fd;
    stalled_count--;
    free(copy->path);
    free(copy->id);
    free(copy);
    return fd;
}
#else
struct file_copy *file_copy_start(const char *path, const char *id)
{
    (void)path, (void)id;
    return NULL;
}

bool file_copy_is_done(const struct file_copy *copy)
{
    return !copy;
}

int file_copy_finish(struct file_copy *copy)
{
    (void)copy;
    return -1;
}
#endif
