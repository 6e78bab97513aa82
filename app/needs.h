#pragma once

#include "core/study.h"

namespace fluxloop {

/// What a study is expected to need. The times are rough, as they are those of one machine.
struct Needs {
  explicit Needs(const Study& study);

  double solving_bytes;         ///< For each case in hand.
  double shared_bytes;          ///< The part of those that its ranks share evenly.
  double training_bytes = 0;    ///< On rank 0, besides.
  double solving_seconds;       ///< Of all ranks together.
  double serial_seconds;        ///< That rank 0 alone spends on the dataset.
  double training_seconds = 0;  ///< Likewise, on the surrogates.
};

constexpr const char* idle_ranks_warning =
    "only multigrid spreads a case over ranks, and this study does not use it, so all but one of a "
    "case's ranks are idle. See solver.linear and sweep.ranks_per_case.";

/// The bytes of a solve that its ranks share evenly.
[[nodiscard]] double shared_bytes_of(const Study& study);

/// Throws InputError if the memory that this machine gives the job would not hold its ranks: so
/// many that lead a case, and in all as many as make `teams` teams.
void require_memory_for_ranks(const Study& study, int leaders, double teams);

}  // namespace fluxloop
