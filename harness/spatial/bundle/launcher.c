/* The bundle's bin/assay: a static program that starts the real one on the bundle's own C library. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define LOADER_ARGUMENTS 4
#define PATH_ROOM (PATH_MAX + 64)

int main(int argc, char **argv)
{
    char bin[PATH_MAX], loader[PATH_ROOM], libraries[PATH_ROOM], assay[PATH_ROOM];
    if (!realpath((const char *)getauxval(AT_EXECFN), bin)) {
        perror("assay: cannot find the bundle's folder");
        return 2;
    }
    *strrchr(bin, '/') = '\0';
    snprintf(loader, sizeof loader, "%s/../libexec/ld.so", bin);
    snprintf(libraries, sizeof libraries, "%s/../share/assay/bundle/lib", bin);
    snprintf(assay, sizeof assay, "%s/../libexec/assay", bin);

    char *arguments[LOADER_ARGUMENTS + argc];
    memcpy(arguments, (char *[]){loader, "--library-path", libraries, assay},
           LOADER_ARGUMENTS * sizeof(char *));
    memcpy(arguments + LOADER_ARGUMENTS, argv + 1, argc * sizeof(char *));
    execv(loader, arguments);
    fprintf(stderr, "assay: cannot start %s: %m\n", loader);
    return 2;
}
