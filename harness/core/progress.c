/* What the harness says on standard error. */
#include "harness/core/progress.h"

#include "harness/core/cleanup.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static bool status_shown;

/* Zero when no status line should be drawn. */
static int terminal_width(void)
{
    const char *term = getenv("TERM");
    struct winsize size;
    if ((term && strcmp(term, "dumb") == 0) || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col ? size.ws_col : 80;
}

void assay_progress(const char *format, ...)
{
    int width = terminal_width();
    if (width == 0)
        return;
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    assay_cleanup_hold();
    fprintf(stderr, ERASE_LINE "%.*s", width - 1, text);
    status_shown = true;
    assay_cleanup_release();
}

void assay_progress_bar(const char *label, double share)
{
    static const char full[] = "##############################";
    const int width = sizeof full - 1, percent = share < 0 ? 0 : share > 1 ? 100 : (int)(share * 100);

    assay_progress("%s [%-*.*s] %d%%", label, width, percent * width / 100, full, percent);
}

void assay_progress_clear(void)
{
    assay_cleanup_hold();
    if (status_shown)
        fputs(ERASE_LINE, stderr);
    status_shown = false;
    assay_cleanup_release();
}

void assay_say(const char *format, ...)
{
    assay_cleanup_hold();
    assay_progress_clear();
    va_list arguments;
    va_start(arguments, format);
    fputs("assay: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    assay_cleanup_release();
}
