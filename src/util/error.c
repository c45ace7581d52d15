#include "util/error.h"

#include <stdarg.h>

#include "util/text.h"

void error_format(struct error *error, const char *format, ...)
{
    struct error formatted;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formatted.text, sizeof formatted.text, format, arguments);
    va_end(arguments);
    if (error)
        *error = formatted;
}

void complain(const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    autofree char *printable = text_printable(message);
    fprintf(stderr, "xpu-doctor: %s\n", printable);
}
