/* Whether an ELF program or shared object will run on a node. Nothing is ever executed. */
#ifndef RANKTOP_BINARY_BINARY_H
#define RANKTOP_BINARY_BINARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "machine/cpuinfo.h"
#include "machine/library_copies.h"
#include "util/error.h"
#include "util/map.h"

#define LOADER_CACHE "cache"

/* Names and paths come from an untrusted file: they may hold any byte. */
struct binary_library {
    char *name;   /* the DT_NEEDED name */
    char *path;   /* absolute, where the front end's loader would find it; NULL if nowhere */
    char *file;   /* the name of the file behind any links; NULL if there is no path */
    int64_t size; /* of that file */
    bool system; /* in a directory of ld.so.conf or a default one, of which each node has its own */
    bool direct; /* needed by the file itself or by a library that is not the system's */
    const struct object *object; /* for binary_judge; NULL if the file cannot be read */
    size_t number; /* by which the nodes are asked: the position in the outermost binary's list */
    char *places;  /* the directories that a loader searches, as lines; LOADER_CACHE is one too */
    char *fixed_path; /* if there is no search; else NULL */
};

struct binary {
    char *path;
    const char *machine;              /* as uname -m */
    int elf_machine;                  /* e_machine, or 0 if the probe cannot read such files */
    bool scanned;                     /* false when instruction scanning does not cover machine */
    struct binary_library *libraries; /* transitive, in load order */
    size_t library_count;
    bool lacks_loader;           /* the front end does not have the program's interpreter */
    const struct object *object; /* for binary_judge */
    struct object_cache *cache;  /* NULL when the objects are borrowed */
    /* A directory has no object, but these files, and the libraries of them all. */
    struct binary **files;
    size_t file_count;
    char *unreadable; /* a file in it that could not be read, or NULL */
};

/* Read a file, a program in PATH or all such files below a directory, and the libraries that they
 * need. NULL if there is no ELF program or shared object. */
struct binary *binary_open(const char *name, struct error *err);
/* The same for one of many files. The cache must outlive the result. `siblings`, which may be NULL,
 * has paths by file name, for libraries that are found nowhere else. */
struct binary *binary_open_cached(const char *path, struct object_cache *cache,
                                  const struct map *siblings, struct error *err);
void binary_destroy(struct binary *binary); /* NULL is fine */

/* From best to worst. */
enum verdict {
    VERDICT_NO_CONFLICT,
    VERDICT_DISPATCHES,
    VERDICT_UNKNOWN,
    VERDICT_LIKELY_FAILS,
    VERDICT_CANNOT_RUN
};

static inline const char *binary_verdict_name(enum verdict verdict)
{
    static const char *const names[] = {
        [VERDICT_NO_CONFLICT] = "no-conflict", [VERDICT_DISPATCHES] = "dispatches",
        [VERDICT_UNKNOWN] = "unknown",         [VERDICT_LIKELY_FAILS] = "likely-fails",
        [VERDICT_CANNOT_RUN] = "cannot-run",
    };
    return names[verdict];
}

/* A feature that the code uses and the node lacks. The texts last as long as the binary. */
struct binary_gap {
    const char *flag;     /* as in /proc/cpuinfo */
    const char *file;     /* the path of the program or of a library */
    const char *function; /* a function that uses it, or an address if stripped */
};

struct binary_judgement {
    enum verdict verdict;
    struct binary_gap *gaps; /* the missing features behind the verdict, each flag once */
    size_t gap_count;
    bool instructions_checked; /* false if the binary is not scanned or the CPU's flags unknown */
    char *reason;              /* one sentence with no full stop, free of control characters */
    char *fix;                 /* likewise, but with a full stop; or NULL */
};

/* A node. What is unknown is NULL. */
struct binary_target {
    const struct cpuinfo *cpu;
    const char *glibc; /* "2.28" */
    const struct library_copies *libraries;
};

/* A directory gets the verdict of its worst file. */
void binary_judge(const struct binary *binary, struct binary_target target,
                  struct binary_judgement *out);
void binary_judgement_clear(struct binary_judgement *judgement);

#endif
