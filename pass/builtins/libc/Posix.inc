// The prototypes of the POSIX functions that libkfe and drivers call, and whose
// names C leaves to programs. Only kfe-hide-namesakes reads them.

#include <dirent.h>
#include <execinfo.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

// clang-format off
const void *const kfe_posix_functions[] = {
    access, alarm, backtrace, bind, chdir, chmod, chown, close, closedir,
    connect, dirname, dup2, fcntl, flock, fork, fstat, fsync, getcwd, getpid,
    getrandom, gettimeofday, ioctl, kill, link, listen, lseek, lstat, mkdir, mmap,
    open, opendir, pause, pipe, poll, pread, read, readdir, readv, realpath, recv,
    rmdir, send, shutdown, sleep, socket, splice, stat, symlink, sync, truncate,
    umask, uname, unlink, usleep, wait, write, writev};
// clang-format on
