/* Finds the files that the node's loader could take for a library. */
#ifndef RANKTOP_PROBE_LIBRARIES_H
#define RANKTOP_PROBE_LIBRARIES_H

void libraries_add_directory(const char *path); /* the first has the number 0 */
void libraries_resolve(char *request);          /* "NUMBER MACHINE PLACE,PLACE... NAME" */

#endif
