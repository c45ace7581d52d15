#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "util/text.h"

static bool fail_with_errno(struct error *error, const char *action, const char *path)
{
    int cause = errno;
    error_format(error, "cannot %s %s: %s", action, path, strerror(cause));
    errno = cause;
    return false;
}

bool file_read_fd(int fd, const char *name, size_t limit, struct buffer *content,
                  struct error *error)
{
    char block[16 * KIB];
    for (size_t total = 0;;) {
        ssize_t length = read(fd, block, sizeof block);
        if (length < 0 && errno == EINTR)
            continue;
        if (length < 0)
            return fail_with_errno(error, "read", name);
        total += (size_t)length;
        if (total > limit) {
            error_format(error, "%s is larger than the limit of %zu %s", name,
                         limit / (limit < MIB ? KIB : MIB), limit < MIB ? "KiB" : "MiB");
            errno = EFBIG;
            return false;
        }
        buffer_append(content, block, (size_t)length);
        if (!length)
            return true;
    }
}

bool file_read(const char *path, size_t limit, struct buffer *content, struct error *error)
{
    autoclose int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_with_errno(error, "read", path);
    return file_read_fd(fd, path, limit, content, error);
}

char *file_read_value(const char *path)
{
    autobuffer content = {0};
    return file_read(path, MIB, &content, NULL) ? xstrdup(text_trim(content.data)) : NULL;
}

bool file_write_all(int fd, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t written = write(fd, (const char *)bytes + done, length - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

bool file_replace(const char *path, const void *bytes, size_t length, struct error *error)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        autoclose int fd = open(path, O_WRONLY | O_CLOEXEC);
        return (fd >= 0 && file_write_all(fd, bytes, length)) ||
               fail_with_errno(error, "write", path);
    }

    /* Renaming over a symbolic link would replace the link instead of its file. */
    autofree char *resolved = realpath(path, NULL);
    const char *target = resolved ? resolved : path;
    autofree char *temporary = xasprintf("%s.XXXXXX", target);
    autoclose int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd < 0)
        return fail_with_errno(error, "write", path);
    if (fchmod(fd, exists ? old.st_mode & 0777 : new_file_mode()) == 0 &&
        file_write_all(fd, bytes, length) && fsync(fd) == 0 && rename(temporary, target) == 0)
        return true;
    fail_with_errno(error, "write", path);
    unlink(temporary);
    return false;
}

bool directory_create(const char *path, struct error *error)
{
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        autofree char *prefix = xstrndup(path, (size_t)(end - path));
        if (mkdir(prefix, 0700) != 0 && errno != EEXIST)
            return fail_with_errno(error, "create", prefix);
    }
    return true;
}

char *cache_directory(void)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (text_starts(cache, "/"))
        return xasprintf("%s/xpu-doctor", cache);
    return text_starts(home, "/") ? xasprintf("%s/.cache/xpu-doctor", home) : NULL;
}
