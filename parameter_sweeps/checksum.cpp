#include "parameter_sweeps/checksum.h"

#ifdef FLUXLOOP_LIBDEFLATE
#include <libdeflate.h>
#else
#include <zlib.h>
#endif

namespace fluxloop {

std::uint32_t checksum_of(std::string_view bytes, std::uint32_t earlier) {
#ifdef FLUXLOOP_LIBDEFLATE
  return libdeflate_crc32(earlier, bytes.data(), bytes.size());
#else
  return crc32_z(earlier, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
#endif
}

}  // namespace fluxloop
