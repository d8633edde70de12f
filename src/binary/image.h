/* An open ELF file, with bounds-checked access to its bytes. */
#ifndef RANKTOP_BINARY_IMAGE_H
#define RANKTOP_BINARY_IMAGE_H

#include <gelf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/error.h"

/* Bytes of the file, and the address they are loaded at. Empty if they are not in the file. */
struct span {
    const uint8_t *bytes;
    uint64_t address;
    size_t size;
};

struct image {
    int fd;
    Elf *elf;
    GElf_Ehdr header;
    GElf_Phdr *segments;
    size_t segment_count;
    struct span file;
};

/* Whether a regular file starts as a program or shared object does. */
bool image_is_loadable(const char *path);
/* Open a regular file. Fails unless it is a program or shared object with whole segments. */
int image_open(struct image *image, const char *path, struct error *err);
void image_close(struct image *image);

const GElf_Phdr *image_segment(const struct image *image, uint32_t type); /* the first, or NULL */
/* The bytes that are loaded at a segment's address. */
struct span image_of_segment(const struct image *image, const GElf_Phdr *segment);
struct span image_of_section(const struct image *image, const GElf_Shdr *section);
/* From an address to the end of its segment. */
struct span image_from(const struct image *image, uint64_t address);
/* The same if the segment is executable, and else empty. */
struct span image_code_from(const struct image *image, uint64_t address);
struct span image_skip(struct span span, uint64_t size); /* what is left after so many bytes */
uint32_t image_word(struct span span, size_t offset);    /* little-endian; 0 outside the span */
/* A span as records for libelf's gelf_get functions, or NULL. */
Elf_Data *image_records(const struct image *image, struct span span, Elf_Type type);
/* The string at an offset, or NULL unless it ends within the span and PATH_MAX * 16 bytes. */
const char *image_string(struct span span, uint64_t offset);

#endif
