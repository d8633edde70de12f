/* `arch --binary`: a program's verdict on each node, and the nodes' copies of its libraries. */
#ifndef RANKTOP_CLI_ARCH_BINARY_H
#define RANKTOP_CLI_ARCH_BINARY_H

#include <jansson.h>

#include "config.h"
#include "findings/finding.h"
#include "model/cluster.h"

struct arch_binary;

#ifdef HAVE_BINARY_CHECK

/* NULL, with the reason in err, if it is no ELF program or shared object. */
struct arch_binary *arch_binary_open(const char *path, struct error *err);
void arch_binary_destroy(struct arch_binary *check); /* NULL is fine */
/* What to ask each probe. */
const char *arch_binary_requests(const struct arch_binary *check);
/* Judge every node. Returns, by node, whether the program will run there. The rest follow this. */
const bool *arch_binary_judge(struct arch_binary *check, const struct cluster *cluster);
/* Returns whether it is expected to fail on some node. Libraries are compared only if `asked`. */
bool arch_binary_add_findings(const struct arch_binary *check, struct findings *findings,
                              bool asked);
json_t *arch_binary_json(const struct arch_binary *check);
void arch_binary_print(const struct arch_binary *check);

#else /* nothing can be opened, so the rest is never reached */

#define arch_binary_open(path, err)                                                                \
    (error_set((err), "--binary is not built in: it needs libelf and Zydis"), NULL)
#define arch_binary_destroy(check) (void)(check)
#define arch_binary_requests(check) NULL
#define arch_binary_judge(check, cluster) NULL
#define arch_binary_add_findings(check, findings, asked) false
#define arch_binary_json(check) NULL
#define arch_binary_print(check) (void)(check)

#endif

#endif
