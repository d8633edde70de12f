/* The symbol versions that a 64-bit ELF file of this byte order defines and needs. */
#ifndef RANKTOP_PROBE_ELF_VERSIONS_H
#define RANKTOP_PROBE_ELF_VERSIONS_H

#include "util.h"

enum elf_result { ELF_READ, ELF_OF_OTHER_MACHINE, ELF_DAMAGED };

struct elf_versions {
    struct string_list defined;
    struct string_list needed; /* file, version, ...; without the weak ones */
};

/* Into a zeroed one. `machine` is an e_machine. */
enum elf_result elf_versions_read(struct elf_versions *versions, int fd, int machine);

#endif
