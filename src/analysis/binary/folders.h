/* The lists of folders in which the loader looks for libraries. */
#ifndef RANKTOP_ANALYSIS_BINARY_FOLDERS_H
#define RANKTOP_ANALYSIS_BINARY_FOLDERS_H

#include <stdbool.h>
#include <stddef.h>

/* Absolute paths of folders that exist, in order, each folder once. Zeroed is empty. */
struct folders {
    struct folder {
        char *path;
        char *real_path;
    } * items;
    size_t count;
};

/* What $ORIGIN and $PLATFORM stand for. */
struct tokens {
    const char *origin;
    const char *machine;
};

/* A path with its tokens replaced, made absolute. The caller frees it. */
char *folders_expand(const char *path, struct tokens tokens);
/* Add an RPATH, a RUNPATH or LD_LIBRARY_PATH, which may be NULL. */
void folders_add_list(struct folders *folders, const char *list, const char *separators,
                      struct tokens tokens);
/* Add those that an ld.so.conf names, then the loader's defaults. */
void folders_add_system(struct folders *folders, const char *conf);
bool folders_have(const struct folders *folders, const char *real_path);
void folders_clear(struct folders *folders);

#endif
