/* Puts sections together. */
#ifndef RANKTOP_SECTIONS_DOCUMENT_H
#define RANKTOP_SECTIONS_DOCUMENT_H

#include "sections/section.h"

/* Lists of sections end with NULL. */
#define SECTIONS(...) ((const struct section *const[]){ __VA_ARGS__, NULL })

/* Print the sections in the page's format, and finish the page. */
void document_print(struct page page, const struct section *const *sections,
                    const struct subject *subject);
/* The caller owns the result. */
json_t *document_data(const struct section *const *sections, const struct subject *subject);

extern const struct section *const summary_sections[];
extern const struct section *const attachment_sections[]; /* of an analysis, as HTML */

#endif
