/* The AArch64 extensions that a binary is checked for. */
#ifndef RANKTOP_BINARY_ARM_EXTENSIONS_H
#define RANKTOP_BINARY_ARM_EXTENSIONS_H

#include "binary/extensions.h"

const char *arm_extension_flag(int index); /* as in /proc/cpuinfo */
extension_set arm_extension_named(const char *flag);
extension_set arm_extensions_of(uint32_t instruction); /* what it needs beyond Armv8.0 */
extension_set arm_extensions_lacking(const struct cpuinfo *cpu);

#endif
