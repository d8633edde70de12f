/* Builds a file into the program. Makefile.in names the file as the object's prerequisite. */
#ifndef RANKTOP_UTIL_EMBED_H
#define RANKTOP_UTIL_EMBED_H

#include <stdint.h>

/* Defines NAME[], with the bytes of a path in the build directory, and NAME_size. */
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n"                                                               \
            ".globl " #name ", " #name "_size\n"                                                   \
            ".hidden " #name ", " #name "_size\n"                                                  \
            ".balign 8\n" #name "_size: .4byte 1f - " #name ", 0\n" #name ": .incbin \"" path      \
            "\"\n"                                                                                 \
            "1: .popsection");                                                                     \
    extern const uint32_t name##_size;                                                             \
    extern const char(name)[]

#endif
