// What libkfe and kfe-build say to each other.

#ifndef KFE_RUNTIME_DEVICE_BUILDMESSAGES_H
#define KFE_RUNTIME_DEVICE_BUILDMESSAGES_H

#include "runtime/device/Compiler.h"

namespace kfe::runtime {

struct BuildRequest {
  /// Under which the binary goes into the cache.
  std::string Key;
  std::string Options;
  /// The launches to specialise the kernels for, in pocl's notation.
  std::string Shapes;
  Sources Units;
};

struct BuildReply {
  enum Outcome : char { Failed, Built, Cached, Rejected } Status = Failed;
  /// The binary, or the compiler's complaint.
  std::string Text = {};
};

/// A failure to send shows as a missing reply.
void sendRequest(int Socket, const BuildRequest &Request);
void sendReply(int Socket, const BuildReply &Reply);

/// These return nothing once the other side has gone.
std::optional<BuildRequest> receiveRequest(int Socket);
std::optional<BuildReply> receiveReply(int Socket);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_DEVICE_BUILDMESSAGES_H
