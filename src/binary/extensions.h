/* The x86-64 extensions that a binary is checked for. */
#ifndef RANKTOP_BINARY_EXTENSIONS_H
#define RANKTOP_BINARY_EXTENSIONS_H

#include <stdint.h>

#include "model/cpuinfo.h"

enum { EXTENSION_COUNT = 48 };

/* One bit per extension, older ones first: the lesser of two sets asks for the older CPU. */
typedef uint64_t extension_set;

#define EXTENSION_BIT(index) ((extension_set)1 << (index))

const char *extension_flag(int index); /* as in /proc/cpuinfo */
extension_set extension_named(const char *flag);
/* What the instructions of one of Zydis's ISA sets need, given its name. */
extension_set extensions_of_zydis(const char *name);
/* What x86-64-vVERSION needs; empty below 2. */
extension_set extensions_of_version(int version);

#endif
