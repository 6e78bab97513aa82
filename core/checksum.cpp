#include "core/checksum.h"

#include <libdeflate.h>

namespace fluxloop {

std::uint32_t checksum_of(std::string_view bytes, std::uint32_t earlier) {
  return libdeflate_crc32(earlier, bytes.data(), bytes.size());
}

}  // namespace fluxloop
