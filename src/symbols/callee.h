/* Names the function of another file that a call instruction of x86-64 calls. */
#ifndef RANKTOP_SYMBOLS_CALLEE_H
#define RANKTOP_SYMBOLS_CALLEE_H

#include <stdint.h>

struct Elf;

/* `end` is the address after the instruction. NULL if it is no such call. Needs libdw. */
const char *callee_name(struct Elf *elf, uint64_t end);

#endif
