/* Hands what a running job has to say to its owner, one message at a time. */
#include <stdio.h>

#include "io/endpoint.h"

void iso_notify(const IoContext *io, const char *format, ...)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    char message[sizeof(IsoError)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&lock);
    io->on_notice(io->notice_context, message);
    pthread_mutex_unlock(&lock);
}
