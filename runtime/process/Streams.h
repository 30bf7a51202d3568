// Whether I/O can run the program's own code, or touch its memory.

#ifndef KFE_RUNTIME_PROCESS_STREAMS_H
#define KFE_RUNTIME_PROCESS_STREAMS_H

#include <cstdio>
#include <iosfwd>

namespace kfe::runtime {

/// Whether the stream is the library's own, and leads to a file or to the
/// process's standard output or error.
bool isPlain(FILE *File);
bool isPlain(const std::ostream &Stream);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PROCESS_STREAMS_H
