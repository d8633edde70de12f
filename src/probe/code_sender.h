/* Sends the front end the names, lines and unwinding rules of a file that it lacks. A child reads
 * the file, since its file system may hang. */
#ifndef RANKTOP_PROBE_CODE_SENDER_H
#define RANKTOP_PROBE_CODE_SENDER_H

#include <stdint.h>

void code_sender_ask(long number, int pid);
/* Pass on what the child has read. Returns a descriptor to wait for, or -1 if nothing is to come.
 */
int code_sender_step(int64_t now_ms);

#endif
