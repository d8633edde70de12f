/* The x86-64 extensions that a binary is checked for. */
#ifndef RANKTOP_ANALYSIS_BINARY_ISA_H
#define RANKTOP_ANALYSIS_BINARY_ISA_H

#include <stdint.h>

enum { ISA_COUNT = 48, ISA_TOP_LEVEL = 4 };

/* One bit per extension, older ones first: the lesser of two sets asks for the older CPU. */
typedef uint64_t isa_set;

#define ISA_BIT(index) ((isa_set)1 << (index))

const char *isa_flag(int index); /* as in /proc/cpuinfo */
isa_set isa_named(const char *flag);
/* What the instructions of one of Zydis's ISA sets need, given its name. */
isa_set isa_of_zydis(const char *name);
/* What x86-64-vLEVEL needs; empty below 2. */
isa_set isa_of_level(int level);

#endif
