#include "runtime/process/Streams.h"
#include <ext/stdio_filebuf.h>
#include <ext/stdio_sync_filebuf.h>
#include <ostream>
#include <sys/stat.h>
#include <typeinfo>
#include <unistd.h>

using namespace kfe::runtime;

/// fopencookie and fmemopen make files with no descriptor. A pipe or a socket
/// may wake another thread.
bool kfe::runtime::isPlain(FILE *File) {
  const int Descriptor = File ? fileno(File) : -1;
  struct stat Status;
  return Descriptor == STDOUT_FILENO || Descriptor == STDERR_FILENO ||
         (fstat(Descriptor, &Status) == 0 && !S_ISFIFO(Status.st_mode) &&
          !S_ISSOCK(Status.st_mode));
}

/// The buffers that libstdc++ gives its own streams, and std::ofstream's.
static bool isPlainBuffer(std::streambuf &Buffer) {
  using Synchronised = __gnu_cxx::stdio_sync_filebuf<char>;
  if (typeid(Buffer) == typeid(Synchronised))
    return isPlain(static_cast<Synchronised &>(Buffer).file());
  return typeid(Buffer) == typeid(__gnu_cxx::stdio_filebuf<char>) ||
         typeid(Buffer) == typeid(std::filebuf);
}

/// Output also flushes the tied stream, and calls the locale's facets. A locale
/// that has one of the program's has no name.
bool kfe::runtime::isPlain(const std::ostream &Stream) {
  return (!Stream.rdbuf() || isPlainBuffer(*Stream.rdbuf())) &&
         Stream.getloc().name() != "*" &&
         (!Stream.tie() || isPlain(*Stream.tie()));
}
