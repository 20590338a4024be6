/* The command line that repeats a run, with nothing in it that names a user or a host. */
#pragma once

#include "common/options.h"

/*
 * Spells the options that were given, by flag or by file, for a POSIX shell. Those that only say where output
 * goes are left out. An address, or a path outside the current folder, becomes its placeholder, as in
 * "--dsn CONNINFO". The caller frees it.
 */
char *assay_invocation_spell(const char *command, const OptionParser *parser);
