/* What one ELF file asks of the machine and of the loader. */
#ifndef RANKTOP_BINARY_OBJECT_H
#define RANKTOP_BINARY_OBJECT_H

#include <stdbool.h>
#include <stddef.h>

#include "binary/scan.h"
#include "machine/library_copies.h"
#include "util/error.h"

enum { OBJECT_MAX_LIBRARIES = 4096 };

/* A text that the file lacks is NULL. */
struct object {
    const char *machine; /* as uname -m */
    const char *hosts;   /* a shell pattern for the machines that can run it */
    char *interpreter;
    char *soname;
    char *rpath; /* NULL when there is a runpath, which overrides it */
    char *runpath;
    char **needed;
    size_t needed_count;
    int elf_machine; /* e_machine if it is a little-endian 64-bit file, and else 0 */
    struct symbol_versions versions;
    char *glibc;     /* the oldest that has all its symbol versions, "2.34" */
    int isa_version; /* the N of the x86-64-vN that its ISA note demands, or 0 */
    bool scanned;
    struct extension_use usage;
};

bool object_uses_musl(const struct object *object); /* whose loader ignores symbol versions */

/* Reads each file once, under whatever name, and owns the objects. */
struct object_cache *object_cache_create(void);
void object_cache_destroy(struct object_cache *cache); /* NULL is fine */

/* NULL if the file is no ELF program or shared object. */
const struct object *object_read(struct object_cache *cache, const char *path, struct error *err);

#endif
