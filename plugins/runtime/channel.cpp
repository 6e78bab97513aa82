#include "plugins/runtime/channel.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "parallel/packet.h"

namespace fluxloop::runtime {
namespace {

template <typename Byte, typename Transfer>
bool transfer_all(int descriptor, std::span<Byte> bytes, Transfer transfer) {
  while (!bytes.empty()) {
    const ssize_t count = transfer(descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    bytes = bytes.subspan(count);
  }
  return true;
}

}  // namespace

Channel::~Channel() {
  close(descriptor_);
}

bool Channel::send(std::string_view message) const {
  const std::string size = packed(message.size());
  return transfer_all(descriptor_, std::span(size), ::send) &&
         transfer_all(descriptor_, std::span(message), ::send);
}

std::optional<std::string> Channel::receive() const {
  std::string size = packed(std::size_t{0});
  if (!transfer_all(descriptor_, std::span(size), ::recv)) return std::nullopt;
  std::string message(unpacked<std::size_t>(size), '\0');
  if (!transfer_all(descriptor_, std::span(message), ::recv)) return std::nullopt;
  return message;
}

}  // namespace fluxloop::runtime
