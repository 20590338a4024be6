/* The command line of a JVM that runs the jars which `make` fetched. */
#pragma once

#include "harness/core/memory.h"

/* For a JVM's ProcessSpec. */
char *const *assay_java_environment(void);

/* JAVA_HOME's java, or the one in PATH; NULL if there is none. The caller frees it. */
char *assay_java_find(void);

/*
 * Begins `argv` with java, a class path, and the flags that keep a JVM's files in `dir` and its sockets on
 * IPv4. `jars` names a folder under java/ in Assay's tree; `extra_jar`, if not NULL, a file there.
 */
bool assay_java_command(Strings *argv, const char *jars, const char *extra_jar, const char *dir,
                        Error *error);
