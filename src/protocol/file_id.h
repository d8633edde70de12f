/* Tells whether a node and the front end have the same program or library. Both work it out. */
#ifndef RANKTOP_PROTOCOL_FILE_ID_H
#define RANKTOP_PROTOCOL_FILE_ID_H

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct file_id {
    char text[64]; /* empty if it is no ELF file */
};

/* The first page has the headers and the build id. Without a build id, the time must do. */
static inline struct file_id file_id_of(int fd)
{
    static const char build_id_note[] = "\3\0\0\0GNU";
    struct file_id id = { "" };
    struct stat status;
    char page[4096];
    const ssize_t size =
        fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? pread(fd, page, sizeof page, 0) : 0;
    if (size < 4 || memcmp(page, "\177ELF", 4) != 0)
        return id;
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (ssize_t i = 0; i < size; i++)
        hash = (hash ^ (unsigned char)page[i]) * UINT64_C(0x100000001b3);
    const long long time =
        memmem(page, (size_t)size, build_id_note, sizeof build_id_note) ? 0 : status.st_mtime;
    snprintf(id.text, sizeof id.text, "%" PRIx64 "-%lld-%lld", hash, (long long)status.st_size,
             time);
    return id;
}

#endif
