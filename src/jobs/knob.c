#include "jobs/knob.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/letters.h"

static int open_knob(const char *folder, const char *name, int flags)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return open(path, flags | O_CLOEXEC);
}

bool wsag_knob_set(const char *folder, const char *name, const char *format, ...)
{
    char text[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    int file = open_knob(folder, name, O_WRONLY | O_TRUNC);
    if (file < 0)
        return false;
    bool written = write(file, text, strlen(text)) > 0;
    int cause = errno;
    close(file);
    errno = cause;
    return written;
}

bool wsag_knob_read(char *text, size_t room, const char *folder, const char *name)
{
    *text = '\0';
    int file = open_knob(folder, name, O_RDONLY);
    if (file < 0)
        return false;
    ssize_t size = read(file, text, room - 1);
    close(file);
    text[WSAG_MAX(size, 0)] = '\0';
    return size >= 0;
}

int64_t wsag_knob_number(const char *folder, const char *name, const char *key)
{
    char text[4096], *rest = text;
    wsag_knob_read(text, sizeof text, folder, name);
    for (const char *line; (line = strsep(&rest, "\n"));) {
        if (!wsag_starts_with(line, key))
            continue;
        const char *value = line + strlen(key);
        value += strspn(value, " \t");
        if (isdigit((unsigned char)*value))
            return strtoll(value, NULL, 10);
    }
    return -1;
}
