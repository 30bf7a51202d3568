// A message is its length and then its bytes. A request's fields each end with
// a NUL.

#include "runtime/device/BuildMessages.h"
#include <sstream>
#include <sys/socket.h>

using namespace kfe::runtime;

static void sendText(int Socket, std::string Text) {
  const uint64_t Length = Text.size();
  Text.insert(0, reinterpret_cast<const char *>(&Length), sizeof Length);
  // Stopping and continuing a process cuts a transfer short.
  for (ssize_t Done = 0, Step = 1; Step > 0 && Done < std::ssize(Text);
       Done += Step)
    Step = send(Socket, Text.data() + Done, Text.size() - Done, MSG_NOSIGNAL);
}

static bool receiveBytes(int Socket, void *To, size_t Count) {
  for (size_t Done = 0; Done < Count;) {
    const ssize_t Step =
        recv(Socket, static_cast<char *>(To) + Done, Count - Done, 0);
    if (Step <= 0)
      return false;
    Done += Step;
  }
  return true;
}

/// Empty at the end.
static std::string receiveText(int Socket) {
  uint64_t Length = 0;
  if (!receiveBytes(Socket, &Length, sizeof Length))
    return "";
  std::string Text(Length, '\0');
  return receiveBytes(Socket, Text.data(), Length) ? Text : "";
}

void kfe::runtime::sendRequest(int Socket, const BuildRequest &Request) {
  std::string Text =
      Request.Key + '\0' + Request.Options + '\0' + Request.Shapes + '\0';
  for (const std::string &Unit : Request.Units)
    Text += Unit + '\0';
  sendText(Socket, std::move(Text));
}

std::optional<BuildRequest> kfe::runtime::receiveRequest(int Socket) {
  std::istringstream Fields(receiveText(Socket));
  BuildRequest Request;
  for (std::string *Field : {&Request.Key, &Request.Options, &Request.Shapes})
    if (!std::getline(Fields, *Field, '\0'))
      return std::nullopt;
  for (std::string Unit; std::getline(Fields, Unit, '\0');)
    Request.Units.push_back(Unit);
  return Request;
}

void kfe::runtime::sendReply(int Socket, const BuildReply &Reply) {
  sendText(Socket, char(Reply.Status) + Reply.Text);
}

std::optional<BuildReply> kfe::runtime::receiveReply(int Socket) {
  const std::string Text = receiveText(Socket);
  if (Text.empty())
    return std::nullopt;
  return BuildReply{BuildReply::Outcome(Text[0]), Text.substr(1)};
}
