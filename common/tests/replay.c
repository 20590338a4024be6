/* Stands in for libFuzzer: gives each file of a folder to a fuzz target, which aborts when it finds a fault.
 */
#include <glob.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The copy has the file's exact size, so that a sanitizer sees a read past its end. */
static int replay(const char *path)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 ? fopen(path, "rb") : NULL;
    if (!file) {
        perror(path);
        return 1;
    }
    size_t size = status.st_size;
    uint8_t *data = malloc(size ? size : 1);
    int failed = !data || fread(data, 1, size, file) != size;
    fclose(file);
    fprintf(stderr, "%s\n", path);
    if (!failed)
        LLVMFuzzerTestOneInput(data, size);
    free(data);
    return failed;
}

int main(int argc, char **argv)
{
    glob_t files;
    if (argc != 2 || chdir(argv[1]) != 0 || glob("*", 0, NULL, &files) != 0) {
        fprintf(stderr, "usage: %s FOLDER, which has at least one file\n", argv[0]);
        return 1;
    }
    int failed = 0;
    for (size_t i = 0; i < files.gl_pathc; i++)
        failed |= replay(files.gl_pathv[i]);
    globfree(&files);
    return failed;
}
