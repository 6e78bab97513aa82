// The C++ library and the unwinder that are linked into a unit use parts of the build machine's
// glibc that 2.28 lacks. These stand in for them, and the unit does not export them.
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <span>
#include <tuple>

extern "C" {

/// From 2.32. Zero makes the C++ library count references atomically.
char __libc_single_threaded = 0;

/// Before 2.34 this is in libpthread, which the host may not have loaded.
int pthread_once(pthread_once_t* once_control, void (*init_routine)()) {
  enum : pthread_once_t { fresh = PTHREAD_ONCE_INIT, running, done };
  const std::atomic_ref state(*once_control);
  if (pthread_once_t expected = fresh; state.compare_exchange_strong(expected, running)) {
    init_routine();
    state = done;
  }
  while (state != done) sched_yield();
  return 0;
}

/// Likewise. The unwinder never calls it, and only takes its presence as a sign of threads.
int __pthread_key_create(pthread_key_t* /*key*/, void (* /*destructor*/)(void*)) {
  return ENOSYS;
}

/// From 2.36. The C++ library's strings bring std::random_device along, which names it.
std::uint32_t arc4random() noexcept {
  std::uint32_t value = 0;
  std::ignore = getentropy(&value, sizeof value);
  return value;
}

#if __GLIBC_PREREQ(2, 35)
/// From 2.35. The unwinder asks it for the frame table of the library that holds an address.
int _dl_find_object(void* address, dl_find_object* result) noexcept {
  struct Search {
    std::uintptr_t address;
    std::uintptr_t table = 0;
  } search{reinterpret_cast<std::uintptr_t>(address)};
  const auto holds_address = [](dl_phdr_info* library, std::size_t /*size*/, void* data) {
    Search& own = *static_cast<Search*>(data);
    own.table = 0;
    int found = 0;
    for (const auto& segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      const std::uintptr_t start = library->dlpi_addr + segment.p_vaddr;
      if (segment.p_type == PT_GNU_EH_FRAME) own.table = start;
      if (segment.p_type == PT_LOAD && own.address - start < segment.p_memsz) found = 1;
    }
    return found;
  };
  if (dl_iterate_phdr(holds_address, &search) == 0) return -1;
  *result = {.dlfo_eh_frame = reinterpret_cast<void*>(search.table)};
  return 0;
}
#endif
}
