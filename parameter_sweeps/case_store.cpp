#include "parameter_sweeps/case_store.h"

#include <algorithm>
#include <random>
#include <sstream>

#include "core/error.h"
#include "core/files.h"
#include "core/progress.h"
#include "core/text.h"
#include "parameter_sweeps/fingerprint.h"
#include "parameter_sweeps/journal.h"

namespace fluxloop {
namespace {

namespace fs = std::filesystem;

constexpr const char* fingerprint_name = "fingerprint.txt";

std::vector<std::string> journals_in(const fs::path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".journal") names.push_back(entry.path().filename());
  }
  return names;
}

void tell_of_other_studies(const fs::path& own, const std::string& fingerprint) {
  for (const auto& entry : fs::directory_iterator(own.parent_path())) {
    const fs::path description = entry.path() / fingerprint_name;
    if (entry.path() == own || !InputFiles().exists(description)) continue;
    tell(fmt::format(
        "{} holds unfinished work of another study, which differs in {}. It is kept, and not "
        "used: run that study to finish it, or remove the folder.",
        entry.path().string(), differences(InputFiles().bytes(description), fingerprint)));
  }
}

}  // namespace

CaseStore::CaseStore(const World& world, const Study& study, const fs::path& out)
    : study_(&study), recorder_(study), workers_(world.size()) {
  world.together([&] { fingerprint_ = fingerprint(study, recorder_); });
  require_one_study(world);
  world.on_first_rank([&] { open_folder(out); });
  folder_ = world.broadcast(folder_);
  job_ = world.broadcast(job_);
  if (const std::string names = world.broadcast(join(earlier_, "/")); !names.empty())
    earlier_ = split(names, '/');
  std::string found;
  world.together([&] { found = scan_journals(world); });
  found = world.gather(found);
  world.on_first_rank([&] {
    Places places;
    for (std::size_t index = 0; index < study.design().size(); ++index)
      places[case_key(study, index)] = {};
    find_in_dataset(out / dataset_name, places);
    has_other_cases_.resize(earlier_.size());
    std::istringstream list(found);
    Place place;
    for (std::uint64_t key = 0; list >> key >> place.journal >> place.entry;) {
      if (const auto wanted = places.find(key); wanted != places.end()) {
        wanted->second = place;
      } else {
        has_other_cases_[place.journal] = true;
      }
    }
    for (std::size_t index = 0; index < study.design().size(); ++index)
      places_.push_back(places.at(case_key(study, index)));
  });
}

CaseStore::~CaseStore() {
  if (places_.empty()) return;
  std::error_code ignored;
  const fs::directory_iterator files(folder_, ignored);
  if (std::distance(begin(files), end(files)) == 1) fs::remove(folder_ / fingerprint_name, ignored);
  // These go only if they are empty.
  fs::remove(folder_, ignored);
  if (!fs::is_symlink(folder_.parent_path(), ignored)) fs::remove(folder_.parent_path(), ignored);
}

void CaseStore::require_one_study(const World& world) const {
  if (world.size() == 1) return;
  std::uint64_t design = 0;
  for (std::size_t index = 0; index < study_->design().size(); ++index)
    design = 31 * design + case_key(*study_, index);
  const std::string own = fmt::format("{}the design = {}\n", fingerprint_, design);
  const std::string first = world.broadcast(own);
  world.together([&] {
    if (own == first) return;
    throw InputError(
        "{}: the ranks have read studies that differ in {}. Keep the study and its files where all "
        "ranks see the same copy.",
        study_->source(), differences(own, first));
  });
}

void CaseStore::open_folder(const fs::path& out) {
  folder_ = out / "unfinished" / fmt::format("{:016x}", digest(fingerprint_));
  std::error_code fault;
  fs::create_directories(folder_, fault);
  if (fault) throw RunError("{}: cannot write there: {}.", folder_.string(), fault.message());
  write_file(folder_ / fingerprint_name, fingerprint_);
  tell_of_other_studies(folder_, fingerprint_);
  earlier_ = journals_in(folder_);
  // The ranks of a job that was killed may outlive its lock, so no two jobs share a file.
  std::random_device random;
  job_ = fmt::format("{:08x}{:08x}", random(), random());
}

