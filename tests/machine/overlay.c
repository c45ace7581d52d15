/* A preload library that gives a process the parts of an invented machine that umockdev cannot:
 * ordinary files, libraries, the kernel's release and its log. It needs no privileges.
 *
 * $MACHINE_ROOT holds files that replace the host's. $MACHINE_HIDDEN holds colon-separated
 * patterns for paths where nothing of the host may show through. */
#undef _FORTIFY_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/klog.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved.

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))
#define MOVED(path) relocate(path, (char[PATH_MAX]){0})

/* This and the other direct system calls keep umockdev, and this library, out of the way. */
static bool look_up(const char *path, struct stat *status)
{
    return syscall(SYS_newfstatat, AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool is_hidden(const char *path)
{
    const char *patterns = getenv("MACHINE_HIDDEN");
    while (patterns && *patterns) {
        char pattern[PATH_MAX];
        size_t length = strcspn(patterns, ":");
        snprintf(pattern, sizeof pattern, "%.*s", (int)length, patterns);
        if (length && fnmatch(pattern, path, FNM_LEADING_DIR) == 0)
            return true;
        patterns += length + (patterns[length] == ':');
    }
    return false;
}

static const char *without_root(const char *path)
{
    const char *root = getenv("MACHINE_ROOT");
    return root && strncmp(path, root, strlen(root)) == 0 ? path + strlen(root) : path;
}

static const char *relocate(const char *path, char moved[PATH_MAX])
{
    const char *root = getenv("MACHINE_ROOT");
    if (!root || !path || *path != '/' || without_root(path) != path)
        return path;
    int saved = errno;
    struct stat status;
    snprintf(moved, PATH_MAX, "%s%s", root, path);
    /* A directory that both sides have stays the host's, and so do /lib and /bin. */
    bool replaced = look_up(moved, &status) &&
                    (S_ISREG(status.st_mode) ||
                     (S_ISLNK(status.st_mode) && strchr(path + 1, '/')) || !look_up(path, &status));
    errno = saved;
    return replaced || is_hidden(path) ? moved : path;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists in their own parentheses.
#define WRAP(type, name, parameters, arguments) \
    type name parameters                        \
    {                                           \
        return NEXT(name) arguments;            \
    }

// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
WRAP(int, access, (const char *path, int mode), (MOVED(path), mode))
WRAP(int, eaccess, (const char *path, int mode), (MOVED(path), mode))
WRAP(int, euidaccess, (const char *path, int mode), (MOVED(path), mode))
WRAP(int, faccessat, (int at, const char *path, int mode, int flags), (at, MOVED(path), mode, flags))
WRAP(int, stat, (const char *path, struct stat *status), (MOVED(path), status))
WRAP(int, lstat, (const char *path, struct stat *status), (MOVED(path), status))
WRAP(int, stat64, (const char *path, struct stat64 *status), (MOVED(path), status))
WRAP(FILE *, fopen, (const char *path, const char *mode), (MOVED(path), mode))
WRAP(FILE *, fopen64, (const char *path, const char *mode), (MOVED(path), mode))
WRAP(DIR *, opendir, (const char *path), (MOVED(path)))
WRAP(ssize_t, readlink, (const char *path, char *target, size_t size), (MOVED(path), target, size))
// clang-format on

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return NEXT(open)(MOVED(path), flags, mode);
}

char *realpath(const char *path, char *resolved)
{
    char *result = NEXT(realpath)(MOVED(path), resolved);
    if (result) {
        const char *inner = without_root(result);
        memmove(result, inner, strlen(inner) + 1);
    }
    return result;
}

/* libc's glob reaches directories through internal calls unless it is handed others. */
int glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *matches)
{
    matches->gl_opendir = (void *(*)(const char *))opendir;
    matches->gl_readdir = (struct dirent * (*)(void *)) readdir;
    matches->gl_closedir = (void (*)(void *))(void (*)(void))closedir;
    matches->gl_stat = stat;
    matches->gl_lstat = lstat;
    return NEXT(glob)(pattern, flags | GLOB_ALTDIRFUNC, on_error, matches);
}

/* A bare name is looked for where the machine keeps its libraries, then on the host. */
void *dlopen(const char *name, int flags)
{
    char path[PATH_MAX];
    char moved[PATH_MAX];
    const char *directory = getenv("MACHINE_LIBRARIES");
    if (!name || !directory || strchr(name, '/'))
        return NEXT(dlopen)(MOVED(name), flags);
    snprintf(path, sizeof path, "%s/%s", directory, name);
    return NEXT(dlopen)(relocate(path, moved) == moved ? moved : name, flags);
}

int uname(struct utsname *names)
{
    int result = NEXT(uname)(names);
    const char *release = getenv("MACHINE_KERNEL");
    if (result == 0 && release)
        snprintf(names->release, sizeof names->release, "%s", release);
    return result;
}

static bool is_kernel_log(int fd)
{
    struct stat opened;
    struct stat log;
    char moved[PATH_MAX];
    return syscall(SYS_fstat, fd, &opened) == 0 && S_ISREG(opened.st_mode) &&
           look_up(relocate("/dev/kmsg", moved), &log) && opened.st_dev == log.st_dev &&
           opened.st_ino == log.st_ino;
}

/* /dev/kmsg gives one record a read, and has no end. */
ssize_t read(int fd, void *bytes, size_t size)
{
    ssize_t length = NEXT(read)(fd, bytes, size);
    int saved = errno;
    if (length < 0 || !is_kernel_log(fd)) {
        errno = saved;
        return length;
    }
    if (length == 0) {
        errno = EAGAIN;
        return -1;
    }
    const char *end = memchr(bytes, '\n', (size_t)length);
    ssize_t record = end ? end + 1 - (const char *)bytes : length;
    lseek(fd, record - length, SEEK_CUR);
    return record;
}

/* The host's log must not be read by the older call either. */
// NOLINTNEXTLINE(readability-non-const-parameter): libc's prototype.
int klogctl(int command, char *bytes, int size)
{
    (void)command, (void)bytes, (void)size;
    errno = EPERM;
    return -1;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
