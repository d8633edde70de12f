/* The benchmarks' baseline: reads a recording and parses its JSON, and does nothing with it. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "protocol/event.h"
#include "util/alloc.h"

int main(int argc, char **argv)
{
    gzFile file = argc == 2 ? gzopen(argv[1], "rb") : NULL;
    if (!file)
        return EXIT_FAILURE;
    char *line = alloc_zeroed(MAX_EVENT_TEXT, 1);
    gzbuffer(file, 65536);
    while (gzgets(file, line, MAX_EVENT_TEXT))
        if (strchr(line, '{'))
            json_decref(alloc_check(json_loads(strchr(line, '{'), 0, NULL)));
    free(line);
    return gzclose(file) == Z_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
