/* Stands in for libFuzzer: runs a target once on each file, and prints how many it ran. */
#include "tests/fuzz/target.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static void replay(const char *path)
{
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (file == NULL || fstat(fileno(file), &status) != 0) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    /* With no byte to spare, so that AddressSanitizer sees a read past the end. */
    uint8_t *data = malloc((size_t)status.st_size);
    LLVMFuzzerTestOneInput(data, fread(data, 1, (size_t)status.st_size, file));
    free(data);
    fclose(file);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        replay(argv[i]);
    printf("%d\n", argc - 1);
    return EXIT_SUCCESS;
}
