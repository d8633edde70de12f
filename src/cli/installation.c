/* Where ranktop's own files are: where they were installed or, in a bundle, beside the program. */
#include "cli/installation.h"

#include <libgen.h>
#include <stdlib.h>

#include "config.h"
#include "util/alloc.h"

#ifndef RELOCATABLE
#define RELOCATABLE 0
#endif

/* The path below the bundle's top, or NULL if this is no bundle. The caller frees it. */
static char *in_bundle(const char *path)
{
    AUTO_FREE char *program = RELOCATABLE ? realpath("/proc/self/exe", NULL) : NULL;
    return program ? alloc_printf("%s/%s", dirname(dirname(program)), path) : NULL;
}

char *installation_plugins(void)
{
    char *directory = in_bundle("lib/ranktop");
    return directory ? directory : alloc_string(PLUGIN_DIR);
}

/* A bundle's ncurses knows no directory of the system by itself. */
void installation_add_terminals(void)
{
    char *own = in_bundle("share/terminfo");
    if (!own)
        return;
    const char *chosen = getenv("TERMINFO_DIRS");
    AUTO_FREE char *all = alloc_printf("%s:/etc/terminfo:/lib/terminfo:/usr/share/terminfo:%s",
                                       chosen ? chosen : "", own);
    setenv("TERMINFO_DIRS", all, 1);
    free(own);
}
