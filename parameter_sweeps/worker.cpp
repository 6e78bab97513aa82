#include "parameter_sweeps/worker.h"

#include "core/error.h"
#include "core/text.h"
#include "parameter_sweeps/fingerprint.h"

namespace fluxloop {

Worker::Worker(int number, const Study& study, ModelMaker make_model, std::filesystem::path journal,
               RecordSink sink)
    : number_(number),
      study_(&study),
      make_model_(std::move(make_model)),
      recorder_(study),
      journal_(std::move(journal)),
      sink_(std::move(sink)) {}

std::vector<CaseReport> Worker::solve(std::span<const std::size_t> cases) {
  std::vector<CaseReport> reports;
  for (const std::size_t index : cases) reports.push_back(solve(index));
  journal_.publish();
  return reports;
}

CaseReport Worker::solve(std::size_t index) {
  if (!model_) model_ = make_model_();
  CaseReport report{index, number_};
  const std::uint64_t key = case_key(*study_, index);
  journal_.take_up(key);
  const Stopwatch watch;
  Record record;
  try {
    const Case job = study_->make_case(index);
    record = recorder_.record(index, job, *model_->solve(job));
  } catch (const InputError&) {
    journal_.give_up();
    throw;
  } catch (const std::bad_alloc&) {
    report.failure = "out of memory.";
  } catch (const std::exception& error) {
    report.failure = trim(error.what()).empty() ? "no reason was given." : trim(error.what());
  }
  report.seconds = watch.seconds();
  if (report.failure.empty()) {
    const PackedRecord packed(recorder_.arrays(), record);
    report.entry = journal_.append(key, packed);
    if (sink_) sink_(index, packed);
  } else {
    journal_.give_up();
    // What the model keeps for the next case may be half made.
    model_.reset();
  }
  return report;
}

}  // namespace fluxloop