std::string CaseStore::scan_journals(const World& world) const {
  const std::size_t size = packed_size(recorder_.arrays());
  std::string list;
  for (std::size_t journal = world.rank(); journal < earlier_.size(); journal += world.size()) {
    const fs::path path = journal_path(journal);
    for (std::size_t entry = 0, count = count_entries(path, size); entry < count; ++entry) {
      if (const auto whole = read_entry(path, size, entry))
        list += fmt::format("{} {} {}\n", whole->key, journal, entry);
    }
  }
  return list;
}

void CaseStore::find_in_dataset(const fs::path& path, Places& places) {
  if (!fs::exists(path)) return;
  std::string reason;
  try {
    const Dataset& dataset = dataset_.emplace(path);
    if (const std::string theirs = dataset.fingerprint(); theirs != fingerprint_) {
      reason = theirs.empty() ? "an earlier fluxloop made it"
                              : "its study differs in " + differences(theirs, fingerprint_);
    } else {
      dataset_->open_records(recorder_.arrays());
      const std::vector<std::uint64_t> keys = dataset.case_keys(study_->design().parameters());
      for (std::uint32_t row = 0; row < keys.size(); ++row) {
        const auto wanted = places.find(keys[row]);
        if (wanted == places.end()) dropped_.emplace_back(keys[row], row);
        if (wanted != places.end() && dataset.record(row))
          wanted->second = {Place::in_dataset, row};
      }
      return;
    }
  } catch (const InputError&) {
    reason = "it cannot be read as a dataset";
    for (auto& [key, place] : places) place = {};
  }
  dataset_.reset();
  dropped_.clear();
  tell(fmt::format("no case of {} is used, since {}. It is replaced when this sweep is whole.",
                   path.string(), reason));
}

fs::path CaseStore::journal_of(int worker) const {
  return folder_ / fmt::format("{}-{}.journal", job_, worker);
}

fs::path CaseStore::journal_path(std::size_t journal) const {
  return journal < earlier_.size() ? folder_ / earlier_[journal]
                                   : journal_of(static_cast<int>(journal - earlier_.size()));
}

bool CaseStore::has(std::size_t index) const {
  return places_[index].journal != Place::nowhere;
}

std::size_t CaseStore::count_missing() const {
  return std::ranges::count(places_, Place::nowhere, &Place::journal);
}

void CaseStore::note(std::size_t index, int worker, std::size_t entry) {
  places_[index] = {static_cast<std::uint32_t>(earlier_.size() + worker),
                    static_cast<std::uint32_t>(entry)};
}

PackedRecord CaseStore::read(std::size_t index) const {
  const auto [journal, entry] = places_[index];
  if (journal == Place::in_dataset) {
    if (auto record = dataset_->record(entry)) return std::move(*record);
  } else if (auto found =
                 read_entry(journal_path(journal), packed_size(recorder_.arrays()), entry)) {
    return std::move(found->record);
  }
  throw RunError(
      "{}: {} was finished, but cannot be read there. All ranks must share the output folder, "
      "and nothing else may change it.",
      journal == Place::in_dataset ? dataset_name : journal_path(journal).string(),
      study_->describe_case(index));
}

bool CaseStore::matches(const fs::path& dataset) const {
  try {
    return Dataset(dataset).fingerprint() == fingerprint_;
  } catch (const InputError&) {
    return false;
  }
}

void CaseStore::keep_dropped_cases() const {
  if (dropped_.empty()) return;
  Journal journal(folder_ / fmt::format("{}-kept.journal", job_));
  for (const auto& [key, row] : dropped_) {
    if (const auto record = dataset_->record(row)) journal.append(key, *record);
  }
  journal.publish();
}

void CaseStore::discard_journals() {
  dataset_.reset();
  std::error_code ignored;
  for (std::size_t journal = 0; journal < earlier_.size() + workers_; ++journal) {
    if (journal >= earlier_.size() || !has_other_cases_[journal])
      fs::remove(journal_path(journal), ignored);
  }
  if (dropped_.empty() && std::ranges::find(has_other_cases_, true) == has_other_cases_.end())
    return;
  tell(
      fmt::format("{} holds finished cases that this design lacks. They are kept: run their "
                  "design to use them, or remove the folder.",
                  folder_.string()));
}

}  // namespace fluxloop
