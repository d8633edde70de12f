/* Where a process has code, and whose it is. */
#include "code.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "memory.h"
#include "out.h"
#include "protocol/file_id.h"

static struct code_file {
    char *path;
    uint64_t inode;
    unsigned major, minor; /* of its device */
    enum code_kind kind;
    bool is_announced;
    struct file_id id; /* once it is */
} * files;
static size_t file_count;

static bool starts_like(const char *name, const char *start)
{
    char pattern[NAME_MAX];
    if (!strchr(start, '*'))
        return strncmp(name, start, strlen(start)) == 0;
    snprintf(pattern, sizeof pattern, "%s*", start);
    return fnmatch(pattern, name, 0) == 0;
}

enum code_kind code_kind_of(const struct wanted *wanted, const char *path)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    for (enum code_kind kind = CODE_MPI; kind <= CODE_SYSTEM; kind++)
        for (size_t i = 0; i < wanted->code[kind].count; i++)
            if (starts_like(name, wanted->code[kind].items[i]))
                return kind;
    return CODE_OWN;
}

static int file_of(const struct wanted *wanted, const char *path, struct code_file file)
{
    for (size_t i = 0; i < file_count; i++)
        if (files[i].inode == file.inode && strcmp(files[i].path, path) == 0)
            return (int)i;
    file.path = string_copy(path);
    file.kind = code_kind_of(wanted, path);
    files = array_resize(files, file_count, file_count + 1, sizeof *files);
    files[file_count] = file;
    return (int)file_count++;
}

/* A line is "START-END r-xp OFFSET DEVICE INODE PATH". */
void code_map_read(struct code_map *map, const struct wanted *wanted, int pid)
{
    char line[PATH_MAX + 128];
    snprintf(line, sizeof line, "proc/%d/maps", pid);
    FILE *maps = fopen(line, "r");
    code_map_clear(map);
    uint64_t header = 0, header_inode = 0; /* the last mapping of a file's start */
    while (maps && fgets(line, sizeof line, maps)) {
        char *at;
        struct code_range range = { .start = strtoull(line, &at, 16) };
        struct code_file file = { 0 };
        range.end = strtoull(at + 1, &at, 16);
        if (strnlen(at, 6) < 6)
            continue;
        const bool is_code = at[3] == 'x';
        range.offset = strtoull(at + 5, &at, 16);
        file.major = (unsigned)strtoul(at, &at, 16);
        file.minor = *at ? (unsigned)strtoul(at + 1, &at, 16) : 0;
        file.inode = strtoull(at, &at, 10);
        if (!range.offset && file.inode) {
            header = range.start;
            header_inode = file.inode;
        }
        at[strcspn(at, "\n")] = '\0';
        at += strspn(at, " ");
        if (strcmp(at, "[stack]") == 0)
            map->stack_bottom = range.start;
        if (!is_code)
            continue;
        range.header = header_inode == file.inode ? header : 0;
        range.file = file_of(wanted, at, file);
        range.kind = files[range.file].kind;
        map->ranges = array_resize(map->ranges, map->count, map->count + 1, sizeof range);
        map->ranges[map->count++] = range;
    }
    if (maps)
        fclose(maps);
}

void code_map_clear(struct code_map *map)
{
    free(map->ranges);
    *map = (struct code_map){ 0 };
}

const struct code_range *code_find(const struct code_map *map, uint64_t address)
{
    for (size_t low = 0, high = map->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (address < map->ranges[middle].start)
            high = middle;
        else if (address >= map->ranges[middle].end)
            low = middle + 1;
        else
            return &map->ranges[middle];
    }
    return NULL;
}

/* A file is opened only on a disk of the node's own: any other file system may be what the job
 * hangs on. The process may see other files than we do, and its file may have been replaced. */
static bool read_from_disk(const struct code_file *file, int pid, char *page)
{
    enum { LOOP_DEVICE = 7 };
    char path[PATH_MAX + 32];
    struct stat status;
    snprintf(path, sizeof path, "sys/dev/block/%u:%u", file->major, file->minor);
    if (file->major == LOOP_DEVICE || access(path, F_OK) < 0)
        return false;
    snprintf(path, sizeof path, "proc/%d/root%s", pid, file->path);
    const int fd = open(path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return false;
    const bool is_read = fstat(fd, &status) == 0 && status.st_ino == file->inode &&
                         read(fd, page, FILE_ID_PAGE) == FILE_ID_PAGE;
    close(fd);
    return is_read;
}

int code_announce(const struct code_range *range, int pid)
{
    struct code_file *file = &files[range->file];
    if (file->is_announced)
        return range->file + 1;
    char page[FILE_ID_PAGE];
    const bool is_file = *file->path == '/';
    const bool has_page =
        is_file && (memory_read_present(pid, range->header, page, sizeof page) == sizeof page ||
                    read_from_disk(file, pid, page));
    out_begin("code");
    out_number("number", range->file + 1);
    out_number("kind", file->kind);
    out_text("path", file->path);
    if (is_file)
        file->id = file_id_of(has_page ? page : NULL, file->inode);
    out_text("id", file->id.text);
    out_end();
    file->is_announced = true;
    return range->file + 1;
}

/* A function that calls no other keeps its way back in the link register, where there is one.
 * Without frame pointers, the first word that points into other code is the next best sign. aarch64
 * may have a signature in the high bits of both. */
enum code_kind code_caller_kind(const struct code_map *map, uint64_t link, const uint64_t *words,
                                size_t count)
{
    const uint64_t address_bits = link ? (UINT64_C(1) << 48) - 1 : UINT64_MAX;
    for (size_t i = 0; i <= count; i++) {
        const struct code_range *range = code_find(map, (i ? words[i - 1] : link) & address_bits);
        if (range && range->kind != CODE_SYSTEM)
            return range->kind;
    }
    return CODE_SYSTEM;
}

const char *code_path(const struct code_range *range)
{
    return files[range->file].path;
}

static int open_if_same(const struct code_file *file, const char *path)
{
    struct stat status;
    const int fd = stat(path, &status) == 0 && S_ISREG(status.st_mode)
                       ? open(path, O_RDONLY | O_NONBLOCK)
                       : -1;
    if (fd < 0 || file_has_id(fd, file->id.text))
        return fd;
    close(fd);
    return -1;
}

/* A container has its own root, a chroot shows the whole path, and a program that was replaced is
 * still to be had. */
int code_open(long number, int pid)
{
    char in_root[PATH_MAX + 32], program[32];
    if (number < 1 || (size_t)number > file_count || !*files[number - 1].id.text)
        return -1;
    const struct code_file *file = &files[number - 1];
    snprintf(in_root, sizeof in_root, "proc/%d/root%s", pid, file->path);
    snprintf(program, sizeof program, "proc/%d/exe", pid);
    int fd = open_if_same(file, in_root);
    if (fd < 0)
        fd = open_if_same(file, file->path);
    return fd < 0 ? open_if_same(file, program) : fd;
}
