/* An open ELF file, with bounds-checked access to its bytes. */
#include "binary/image.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "util/alloc.h"

/* Linux loads no program with a larger table. */
enum { MAX_SEGMENTS = 65536 / sizeof(Elf64_Phdr) };

static bool holds(const struct image *image, uint64_t offset, uint64_t size)
{
    return offset <= image->file.size && size <= image->file.size - offset;
}

static struct span slice(const struct image *image, uint64_t offset, uint64_t size,
                         uint64_t address)
{
    if (!holds(image, offset, size) || address + size < address)
        return (struct span){ 0 };
    return (struct span){ image->file.bytes + offset, address, size };
}

/* The checks of a file return what is wrong with the file, or NULL. */
static const char *check_magic(int fd)
{
    char magic[EI_NIDENT] = "";
    if (read(fd, magic, sizeof magic) == 0)
        return "is empty";
    if (memcmp(magic, "#!", 2) == 0)
        return "is a script, not an ELF program: check the program that it starts";
    if (memcmp(magic, "!<arch>", 7) == 0)
        return "is a static library: check a program that is linked with it";
    return memcmp(magic, ELFMAG, SELFMAG) == 0 ? NULL : "is not an ELF program or shared object";
}

static const char *read_headers(struct image *image)
{
    static const char damaged[] = "is a truncated or damaged ELF file";
    const GElf_Ehdr *header = &image->header;
    elf_version(EV_CURRENT);
    image->elf = elf_begin(image->fd, ELF_C_READ_MMAP, NULL);
    if (!image->elf || !gelf_getehdr(image->elf, &image->header))
        return damaged;
    if (header->e_type == ET_REL)
        return "is an object file: link it, and check the program or shared object";
    if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
        return "is an ELF file, but neither a program nor a shared object";
    image->file.bytes = (const uint8_t *)elf_rawfile(image->elf, &image->file.size);
    if (!image->file.bytes || header->e_phnum > MAX_SEGMENTS)
        return damaged;
    for (int i = 0; i < header->e_phnum; i++) {
        GElf_Phdr *segment = ARRAY_PUSH(image->segments, image->segment_count);
        if (!gelf_getphdr(image->elf, i, segment) ||
            (segment->p_filesz && !holds(image, segment->p_offset, segment->p_filesz)))
            return damaged;
    }
    return image_segment(image, PT_LOAD) ? NULL : damaged;
}

bool image_is_loadable(const char *path)
{
    Elf32_Ehdr header = { 0 }; /* the 32-bit header starts as the 64-bit one does */
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const bool is_elf =
        read(fd, &header, sizeof header) > 0 && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
    close(fd);
    const unsigned type =
        header.e_ident[EI_DATA] == ELFDATA2MSB ? be16toh(header.e_type) : le16toh(header.e_type);
    return is_elf && (type == ET_EXEC || type == ET_DYN);
}

int image_open(struct image *image, const char *path, struct error *err)
{
    *image = (struct image){ .fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) };
    if (image->fd < 0)
        return error_set(err, "cannot read %s: %s", path, strerror(errno));
    const char *problem = check_magic(image->fd);
    if (!problem)
        problem = read_headers(image);
    if (!problem)
        return 0;
    image_close(image);
    return error_set(err, "%s %s", path, problem);
}

void image_close(struct image *image)
{
    free(image->segments);
    elf_end(image->elf);
    close(image->fd);
}

const GElf_Phdr *image_segment(const struct image *image, uint32_t type)
{
    for (size_t i = 0; i < image->segment_count; i++)
        if (image->segments[i].p_type == type)
            return &image->segments[i];
    return NULL;
}

struct span image_of_segment(const struct image *image, const GElf_Phdr *segment)
{
    if (!segment)
        return (struct span){ 0 };
    /* The kernel reads these two by their offset, and the loader the others in memory. */
    if (segment->p_type == PT_LOAD || segment->p_type == PT_INTERP)
        return slice(image, segment->p_offset, segment->p_filesz, segment->p_vaddr);
    struct span span = image_from(image, segment->p_vaddr);
    span.size = MIN(span.size, segment->p_filesz);
    return span;
}

struct span image_of_section(const struct image *image, const GElf_Shdr *section)
{
    if (section->sh_type == SHT_NOBITS)
        return (struct span){ 0 };
    return slice(image, section->sh_offset, section->sh_size, section->sh_addr);
}

static struct span loaded_from(const struct image *image, uint64_t address, uint32_t flags)
{
    for (size_t i = 0; i < image->segment_count; i++) {
        const GElf_Phdr *segment = &image->segments[i];
        const uint64_t skip = address - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & flags) == flags &&
            skip < segment->p_filesz)
            return slice(image, segment->p_offset + skip, segment->p_filesz - skip, address);
    }
    return (struct span){ 0 };
}

struct span image_from(const struct image *image, uint64_t address)
{
    return loaded_from(image, address, 0);
}

struct span image_code_from(const struct image *image, uint64_t address)
{
    return loaded_from(image, address, PF_X);
}

struct span image_skip(struct span span, uint64_t size)
{
    if (size >= span.size)
        return (struct span){ .address = span.address + span.size };
    return (struct span){ span.bytes + size, span.address + size, span.size - size };
}

uint32_t image_word(struct span span, size_t offset)
{
    uint32_t word = 0;
    if (offset < span.size && span.size - offset >= sizeof word)
        memcpy(&word, span.bytes + offset, sizeof word);
    return le32toh(word);
}

Elf_Data *image_records(const struct image *image, struct span span, Elf_Type type)
{
    if (!span.size)
        return NULL;
    return elf_getdata_rawchunk(image->elf, span.bytes - image->file.bytes, span.size, type);
}

const char *image_string(struct span span, uint64_t offset)
{
    if (offset >= span.size ||
        !memchr(span.bytes + offset, '\0', MIN(span.size - offset, PATH_MAX * 16)))
        return NULL;
    return (const char *)span.bytes + offset;
}
