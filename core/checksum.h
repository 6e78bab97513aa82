#pragma once

#include <cstdint>
#include <string_view>

namespace fluxloop {

/// The CRC-32 of the bytes, and of any before them whose checksum is `earlier`.
[[nodiscard]] std::uint32_t checksum_of(std::string_view bytes, std::uint32_t earlier = 0);

}  // namespace fluxloop
