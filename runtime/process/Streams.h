// What stands behind the program's standard streams.

#ifndef KFE_RUNTIME_PROCESS_STREAMS_H
#define KFE_RUNTIME_PROCESS_STREAMS_H

namespace kfe::runtime {

/// Whether stdout, stderr, cout and cerr lead to files by the standard
/// libraries' own code.
bool standardStreamsArePlain();

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PROCESS_STREAMS_H
