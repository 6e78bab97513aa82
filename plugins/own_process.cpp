#include "plugins/own_process.h"

#include <malloc.h>

#include <cstdlib>
#include <initializer_list>

namespace fluxloop {

void prepare_own_process() {
  // A rank is the unit of parallel work, and has one thread that computes. The libraries read these
  // when their modules are loaded. CHOLMOD asks for four threads, and obeys only the limit.
  for (const char* name : {"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OMP_THREAD_LIMIT",
                           "MKL_NUM_THREADS", "DEAL_II_NUM_THREADS"}) {
    setenv(name, "1", 1);
  }
  // Solvers free and allocate large arrays in turn. Keeping that memory spares the kernel from
  // clearing it again, which ranks on one machine would otherwise queue for.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 512 << 20);
}

}  // namespace fluxloop
