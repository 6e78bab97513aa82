#include "parameter_sweeps/case_store.h"

#include <algorithm>
#include <random>
#include <unordered_map>

#include "core/error.h"
#include "core/files.h"
#include "core/progress.h"
#include "core/text.h"
#include "parallel/broadcast.h"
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

CaseStore::CaseStore(const World& world, const Study& study, const fs::path& out, bool overwrite)
    : study_(&study), recorder_(study), workers_(world.size()) {
  world.together([&] { fingerprint_ = fingerprint(study, recorder_); });
  require_one_study(world);
  world.on_first_rank([&] { open_folder(out); });
  folder_ = world.broadcast(folder_);
  job_ = world.broadcast(job_);
  earlier_ = of_first_rank(world, earlier_);
  std::string findings = scan_dataset(world, out / dataset_name, overwrite);
  world.together([&] { findings += scan_journals(world); });
  findings = world.gather(findings);
  world.on_first_rank([&] { place_cases(findings); });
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
  const std::string own = fmt::format("{}the design = {}\n", fingerprint_, design_key(*study_));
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

std::string CaseStore::scan_rows(const World& world) {
  dataset_->open_records(recorder_.arrays());
  const auto [first, last] = dataset_->share_of_rows(world.rank(), world.size());
  const auto keys = dataset_->case_keys(study_->design().parameters(), first, last);
  const std::vector<bool> whole = dataset_->whole_rows(first, last);
  std::string findings;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (whole[i])
      pack(findings, Finding{keys[i], {Place::in_dataset, static_cast<std::uint32_t>(first + i)}});
  }
  return findings;
}

std::string CaseStore::scan_dataset(const World& world, const fs::path& path, bool overwrite) {
  std::string findings;
  const bool exists = world.rank() == 0 && InputFiles().exists(path);
  if (!of_first_rank(world, exists)) return findings;
  try {
    world.together([&] {
      if (const std::string theirs = dataset_.emplace(path).fingerprint(); theirs != fingerprint_) {
        throw InputError("{}: its study differs in {}.", path.string(),
                         differences(theirs, fingerprint_));
      }
      findings = scan_rows(world);
    });
    return findings;
  } catch (const InputError& error) {
    dataset_.reset();
    if (!overwrite) {
      throw InputError("{} Give another folder with --out, or replace it with --overwrite.",
                       error.what());
    }
    if (world.rank() == 0) {
      tell(fmt::format("{} None of its cases is used, and it is replaced when this sweep is whole.",
                       error.what()));
    }
  }
  return {};
}

std::string CaseStore::scan_journals(const World& world) const {
  const std::size_t size = packed_size(recorder_.arrays());
  std::string findings;
  for (std::uint32_t journal = world.rank(); journal < earlier_.size(); journal += world.size()) {
    const fs::path path = journal_path(journal);
    const std::size_t count = count_entries(path, size);
    for (std::uint32_t entry = 0; entry < count; ++entry) {
      if (const auto whole = read_entry(path, size, entry))
        pack(findings, Finding{whole->key, {journal, entry}});
    }
    if (const auto key = case_in_hand(path, size)) pack(findings, Finding{*key, {}});
  }
  return findings;
}

void CaseStore::place_cases(std::string_view findings) {
  struct Known {
    Place place;
    int interruptions = 0;
  };
  // Rows of a table may repeat, and then share a key.
  std::unordered_map<std::uint64_t, Known> by_key;
  std::vector<const Known*> cases;
  for (std::size_t index = 0; index < study_->design().size(); ++index)
    cases.push_back(&by_key[case_key(*study_, index)]);
  has_other_cases_.resize(earlier_.size());
  while (!findings.empty()) {
    const auto finding = unpack<Finding>(findings);
    const auto wanted = by_key.find(finding.key);
    if (wanted != by_key.end() && finding.place.exists()) {
      wanted->second.place = finding.place;
    } else if (wanted != by_key.end()) {
      ++wanted->second.interruptions;
    } else if (finding.place.journal == Place::in_dataset) {
      dropped_.push_back(finding);
    } else if (finding.place.exists()) {
      has_other_cases_[finding.place.journal] = true;
    }
  }
  for (const Known* known : cases) {
    if (!known->place.exists() && known->interruptions > 0)
      interruptions_[places_.size()] = known->interruptions;
    places_.push_back(known->place);
  }
}

fs::path CaseStore::journal_of(int worker) const {
  return folder_ / fmt::format("{}-{}.journal", job_, worker);
}

fs::path CaseStore::journal_path(std::size_t journal) const {
  return journal < earlier_.size() ? folder_ / earlier_[journal]
                                   : journal_of(static_cast<int>(journal - earlier_.size()));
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

bool CaseStore::covers(const fs::path& dataset) const {
  try {
    const Dataset other(dataset);
    return other.fingerprint() == fingerprint_ && !other.has_cases_beyond(*study_);
  } catch (const InputError&) {
    return false;
  }
}

void CaseStore::keep_dropped_cases() const {
  if (dropped_.empty()) return;
  const fs::path path = folder_ / fmt::format("{}-kept.journal", job_);
  Journal journal(path);
  for (const auto& [key, place] : dropped_) {
    if (const auto record = dataset_->record(place.entry)) journal.append(key, *record);
  }
  journal.sync();
  journal.publish();
  const std::size_t size = packed_size(recorder_.arrays());
  for (std::size_t entry = 0; entry < dropped_.size(); ++entry) {
    if (read_entry(path, size, entry)) continue;
    throw RunError(
        "{}: the cases that this design lacks cannot be read back from there, so {} is left as it "
        "is. Check the file system.",
        path.string(), dataset_name);
  }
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
