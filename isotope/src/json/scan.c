/* Chooses a scanner for this CPU. */
#include "json/scan.h"

#include <string.h>

const JsonScanner *const iso_scanners[] = {
#ifdef __x86_64__
    &iso_scanner_avx512, &iso_scanner_avx2,
#endif
#ifdef __aarch64__
    &iso_scanner_neon,
#endif
    &iso_scanner_portable, NULL};

const JsonScanner *iso_scanner_choose(const char *name)
{
    for (const JsonScanner *const *scanner = iso_scanners; *scanner; scanner++)
        if ((!name || strcmp(name, (*scanner)->name) == 0) && (*scanner)->supported())
            return *scanner;
    iso_raise(ISO_ERROR_PLAN,
              "this CPU has no SIMD path \"%s\"; the paths are avx512, avx2, neon and portable", name);
}
