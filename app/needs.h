#pragma once

#include "core/study.h"

namespace fluxloop {

/// What a study is expected to need. The times are rough, as they are those of one machine.
struct Needs {
  explicit Needs(const Study& study);

  double solving_bytes;         ///< On each rank.
  double training_bytes = 0;    ///< On rank 0, besides.
  double solving_seconds;       ///< Of all ranks together.
  double serial_seconds;        ///< That rank 0 alone spends on the dataset.
  double training_seconds = 0;  ///< Likewise, on the surrogates.
};

/// Throws InputError if the solvers of this many ranks would not fit in this machine's memory.
void require_memory_for_ranks(const Study& study, int ranks);

}  // namespace fluxloop
