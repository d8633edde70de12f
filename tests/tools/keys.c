/* Prints the key table, a binding a line: its keys, a tab, and what it does. */
#include <stdio.h>

#include "ui/keys.h"

int main(void)
{
    for (const struct key_binding *binding = key_bindings; binding->action; binding++)
        printf("%s\t%s\n", binding->names, binding->help);
    return 0;
}
