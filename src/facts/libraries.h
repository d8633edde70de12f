/* What the library checks share: a program's libraries, and the nodes' copies of them. */
#ifndef RANKTOP_FACTS_LIBRARIES_H
#define RANKTOP_FACTS_LIBRARIES_H

#include "binary/binary.h"
#include "facts/check.h"
#include "protocol/request.h"

/* What to have each node look for. The caller frees it with libraries_files_clear(). */
struct request_files libraries_files(const struct binary *binary);
void libraries_files_clear(struct request_files *files);

/* Whether something is amiss with a library on a node. `copy` is NULL if the node has none. */
typedef bool library_test(const struct binary_library *library, const struct located *copy);
/* The words for such a library. The caller frees them. */
typedef char *library_namer(const struct binary_library *library, const struct located *copy);

/* The test of library-missing, and whether any library fails it on a node. */
bool library_is_missing(const struct binary_library *library, const struct located *copy);
bool libraries_missing_on(const struct binary *binary, const struct node *node);

/* Add a fact about the nodes on which any library fails the test, if there are such. */
void libraries_check(const struct check_input *input, library_test *is_amiss, struct facts *facts);
/* "A, B, C, D and 3 more". The caller frees it. */
char *libraries_text(const struct check_input *input, library_test *is_amiss, library_namer *name);

/* For a list of libraries that is cut after a few. Zeroed is empty. */
struct name_list {
    struct buffer text;
    size_t count;
};
void name_list_add(struct name_list *list, const char *name);
char *
name_list_finish(struct name_list *list); /* free of control characters; the caller frees it */

#endif
