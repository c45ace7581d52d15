/* Whole files in and out. Errors name the path and the cause. */
#pragma once

#include <glob.h>

#include "util/buffer.h"
#include "util/error.h"

/* Appends the file to `content`; refuses one of more than `limit` bytes. errno survives. */
bool file_read(const char *path, size_t limit, struct buffer *content, struct error *error);
bool file_read_fd(int fd, const char *name, size_t limit, struct buffer *content,
                  struct error *error);
/* A small file such as a sysfs attribute, trimmed; NULL with errno set when unreadable. */
char *file_read_value(const char *path);

bool file_write_all(int fd, const void *bytes, size_t length);
/* After a failure or a kill the old file is whole. Pipes and devices are written in place. */
bool file_replace(const char *path, const void *bytes, size_t length, struct error *error);

bool directory_create(const char *path, struct error *error);
/* xpu-doctor's directory under XDG_CACHE_HOME or HOME, not yet created; NULL with neither. */
char *cache_directory(void);

#define autoglob cleanup(globfree) glob_t
