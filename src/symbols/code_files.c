/* The files that stacks point into. */
#include "symbols/code_files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "protocol/file_id.h"
#include "symbols/file_copy.h"
#include "util/alloc.h"
#include "util/map.h"

/* Files from nodes take memory, and a node may name any number of them. */
#define MAX_FETCHED_BYTES (UINT64_C(512) << 20)

struct node_files {
    struct code_file **by_number;
    size_t count;
};

struct code_files {
    struct map by_key; /* id and path */
    struct node_files *nodes;
    size_t node_count;
    uint64_t fetched_bytes;
};

struct code_files *code_files_create(size_t node_count)
{
    struct code_files *files = alloc_zeroed(1, sizeof *files);
    files->nodes = alloc_zeroed(node_count, sizeof *files->nodes);
    files->node_count = node_count;
    return files;
}

void code_file_give_up(struct code_file *file)
{
    const int fd = file->state == CODE_COPYING  ? file_copy_finish(file->copy)
                   : file->state == CODE_COMING ? file->fd
                                                : -1;
    if (fd >= 0)
        close(fd);
    file->state = CODE_DONE;
}

static void free_file(void *value)
{
    struct code_file *file = value;
    code_file_give_up(file);
    module_close(file->module);
    free(file->path);
    free(file->id);
    free(file);
}

void code_files_destroy(struct code_files *files)
{
    map_clear(&files->by_key, free_file);
    for (size_t i = 0; i < files->node_count; i++)
        free(files->nodes[i].by_number);
    free(files->nodes);
    free(files);
}

void code_files_add(struct code_files *files, size_t node, const struct message_code *code)
{
    AUTO_FREE char *key = alloc_printf("%s %s", code->id, code->path);
    struct code_file *file = map_get(&files->by_key, key);
    if (!file && files->by_key.count < MAX_CODE_FILES) {
        map_set(&files->by_key, key, file = alloc_zeroed(1, sizeof *file));
        *file = (struct code_file){ alloc_string(code->path), alloc_string(code->id), code->kind,
                                    .state = *code->id && module_is_supported() ? CODE_UNOPENED
                                                                                : CODE_DONE };
    }
    struct node_files *own = &files->nodes[node];
    while (own->count <= (size_t)code->number)
        (void)ARRAY_PUSH(own->by_number, own->count);
    own->by_number[code->number] = file;
}

struct code_file *code_files_find(const struct code_files *files, size_t node, int number)
{
    const struct node_files *own = &files->nodes[node];
    return (size_t)number < own->count ? own->by_number[number] : NULL;
}

struct code_file *code_files_open(struct code_files *files, size_t node, int number)
{
    struct code_file *file = code_files_find(files, node, number);
    if (file && file->state == CODE_UNOPENED) {
        file->copy = file_copy_start(file->path, file->id);
        file->state = CODE_COPYING;
    }
    if (file && file->state == CODE_COPYING && file_copy_is_done(file->copy)) {
        const int fd = file_copy_finish(file->copy);
        file->module = fd < 0 ? NULL : module_open(file->path, fd);
        file->state = fd < 0 ? CODE_LACKING : CODE_DONE;
    }
    return file;
}

void code_file_expect(struct code_file *file, size_t node)
{
    file->node = node;
    file->fd = memfd_create("code", MFD_CLOEXEC);
    file->state = file->fd < 0 ? CODE_DONE : CODE_COMING;
}

static int digit(char hex)
{
    return hex <= '9' ? hex - '0' : hex - 'a' + 10;
}

/* A piece may take a page more of memory than it has bytes. */
static bool write_piece(struct code_files *files, struct code_file *file,
                        const struct message_piece *piece)
{
    unsigned char bytes[CODE_PIECE_BYTES];
    const size_t size = strlen(piece->hex) / 2;
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)(digit(piece->hex[2 * i]) << 4 | digit(piece->hex[2 * i + 1]));
    files->fetched_bytes += size + FILE_ID_PAGE;
    return (file->bytes += size) <= MAX_SENT_CODE_BYTES &&
           files->fetched_bytes <= MAX_FETCHED_BYTES &&
           pwrite(file->fd, bytes, size, piece->offset) == (ssize_t)size;
}

bool code_files_take_piece(struct code_files *files, size_t node, const struct message_piece *piece)
{
    struct code_file *file = code_files_find(files, node, piece->number);
    if (!file || file->state != CODE_COMING || file->node != node ||
        (piece->hex && write_piece(files, file, piece)))
        return false;
    if (piece->is_whole) {
        file->module = module_open(file->path, file->fd);
        file->state = CODE_DONE;
    }
    code_file_give_up(file);
    return true;
}
