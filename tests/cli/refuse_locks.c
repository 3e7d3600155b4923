/* Preloaded, it poses as a file system that treats locks as $LOCKS says: "fcntl" refuses flock
 * alone, "none" refuses both kinds, and "local" grants every flock, as other nodes would see it. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { KERNELS_ENOTSUPP = 524 };

static bool locks_are(const char *kind)
{
    const char *locks = getenv("LOCKS");
    return locks && strcmp(locks, kind) == 0;
}

int flock(int file, int operation)
{
    (void)file;
    (void)operation;
    errno = locks_are("none") ? ENOLCK : KERNELS_ENOTSUPP;
    return locks_are("local") ? 0 : -1;
}

int fcntl(int file, int command, ...) /* NOLINT: libc reserves its parameter names */
{
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (command == F_OFD_SETLK && locks_are("none")) {
        errno = ENOSYS;
        return -1;
    }
    int (*real)(int, int, ...) = dlsym(RTLD_NEXT, "fcntl");
    return real(file, command, argument);
}

/* With local locks, every process is on a node of its own. */
int gethostname(char *name, size_t size) /* NOLINT: as above */
{
    return snprintf(name, size, "node%d", locks_are("local") ? getpid() : 0) < 0;
}
