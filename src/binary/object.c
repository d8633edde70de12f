/* What one ELF file asks of the machine and of the loader. */
#include "binary/object.h"

#include <ctype.h>
#include <endian.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "binary/dynamic.h"
#include "binary/image.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"

/* The <elf.h> of older systems lacks these. */
enum { MACHINE_LOONGARCH = 258, NOTE_PROPERTIES = 5 };
enum { MOST_VERSION_BYTES = 1 << 18 };
static const uint32_t property_isa_needed = 0xc0008002;

struct object_cache {
    struct cached {
        dev_t device;
        ino_t inode;
        struct object *object;
    } * files;
    size_t count;
};

static void read_machine(struct object *object, const GElf_Ehdr *header)
{
    static const struct {
        unsigned number, class, order;
        const char *machine, *hosts;
    } machines[] = {
        { EM_X86_64, ELFCLASS64, ELFDATA2LSB, "x86_64", "x86_64" },
        { EM_386, ELFCLASS32, ELFDATA2LSB, "i686", "[ix]*86*" },
        { EM_AARCH64, ELFCLASS64, ELFDATA2LSB, "aarch64", "aarch64" },
        { EM_ARM, ELFCLASS32, ELFDATA2LSB, "armv7l", "a*r[mc]*" }, /* arm* and aarch64 */
        { EM_PPC64, ELFCLASS64, ELFDATA2LSB, "ppc64le", "ppc64le" },
        { EM_PPC64, ELFCLASS64, ELFDATA2MSB, "ppc64", "ppc64" },
        { EM_PPC, ELFCLASS32, ELFDATA2MSB, "ppc", "ppc*" },
        { EM_RISCV, ELFCLASS64, ELFDATA2LSB, "riscv64", "riscv64" },
        { EM_S390, ELFCLASS64, ELFDATA2MSB, "s390x", "s390x" },
        { EM_SPARCV9, ELFCLASS64, ELFDATA2MSB, "sparc64", "sparc64" },
        { EM_MIPS, ELFCLASS64, ELFDATA2LSB, "mips64", "mips64" },
        { MACHINE_LOONGARCH, ELFCLASS64, ELFDATA2LSB, "loongarch64", "loongarch64" },
    };
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (machines[i].number == header->e_machine &&
            machines[i].class == header->e_ident[EI_CLASS] &&
            machines[i].order == header->e_ident[EI_DATA]) {
            object->machine = machines[i].machine;
            object->hosts = machines[i].hosts;
        }
}

static void need_glibc(struct object *object, const char *name)
{
    if (!text_starts(name, "GLIBC_"))
        return;
    const char *version = name + strlen("GLIBC_");
    if (strcmp(version, "ABI_DT_RELR") == 0)
        version = "2.36";
    if (isdigit((unsigned char)*version) &&
        (!object->glibc || strverscmp(version, object->glibc) > 0))
        alloc_replace(&object->glibc, version);
}

static bool add_name(struct buffer *lines, const char *name)
{
    if (!name || strlen(name) > NAME_MAX || !text_is_clean(name) || lines->len > MOST_VERSION_BYTES)
        return false;
    buffer_printf(lines, "%s\n", name);
    return true;
}

/* The two readers of versions return false if their table is damaged. */
static bool read_needs(struct object *object, Elf_Data *table, struct span strings,
                       struct buffer *lines)
{
    GElf_Verneed need;
    GElf_Vernaux version;
    /* Chains that share their tails would otherwise take quadratic time. */
    size_t budget = table ? table->d_size / sizeof version : 0;
    for (size_t at = 0; at <= INT_MAX && gelf_getverneed(table, (int)at, &need) &&
                        need.vn_version == VER_NEED_CURRENT;
         at += need.vn_next) {
        const char *file = image_string(strings, need.vn_file);
        for (size_t aux = at + need.vn_aux;; aux += version.vna_next) {
            if (!budget-- || aux > INT_MAX || !gelf_getvernaux(table, (int)aux, &version))
                return false;
            const char *name = image_string(strings, version.vna_name);
            if (!(version.vna_flags & VER_FLG_WEAK)) {
                if (!add_name(lines, file ? basename(file) : NULL) || !add_name(lines, name))
                    return false;
                need_glibc(object, name);
            }
            if (!version.vna_next)
                break;
        }
        if (!need.vn_next)
            return true;
    }
    return false;
}

static bool read_definitions(Elf_Data *table, struct span strings, struct buffer *lines)
{
    GElf_Verdef version;
    GElf_Verdaux name;
    for (size_t at = 0; at <= INT_MAX && gelf_getverdef(table, (int)at, &version) &&
                        version.vd_version == VER_DEF_CURRENT;
         at += version.vd_next) {
        if (at + version.vd_aux > INT_MAX ||
            !gelf_getverdaux(table, (int)(at + version.vd_aux), &name) ||
            !add_name(lines, image_string(strings, name.vda_name)))
            return false;
        if (!version.vd_next)
            return true;
    }
    return false;
}

static bool read_versions(struct object *object, const struct image *image)
{
    const struct span strings = dynamic_from(image, DT_STRTAB);
    struct buffer needed = { 0 }, defined = { 0 };
    const bool is_sound =
        (!dynamic_value(image, DT_VERNEED) ||
         read_needs(object, image_records(image, dynamic_from(image, DT_VERNEED), ELF_T_VNEED),
                    strings, &needed)) &&
        (!dynamic_value(image, DT_VERDEF) ||
         read_definitions(image_records(image, dynamic_from(image, DT_VERDEF), ELF_T_VDEF), strings,
                          &defined));
    object->versions = (struct symbol_versions){ buffer_take(&defined), buffer_take(&needed) };
    return is_sound;
}

