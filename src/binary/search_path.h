/* The lists of directories in which the loader looks for libraries. */
#ifndef RANKTOP_BINARY_SEARCH_PATH_H
#define RANKTOP_BINARY_SEARCH_PATH_H

#include <stdbool.h>
#include <stddef.h>

/* Absolute paths of directories, in order, each directory once. Zeroed is empty. */
struct search_path {
    struct directory {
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
char *search_path_expand(const char *path, struct tokens tokens);
/* Add an RPATH, a RUNPATH or LD_LIBRARY_PATH, which may be NULL. */
void search_path_add_list(struct search_path *directories, const char *list, const char *separators,
                          struct tokens tokens);
/* Add those that an ld.so.conf names, then the loader's defaults. */
void search_path_add_system(struct search_path *directories, const char *conf);
bool search_path_has(const struct search_path *directories, const char *real_path);
void search_path_clear(struct search_path *directories);

#endif
