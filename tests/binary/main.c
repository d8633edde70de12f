/* A main that no -march changes, so that a verdict has to come from the kernel it calls. */
#include <stdio.h>

#include "sample.h"

int main(int argc, char **argv)
{
    if (argc > 2)
        return puts(argv[0]) < 0;
    printf("%d\n", sample_work(argc));
    return 0;
}
