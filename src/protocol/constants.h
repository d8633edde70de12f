/* What the front end and the native probe must agree on. Of ours, the probe includes only this
 * and file_id.h. */
#ifndef RANKTOP_PROTOCOL_CONSTANTS_H
#define RANKTOP_PROTOCOL_CONSTANTS_H

enum {
    PROTOCOL_VERSION = 1,
    MAX_PUS = 8192,
    TICKS_PER_SECOND = 100,
    MIN_BUSY_PERCENT = 10, /* of a PU: a process that is no rank is reported from here on */
};

/* Whose code an address is in. System code, such as libc's, works for its caller. */
enum code_kind { CODE_OWN, CODE_MPI, CODE_OPENMP, CODE_SYSTEM };
enum { CALLER_KINDS = CODE_SYSTEM };

/* The slots of a stack: registers by their DWARF numbers, and then its words from the top. */
enum { SLOT_BP = 6, SLOT_SP = 7, SLOT_IP = 16, FIRST_WORD_SLOT = 17, STACK_WORDS = 2048 };
enum { MAX_STACKS_PER_INTERVAL = 7 }; /* of one thread: so many fit into a ring of 128 KiB */

#endif