/* Reads segments, as the loader does, since a file need not have sections. False if damaged. */
static bool read_dynamic(struct object *object, const struct image *image)
{
    Elf_Data *entries = dynamic_entries(image);
    const struct span strings = dynamic_from(image, DT_STRTAB);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(entries, i, &entry) && entry.d_tag != DT_NULL; i++) {
        char **slot;
        if (entry.d_tag == DT_NEEDED)
            slot = ARRAY_PUSH(object->needed, object->needed_count);
        else if (entry.d_tag == DT_SONAME)
            slot = &object->soname;
        else if (entry.d_tag == DT_RPATH)
            slot = &object->rpath;
        else if (entry.d_tag == DT_RUNPATH)
            slot = &object->runpath;
        else
            continue;
        alloc_replace(slot, image_string(strings, entry.d_un.d_val));
        if (!*slot || object->needed_count > OBJECT_MAX_LIBRARIES)
            return false;
    }
    if (object->runpath)
        alloc_replace(&object->rpath, NULL);
    return true;
}

static int version_of_properties(const uint8_t *bytes, size_t size)
{
    struct {
        uint32_t type, size, value;
    } property;
    for (size_t at = 0; at + sizeof property <= size; at += 8 + (property.size + 7ULL) / 8 * 8) {
        memcpy(&property, bytes + at, sizeof property);
        for (int isa_version = MAX_ISA_VERSION; isa_version > 0; isa_version--)
            if (le32toh(property.type) == property_isa_needed &&
                (le32toh(property.value) & 1U << (isa_version - 1)))
                return isa_version;
        property.size = le32toh(property.size);
    }
    return 0;
}

static int read_isa_version(const struct image *image)
{
    for (size_t i = 0; i < image->segment_count; i++) {
        const GElf_Phdr *segment = &image->segments[i];
        if (segment->p_type != PT_NOTE || segment->p_align != 8)
            continue;
        Elf_Data *notes = image_records(image, image_of_segment(image, segment), ELF_T_NHDR8);
        GElf_Nhdr note;
        size_t name, content;
        for (size_t at = 0; (at = gelf_getnote(notes, at, &note, &name, &content));)
            if (note.n_type == NOTE_PROPERTIES && note.n_namesz == sizeof ELF_NOTE_GNU)
                return version_of_properties((const uint8_t *)notes->d_buf + content,
                                             note.n_descsz);
    }
    return 0;
}

static void object_destroy(struct object *object)
{
    for (size_t i = 0; i < object->needed_count; i++)
        free(object->needed[i]);
    free(object->needed);
    free(object->interpreter);
    free(object->soname);
    free(object->rpath);
    free(object->runpath);
    free(object->glibc);
    free(object->versions.defined);
    free(object->versions.needed);
    extension_use_clear(&object->usage);
    free(object);
}

static int read_image(struct object *object, const struct image *image, const char *path,
                      struct error *err)
{
    read_machine(object, &image->header);
    if (!object->machine)
        return error_set(err, "%s is for an unknown machine type (ELF machine %u)", path,
                         image->header.e_machine);
    if (!read_dynamic(object, image))
        return error_set(err, "%s is a damaged ELF file: its list of libraries is unusable", path);
    if (!read_versions(object, image))
        return error_set(err, "%s is a damaged ELF file: its symbol versions are unusable", path);
    if (image->header.e_ident[EI_CLASS] == ELFCLASS64 &&
        image->header.e_ident[EI_DATA] == ELFDATA2LSB)
        object->elf_machine = image->header.e_machine;
    const struct span interpreter = image_of_segment(image, image_segment(image, PT_INTERP));
    object->interpreter = alloc_string(image_string(interpreter, 0));
    object->scanned = object->elf_machine == EM_X86_64 || object->elf_machine == EM_AARCH64;
    if (object->elf_machine == EM_X86_64)
        object->isa_version = read_isa_version(image);
    if (object->scanned)
        extension_use_scan(&object->usage, image);
    return 0;
}

static struct object *read_file(const char *path, struct error *err)
{
    struct image image;
    if (image_open(&image, path, err) < 0)
        return NULL;
    struct object *object = alloc_zeroed(1, sizeof *object);
    if (read_image(object, &image, path, err) < 0) {
        object_destroy(object);
        object = NULL;
    }
    image_close(&image);
    return object;
}

const struct object *object_read(struct object_cache *cache, const char *path, struct error *err)
{
    struct stat status;
    if (stat(path, &status) < 0) {
        error_set(err, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    if (!S_ISREG(status.st_mode)) {
        error_set(err, "%s is %s, not a program", path,
                  S_ISDIR(status.st_mode) ? "a directory" : "a device, pipe or socket");
        return NULL;
    }
    for (size_t i = 0; i < cache->count; i++)
        if (cache->files[i].device == status.st_dev && cache->files[i].inode == status.st_ino)
            return cache->files[i].object;
    struct object *object = read_file(path, err);
    if (object)
        *ARRAY_PUSH(cache->files, cache->count) =
            (struct cached){ status.st_dev, status.st_ino, object };
    return object;
}

bool object_uses_musl(const struct object *object)
{
    return object->interpreter && strstr(object->interpreter, "/ld-musl-");
}

struct object_cache *object_cache_create(void)
{
    return alloc_zeroed(1, sizeof(struct object_cache));
}

void object_cache_destroy(struct object_cache *cache)
{
    if (!cache)
        return;
    for (size_t i = 0; i < cache->count; i++)
        object_destroy(cache->files[i].object);
    free(cache->files);
    free(cache);
}
