#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "parameter_sweeps/journal.h"

namespace fluxloop {

using ModelMaker = std::function<std::unique_ptr<FieldModel>()>;
using RecordSink = std::function<void(std::size_t index, const PackedRecord&)>;

/// What became of a case.
struct CaseReport {
  std::size_t index = 0;
  int worker = 0;
  std::size_t entry = 0;  ///< Of the worker's journal.
  double seconds = 0;
  std::string failure;  ///< Empty if it is finished.
};

/// Solves cases into a journal of its own. It knows nothing of ranks or messages.
class Worker {
 public:
  /// `make_model` is called for the first case, and again after one that fails. `sink`, unless it
  /// is empty, gets each case once that is in the journal.
  Worker(int number, const Study& study, ModelMaker make_model, std::filesystem::path journal,
         RecordSink sink);

  /// A case that fails is reported. Throws if no case could be solved or kept, as on a full disk.
  [[nodiscard]] std::vector<CaseReport> solve(std::span<const std::size_t> cases);

 private:
  [[nodiscard]] CaseReport solve(std::size_t index);

  int number_;
  const Study* study_;
  ModelMaker make_model_;
  std::unique_ptr<FieldModel> model_;
  Recorder recorder_;
  Journal journal_;
  RecordSink sink_;
};

}  // namespace fluxloop
