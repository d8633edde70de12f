/* A copy of a node's program or library: its names and how to leave
 * its functions. Nothing is asked of a debuginfod server. */
#ifndef RANKTOP_SYMBOLS_MODULE_H
#define RANKTOP_SYMBOLS_MODULE_H

#include "protocol/constants.h"
#include "util/text.h"

/* What a register or word holds: an offset in some file or in the stack. */
struct slot_value {
    enum { VALUE_UNKNOWN, VALUE_STACK, VALUE_CODE } kind;
    int file; /* of code: the probe's number */
    int64_t offset;
};

struct unwound_frame {
    struct slot_value registers[FIRST_WORD_SLOT];
    const struct slot_value *words; /* STACK_WORDS of them */
    bool is_arm;                    /* set by module_unwind_frame() */
};

/* What is at one address. */
struct symbol {
    struct label name, mpi_call, place; /* each may be empty */
    const char *callee;                 /* kept by module_callee() */
    bool knows_callee;
};

struct module;

#define MODULE_UNSUPPORTED "this ranktop was built without libdw, so it cannot read stacks"

bool module_is_supported(void); /* whether libdw is built in */
/* Takes over the descriptor of a copy of that file. NULL if it cannot be read. */
struct module *module_open(const char *path, int fd);
void module_close(struct module *module); /* NULL is fine */
/* The symbol lasts as long as the module. */
const struct symbol *module_symbol(struct module *module, int64_t offset);
/* The symbol in another file that is called by the instruction whose last byte is at that offset;
 * or NULL. */
const char *module_callee(struct module *module, int64_t offset);
/* Turn a frame at that offset into its caller's. False if that cannot be done. */
bool module_unwind_frame(struct module *module, int64_t offset, struct unwound_frame *frame);

#endif
