/* The tables that the loader finds through a file's dynamic segment. */
#ifndef RANKTOP_BINARY_DYNAMIC_H
#define RANKTOP_BINARY_DYNAMIC_H

#include "binary/image.h"

/* For gelf_getdyn(). NULL if the file is static. */
Elf_Data *dynamic_entries(const struct image *image);
uint64_t dynamic_value(const struct image *image, int64_t tag); /* 0 if there is no such entry */
/* From the address in an entry to the end of its segment. Empty if there is no such entry. */
struct span dynamic_from(const struct image *image, int64_t tag);
/* The same, cut to the size in another entry. */
struct span dynamic_table(const struct image *image, int64_t tag, int64_t size_tag);
/* The symbol table of a little-endian 64-bit file. */
struct span dynamic_symbols(const struct image *image);

#endif
