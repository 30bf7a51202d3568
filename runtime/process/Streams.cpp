#include "runtime/process/Streams.h"
#include <cstdio>
#include <ext/stdio_filebuf.h>
#include <ext/stdio_sync_filebuf.h>
#include <iostream>
#include <typeinfo>

/// fopencookie and fmemopen make files with no descriptor.
static bool isPlain(FILE *File) { return fileno(File) >= 0; }

/// The buffers that libstdc++ gives its own streams, and std::ofstream's.
static bool isPlain(std::streambuf &Buffer) {
  using Synchronised = __gnu_cxx::stdio_sync_filebuf<char>;
  if (typeid(Buffer) == typeid(Synchronised))
    return isPlain(static_cast<Synchronised &>(Buffer).file());
  return typeid(Buffer) == typeid(__gnu_cxx::stdio_filebuf<char>) ||
         typeid(Buffer) == typeid(std::filebuf);
}

/// Output also flushes the tied stream, and calls the locale's facets. A locale
/// that has one of the program's has no name.
static bool isPlain(const std::ostream &Stream) {
  return (!Stream.rdbuf() || isPlain(*Stream.rdbuf())) &&
         Stream.getloc().name() != "*" &&
         (!Stream.tie() || isPlain(*Stream.tie()));
}

bool kfe::runtime::standardStreamsArePlain() {
  return isPlain(stdout) && isPlain(stderr) && isPlain(std::cout) &&
         isPlain(std::cerr);
}
