/* Gives each file named to a fuzz target, so that the corpus is a test without libFuzzer. */
#include <stdio.h>
#include <sys/stat.h>

#include "fuzz.h"

int main(int argc, char **argv)
{
    assert(argc > 1);
    for (int i = 1; i < argc; i++) {
        struct stat status;
        FILE *file = fopen(argv[i], "rb");
        if (!file || fstat(fileno(file), &status) < 0) {
            perror(argv[i]);
            abort();
        }
        uint8_t *data = alloc_zeroed((size_t)status.st_size, 1); /* exact, so ASan sees overruns */
        const size_t size = fread(data, 1, (size_t)status.st_size, file);
        fclose(file);
        LLVMFuzzerTestOneInput(data, size);
        free(data);
    }
    printf("%s: %s replayed\n", basename(argv[0]), text_count((size_t)argc - 1, "input").text);
    return 0;
}
