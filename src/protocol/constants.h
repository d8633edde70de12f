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

/* The characters of packed rows. Neither range of digits has a quote, a backslash or a brace that
 * closes. */
enum { PACKED_MARK = '#', PACKED_REPEAT = '~', PACKED_DIGIT = '0', PACKED_LAST_DIGIT = ']' };
enum { PACKED_BASE = 32, MAX_PACKED_ROWS = 65536 };

/* Whose code an address is in. System code, such as libc's, works for its caller. */
enum code_kind { CODE_OWN, CODE_MPI, CODE_OPENMP, CODE_SYSTEM };
enum { CALLER_KINDS = CODE_SYSTEM };

/* What a blocked thread waits for. Recordings hold the numbers. */
enum wait_kind {
    WAIT_FILE,
    WAIT_PIPE_READ, /* or a Unix socket */
    WAIT_PIPE_WRITE,
    WAIT_NETWORK,
    WAIT_LOCK,
    WAIT_GPU,
    WAIT_TIMER,
    WAIT_CHILD,
    WAIT_OTHER,
    WAIT_KINDS,
};

/* What the changes on a running thread's stack show, where perf is refused. */
enum stack_sign {
    STACK_UNREAD = -1,
    STACK_SILENT,
    STACK_SPINS,
    STACK_IN_DOUBT, /* nothing changes, and its last call was to MPI */
    STACK_MOVES
};

/* The slots of a stack: registers by their DWARF numbers on x86-64, and then its words from the
 * top. Of aarch64 there are the same three, and the link register. */
enum { SLOT_LINK = 0 };
enum { SLOT_BP = 6, SLOT_SP = 7, SLOT_IP = 16, FIRST_WORD_SLOT = 17, STACK_WORDS = 4096 };
enum { MAX_STACK_THREADS = 64 };                                   /* of one process */
enum { MAX_SENT_CODE_BYTES = 48 << 20, CODE_PIECE_BYTES = 16384 }; /* of one file */

#endif
