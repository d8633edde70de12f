/* Reads a file's symbol versions through its segments, as the loader does. */
#include "elf_versions.h"

#include <elf.h>
#include <string.h>
#include <unistd.h>

enum { MOST_SEGMENTS = 64, MOST_ENTRIES = 8192, MOST_VERSIONS = 4096, MOST_NAME = 255 };

struct elf_file {
    int fd;
    Elf64_Phdr segments[MOST_SEGMENTS];
    size_t segment_count;
    uint64_t strings, definitions, needs; /* addresses, or 0 */
};

/* Returns how many bytes there are at the address, up to `size`. */
static size_t read_at(const struct elf_file *file, uint64_t address, void *into, size_t size)
{
    for (size_t i = 0; i < file->segment_count; i++) {
        const Elf64_Phdr *segment = &file->segments[i];
        const uint64_t skip = address - segment->p_vaddr;
        if (segment->p_type != PT_LOAD || skip >= segment->p_filesz)
            continue;
        const ssize_t got = pread(file->fd, into, size, (off_t)(segment->p_offset + skip));
        return got < 0 ? 0 : (size_t)got;
    }
    return 0;
}

#define READ(file, address, record)                                                                \
    (read_at(file, address, &(record), sizeof(record)) == sizeof(record))

static bool add_name(struct string_list *list, const struct elf_file *file, uint32_t offset)
{
    char name[MOST_NAME + 1];
    if (list->count >= MOST_VERSIONS ||
        !memchr(name, '\0', read_at(file, file->strings + offset, name, sizeof name)))
        return false;
    string_list_add(list, name);
    return true;
}

static bool read_tables(struct elf_file *file, uint64_t address)
{
    Elf64_Dyn entry;
    for (int i = 0; i < MOST_ENTRIES && READ(file, address, entry); i++, address += sizeof entry) {
        if (entry.d_tag == DT_NULL)
            return true;
        if (entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE)
            return false; /* the loader takes no program for a library */
        if (entry.d_tag == DT_STRTAB)
            file->strings = entry.d_un.d_ptr;
        if (entry.d_tag == DT_VERDEF)
            file->definitions = entry.d_un.d_ptr;
        if (entry.d_tag == DT_VERNEED)
            file->needs = entry.d_un.d_ptr;
    }
    return false;
}

static bool read_definitions(struct string_list *list, const struct elf_file *file)
{
    Elf64_Verdef version;
    Elf64_Verdaux name;
    for (uint64_t at = file->definitions; at; at = version.vd_next ? at + version.vd_next : 0)
        if (!READ(file, at, version) || version.vd_version != VER_DEF_CURRENT ||
            !READ(file, at + version.vd_aux, name) || !add_name(list, file, name.vda_name))
            return false;
    return true;
}

static bool read_needs(struct string_list *list, const struct elf_file *file)
{
    Elf64_Verneed need;
    Elf64_Vernaux version;
    int budget = MOST_VERSIONS;
    for (uint64_t at = file->needs; at; at = need.vn_next ? at + need.vn_next : 0) {
        if (!READ(file, at, need) || need.vn_version != VER_NEED_CURRENT)
            return false;
        for (uint64_t aux = at + need.vn_aux; aux;
             aux = version.vna_next ? aux + version.vna_next : 0)
            if (!budget-- || !READ(file, aux, version) ||
                (!(version.vna_flags & VER_FLG_WEAK) &&
                 (!add_name(list, file, need.vn_file) || !add_name(list, file, version.vna_name))))
                return false;
    }
    return true;
}

enum elf_result elf_versions_read(struct elf_versions *versions, int fd, int machine)
{
    struct elf_file file = { .fd = fd };
    Elf64_Ehdr header;
    const off_t size = lseek(fd, 0, SEEK_END);
    if (pread(fd, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return ELF_DAMAGED;
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != machine)
        return ELF_OF_OTHER_MACHINE;
    const size_t table = header.e_phnum * sizeof *file.segments;
    file.segment_count = header.e_phnum;
    if (header.e_type != ET_DYN || header.e_phnum > MOST_SEGMENTS ||
        pread(fd, file.segments, table, (off_t)header.e_phoff) != (ssize_t)table)
        return ELF_DAMAGED;
    bool has_tables = false;
    for (const Elf64_Phdr *segment = file.segments; segment < file.segments + file.segment_count;
         segment++) {
        if (segment->p_type == PT_LOAD && segment->p_filesz &&
            (segment->p_offset > (uint64_t)size ||
             segment->p_filesz > (uint64_t)size - segment->p_offset))
            return ELF_DAMAGED;
        if (segment->p_type == PT_DYNAMIC)
            has_tables = read_tables(&file, segment->p_vaddr);
    }
    return has_tables && read_definitions(&versions->defined, &file) &&
                   read_needs(&versions->needed, &file)
               ? ELF_READ
               : ELF_DAMAGED;
}
