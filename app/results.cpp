#include "app/results.h"

#include <algorithm>

#include "core/error.h"
#include "core/files.h"
#include "core/installation.h"
#include "core/text.h"

namespace fluxloop {

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Results::Results(const World& world, const Arguments& arguments)
    : out_(arguments.out.empty() ? "out" : arguments.out),
      overwrite_(arguments.overwrite),
      command_(arguments.command) {
  summary_ = {{"command", arguments.command}, {"version", version()}, {"ranks", world.size()}};
}

std::filesystem::path Results::staged(const std::string& name) const {
  return OutputFolder::staging(out_) / name;
}

void Results::warn(const std::string& warning) {
  summary_["warnings"].push_back(warning);
  tell("warning: " + warning);
}

void Results::require_no_input(const InputFiles& inputs, const std::string& name) const {
  std::error_code absent;
  if (inputs.contents().contains(std::filesystem::canonical(out_ / name, absent))) {
    throw InputError(
        "{}: this file is an input, and a result would replace it. Give another folder with --out.",
        (out_ / name).string());
  }
}

void Results::open(const InputFiles& inputs, std::span<const std::string> names) {
  for (const std::string& name : names) require_no_input(inputs, name);
  folder_ = std::make_unique<OutputFolder>(out_);
}

void Results::announce(Products products) {
  products_ = std::move(products);
  earlier_.emplace(out_, products_, overwrite_);
}

void Results::commit(const std::string& resolved) {
  namespace fs = std::filesystem;
  for (const auto& [name, provenance] : products_.models) {
    if (fs::exists(staged(name))) write_provenance(staged(name), provenance);
  }
  if (!earlier_ && !overwrite_ && fs::exists(staged(report_name)) &&
      is_report_of_models(out_ / report_name)) {
    report_name_ = fmt::format("report.{}.html", command_);
    fs::rename(staged(report_name), staged(report_name_));
  }
  summary_["seconds"]["total"] = watch_.seconds();
  write_file(staged("study.resolved.yaml"), resolved);
  write_file(staged("summary.json"), to_text(summary_, 2) + '\n');
  std::vector<std::string> names = folder_->commit([&] {
    if (earlier_) earlier_->make_way();
  });
  std::erase_if(names, [](const std::string& name) { return name.ends_with(".vtr"); });
  tell(fmt::format("wrote in {}: {}", out_.string(), join(names)));
}

}  // namespace fluxloop
