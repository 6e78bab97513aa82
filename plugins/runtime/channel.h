#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fluxloop::runtime {

/// One end of a stream socket that carries whole messages. It never raises SIGPIPE, and a signal
/// does not interrupt it.
class Channel {
 public:
  explicit Channel(int descriptor) : descriptor_(descriptor) {}
  ~Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  [[nodiscard]] int descriptor() const { return descriptor_; }
  /// False if the other end has gone.
  [[nodiscard]] bool send(std::string_view message) const;
  /// Nothing if the other end has gone.
  [[nodiscard]] std::optional<std::string> receive() const;

 private:
  int descriptor_;
};

}  // namespace fluxloop::runtime
