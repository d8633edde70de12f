/* What `arch --binary` calls. A build without libelf and Zydis opens no binary, so it never reaches
 * the rest. */
#ifndef RANKTOP_CLI_BINARY_CHECK_H
#define RANKTOP_CLI_BINARY_CHECK_H

#include "binary/verdicts.h"
#include "config.h"

#ifndef HAVE_BINARY_CHECK
#define binary_open(path, err)                                                                     \
    ((void)(path), error_set((err), "--binary is not built in: it needs libelf and Zydis"), NULL)
#define binary_destroy(binary) (void)(binary)
#define verdicts_create(binary, cluster) ((struct verdicts){ 0 })
#define verdicts_clear(verdicts) (void)(verdicts)
#endif

#endif
