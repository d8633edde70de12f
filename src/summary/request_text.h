/* The request for the next run, in words. */
#ifndef RANKTOP_SUMMARY_REQUEST_TEXT_H
#define RANKTOP_SUMMARY_REQUEST_TEXT_H

#include "summary/next_request.h"

/* Lines of a summary: what is withheld and why, and then what to request. */
void request_text_print(struct buffer *out, const struct next_request *request,
                        const struct summary *summary, const struct cluster *cluster);

#endif
