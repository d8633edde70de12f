/* Tells whether a node and the front end have the same program or library. Both work it out. */
#ifndef RANKTOP_PROTOCOL_FILE_ID_H
#define RANKTOP_PROTOCOL_FILE_ID_H

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_ID_PAGE = 4096 };

struct file_id {
    char text[64];
};

/* The first page has the headers and the build id. Without a build id the inode counts too, and
 * without the page it must do alone: it is the same on all nodes that share the file. */
static inline struct file_id file_id_of(const char *page, uint64_t inode)
{
    static const char build_id_note[] = "\3\0\0\0GNU";
    struct file_id id;
    uint64_t hash = page ? UINT64_C(0xcbf29ce484222325) : 0;
    for (size_t i = 0; page && i < FILE_ID_PAGE; i++)
        hash = (hash ^ (unsigned char)page[i]) * UINT64_C(0x100000001b3);
    const bool has_build_id =
        page && memmem(page, FILE_ID_PAGE, build_id_note, sizeof build_id_note);
    snprintf(id.text, sizeof id.text, "%" PRIx64 "-%" PRIu64, hash, has_build_id ? 0 : inode);
    return id;
}

static inline bool file_has_id(int fd, const char *id)
{
    char page[FILE_ID_PAGE];
    struct stat status;
    return fstat(fd, &status) == 0 && pread(fd, page, sizeof page, 0) == sizeof page &&
           (strcmp(file_id_of(page, status.st_ino).text, id) == 0 ||
            strcmp(file_id_of(NULL, status.st_ino).text, id) == 0);
}

#endif
