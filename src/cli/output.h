/* Standard output: what several commands print there, and whether it is still read. */
#ifndef RANKTOP_CLI_OUTPUT_H
#define RANKTOP_CLI_OUTPUT_H

#include "cli/options.h"
#include "sections/document.h"

/* Whether it is a pipe that nobody reads any more. */
bool output_reader_left(void);
/* From now on, writes to standard output or error fail if it is a full pipe whose reader has
 * stopped. A signal handler may call this. */
void output_stop_waiting(void);
struct page output_page(const struct options *options); /* in the format that they ask for */
struct page output_page_on(FILE *out, enum format format, const struct options *options);
enum format output_format_of(const char *path, enum format usual); /* by the name's ending */
/* Print to standard output, or to the file of -o. Returns `status`, or a worse one on a failure. */
int output_print(const struct options *options, const struct section *const *sections,
                 const struct subject *subject, int status);

#endif
