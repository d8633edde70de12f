/* Where a process has code, and whose it is. */
#include "code.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>

#include "out.h"
#include "protocol/file_id.h"

static struct code_file {
    char *path;
    uint64_t inode;
    enum code_kind kind;
    bool is_announced;
} * files;
static size_t file_count;

enum code_kind code_kind_of(const struct wanted *wanted, const char *path)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    for (enum code_kind kind = CODE_MPI; kind <= CODE_SYSTEM; kind++)
        if (string_list_have_prefix(&wanted->code[kind], name))
            return kind;
    return CODE_OWN;
}

static int file_of(const struct wanted *wanted, const char *path, uint64_t inode)
{
    for (size_t i = 0; i < file_count; i++)
        if (files[i].inode == inode && strcmp(files[i].path, path) == 0)
            return (int)i;
    files = array_resize(files, file_count, file_count + 1, sizeof *files);
    files[file_count] =
        (struct code_file){ string_copy(path), inode, code_kind_of(wanted, path), false };
    return (int)file_count++;
}

/* A line is "START-END r-xp OFFSET DEVICE INODE PATH". */
void code_map_read(struct code_map *map, const struct wanted *wanted, int pid)
{
    char line[PATH_MAX + 128];
    snprintf(line, sizeof line, "proc/%d/maps", pid);
    FILE *maps = fopen(line, "r");
    code_map_clear(map);
    while (maps && fgets(line, sizeof line, maps)) {
        char *at;
        struct code_range range = { .start = strtoull(line, &at, 16) };
        range.end = strtoull(at + 1, &at, 16);
        if (strnlen(at, 6) < 6 || at[3] != 'x')
            continue;
        range.offset = strtoull(at + 5, &at, 16);
        const uint64_t inode = strtoull(at + 1 + strcspn(at + 1, " "), &at, 10);
        at[strcspn(at, "\n")] = '\0';
        range.file = file_of(wanted, at + strspn(at, " "), inode);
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

/* The process may see other files than we do, and its file may have been replaced. */
int code_announce(const struct code_range *range, int pid)
{
    struct code_file *file = &files[range->file];
    if (file->is_announced)
        return range->file + 1;
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "proc/%d/root%s", pid, file->path);
    const int fd = *file->path == '/' ? open(path, O_RDONLY | O_NONBLOCK) : -1;
    struct stat status;
    const bool is_same = fd >= 0 && fstat(fd, &status) == 0 && status.st_ino == file->inode;
    out_begin("code");
    out_number("number", range->file + 1);
    out_number("kind", file->kind);
    out_text("path", file->path);
    out_text("id", is_same ? file_id_of(fd).text : "");
    out_end();
    if (fd >= 0)
        close(fd);
    file->is_announced = true;
    return range->file + 1;
}
