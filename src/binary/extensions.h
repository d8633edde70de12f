/* The x86-64 extensions that a binary is checked for. */
#ifndef RANKTOP_BINARY_EXTENSIONS_H
#define RANKTOP_BINARY_EXTENSIONS_H

#include <stdint.h>

#include "machine/cpuinfo.h"

enum { EXTENSION_COUNT = 58 };

/* One bit per extension, older ones first: the lesser of two sets asks for the older CPU. */
typedef uint64_t extension_set;

#define EXTENSION_BIT(index) ((extension_set)1 << (index))

/* Stands for any instruction that is too new to be decoded. No CPU is known to lack it. */
#define EXTENSION_UNKNOWN EXTENSION_BIT(EXTENSION_COUNT - 1)

/* A VEX-encoded instruction. */
struct vex_opcode {
    int map, prefix, opcode; /* the first two as VEX numbers them */
};

const char *extension_flag(int index); /* as in /proc/cpuinfo, or as the kernel would list it */
extension_set extension_named(const char *flag);
/* What the instructions of one of Zydis's ISA sets need, given its name. */
extension_set extensions_of_zydis(const char *name);
/* What x86-64-vVERSION needs; empty below 2. */
extension_set extensions_of_version(int version);

/* What an instruction needs that Zydis 4.0 does not know; else empty. */
extension_set extensions_of_opcode(struct vex_opcode opcode);
/* What an x86-64 CPU is known to lack, and in `unsure` what it may have but does not list. */
extension_set extensions_lacking(const struct cpuinfo *cpu, extension_set *unsure);

#endif
