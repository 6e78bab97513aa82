#include "app/earlier_results.h"

#include <algorithm>
#include <optional>

#include "app/output_folder.h"
#include "app/report/page.h"
#include "core/error.h"
#include "core/installation.h"
#include "core/text.h"
#include "parameter_sweeps/dataset.h"
#include "parameter_sweeps/fingerprint.h"

namespace fluxloop {
namespace {

namespace fs = std::filesystem;

/// A link that leads nowhere counts, and so does a name that cannot be looked up.
bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::symlink_status(path, ignored).type() != fs::file_type::not_found;
}

std::set<std::string> models_in(const fs::path& out) {
  std::set<std::string> names;
  if (!is_present(out / "models")) return names;
  std::error_code fault;
  for (const auto& entry : fs::directory_iterator(out / "models", fault)) {
    if (entry.path().extension() == ".h5") names.insert(path_of_model(entry.path().stem()));
  }
  if (fault) {
    throw InputError("{}: cannot list it: {}. Move it, or give another folder with --out.",
                     (out / "models").string(), fault.message());
  }
  return names;
}

/// The models that a report is about; nothing if it cannot be read as a report.
std::optional<std::set<std::string>> models_reported(const fs::path& path) {
  const Json summary = read_page_summary(path);
  if (!summary.is_object()) return std::nullopt;
  std::set<std::string> names;
  if (summary.contains("surrogates")) {
    for (const auto& item : summary["surrogates"].items()) names.insert(path_of_model(item.key()));
  }
  if (summary.contains("method") && summary["method"].is_string())
    names.insert(path_of_model(summary["method"]));
  return names;
}

std::string of_another_study(const std::string& theirs, const std::string& ours) {
  if (theirs.empty()) return "it does not say what it was made from.";
  return fmt::format("its study differs in {}.", differences(theirs, ours));
}

constexpr const char* loses_its_cases =
    "it was trained on a dataset with cases that this design lacks.";

}  // namespace

std::string path_of_model(const std::string& name) {
  return fmt::format("models/{}.h5", name);
}

bool is_report_of_models(const fs::path& path) {
  if (!is_present(path)) return false;
  const auto models = models_reported(path);
  return !models || !models->empty();
}

void set_aside(const fs::path& out, const std::set<std::string>& names) {
  std::vector<std::string> present;
  std::ranges::copy_if(names, std::back_inserter(present),
                       [&](const std::string& name) { return is_present(out / name); });
  if (present.empty()) return;
  int number = 1;
  while (fs::exists(fs::symlink_status(out / "earlier" / std::to_string(number)))) ++number;
  const fs::path folder = out / "earlier" / std::to_string(number);
  for (const std::string& name : present) {
    fs::create_directories((folder / name).parent_path());
    fs::rename(out / name, folder / name);
  }
  std::error_code ignored;
  if (!fs::is_symlink(out / "models")) fs::remove(out / "models", ignored);  // If it is empty.
  tell(fmt::format("moved to {}: the earlier {}", folder.string(), join(present)));
}

EarlierResults::EarlierResults(fs::path out, const Products& products, bool overwrite)
    : out_(std::move(out)) {
  judge_report(products, judge_models(products, judge_dataset(products)));
  if (objections_.empty() || overwrite) return;
  std::vector<std::string> names;
  for (const auto& [name, reason] : objections_) names.push_back(name);
  throw InputError(
      "{} This job would displace {} there. Give another folder with --out, or allow it with "
      "--overwrite.",
      objections_.begin()->second, join(names));
}

void EarlierResults::object(const std::string& name, const std::string& reason) {
  objections_[name] = fmt::format("{}: {}", (out_ / name).string(), reason);
}

EarlierResults::Kinship EarlierResults::judge_dataset(const Products& products) {
  if (!is_present(out_ / dataset_name)) return Kinship::absent;
  try {
    const Dataset dataset(out_ / dataset_name);
    if (const std::string theirs = dataset.fingerprint(); theirs != products.fingerprint) {
      const std::string maker = dataset.written_by();
      object(
          dataset_name,
          products.swept == nullptr || maker == fmt::format("fluxloop {}", version())
              ? of_another_study(theirs, products.fingerprint)
              : maker +
                    " made it, so a sweep cannot add to it, though \"fluxloop train\" can use it.");
      return Kinship::foreign;
    }
    return products.swept != nullptr && dataset.has_cases_beyond(*products.swept)
               ? Kinship::loses_cases
               : Kinship::same_study;
  } catch (const InputError& error) {
    objections_[dataset_name] = error.what();
    return Kinship::foreign;
  }
}

std::set<std::string> EarlierResults::judge_models(const Products& products, Kinship dataset) {
  std::map<std::string, Provenance> found;
  for (const std::string& name : models_in(out_)) {
    try {
      found[name] = read_provenance(out_ / name);
    } catch (const InputError& error) {
      found[name] = {};
      if (products.models.contains(name)) objections_[name] = error.what();
    }
  }
  const auto is_own = [&](const auto& model) {
    return model.second.fingerprint == products.fingerprint;
  };
  // Whatever the user keeps beside this study's results does not stop it from going on there.
  const bool continues = dataset == Kinship::same_study ||
                         (dataset == Kinship::absent && std::ranges::any_of(found, is_own));
  std::set<std::string> lasting;
  for (const auto& model : found) {
    const auto& [name, theirs] = model;
    const auto planned = products.models.find(name);
    const bool is_written = planned != products.models.end();
    if (objections_.contains(name)) continue;
    if (dataset == Kinship::loses_cases) {
      object(name, loses_its_cases);
    } else if (!is_own(model) && (is_written || !continues)) {
      object(name, of_another_study(theirs.fingerprint, products.fingerprint));
    } else if (is_written && theirs.settings != planned->second.settings) {
      object(name, fmt::format("its settings differ in {}.",
                               differences(theirs.settings, planned->second.settings)));
    } else if (is_written && theirs.cases != planned->second.cases) {
      superseded_.insert(name);
    } else {
      lasting.insert(name);
    }
  }
  return lasting;
}

// A report goes the way of its models.
void EarlierResults::judge_report(const Products& products, const std::set<std::string>& lasting) {
  if (!is_report_of_models(out_ / report_name)) return;
  const auto models = models_reported(out_ / report_name);
  const auto lasts = [&](const std::string& name) { return lasting.contains(name); };
  const auto is_replaced = [&](const std::string& name) {
    return products.models.contains(name) && (lasts(name) || objections_.contains(name));
  };
  const bool is_superseded = products.models.empty()
                                 ? models && std::ranges::none_of(*models, lasts)
                                 : !models || !std::ranges::all_of(*models, is_replaced);
  if (is_superseded) superseded_.insert(report_name);
}

void EarlierResults::make_way() const {
  std::set<std::string> names = superseded_;
  for (const auto& [name, reason] : objections_) {
    if (!fs::exists(OutputFolder::staging(out_) / name)) names.insert(name);
  }
  set_aside(out_, names);
}

}  // namespace fluxloop
