#include "tests/support/workspace.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"

namespace fluxloop::test {
namespace {

std::vector<std::vector<std::string>> read_cells(const std::filesystem::path& path) {
  std::vector<std::vector<std::string>> rows;
  for (const std::string& line : split(trim(content(path)), '\n'))
    rows.push_back(split(trim(line), ','));
  return rows;
}

}  // namespace

std::filesystem::path source(const std::string& path) {
  return std::filesystem::path(FLUXLOOP_SOURCE) / path;
}

Study example(const std::string& name, const std::vector<std::string>& overrides) {
  return Study(source("examples/" + name + ".yaml"), overrides);
}

std::string content(const std::filesystem::path& path) {
  return InputFiles().bytes(path);
}

std::map<std::string, std::vector<double>> read_columns(const std::filesystem::path& path) {
  const auto rows = read_cells(path);
  std::map<std::string, std::vector<double>> columns;
  for (const auto& row : std::span(rows).subspan(1)) {
    for (std::size_t i = 0; i < row.size(); ++i)
      columns[rows[0].at(i)].push_back(std::strtod(row[i].c_str(), nullptr));
  }
  return columns;
}

std::vector<double> read_vectors(const std::filesystem::path& path) {
  const auto rows = read_cells(path);
  std::vector<double> values;
  for (const auto& row : std::span(rows).subspan(1)) {
    for (const std::string& cell : std::span(row).last(3)) values.push_back(std::stod(cell));
  }
  return values;
}

std::string input_error(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

Workspace::Workspace() {
  std::string name = std::filesystem::temp_directory_path() / "fluxloop-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw RunError("cannot make a temporary folder");
  folder_ = name;
}

Workspace::~Workspace() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Workspace::write(const std::string& name, const std::string& text) const {
  write_file(folder_ / name, text);
  return folder_ / name;
}

Outcome Workspace::shell(const std::string& command) const {
  const std::string script =
      fmt::format("cd '{}' && PATH='{}':$PATH && ({}) > .output 2>&1", folder_.string(),
                  std::filesystem::path(FLUXLOOP_PROGRAM).parent_path().string(), command);
  const int status = std::system(script.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          content(folder_ / ".output")};
}

Outcome Workspace::run(const std::string& arguments, int ranks) const {
  const char* as_root =
      geteuid() == 0 ? "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1" : "";
  const std::string launcher = ranks == 0 ? ""
                                          : fmt::format(
                                                "{} OMPI_MCA_rmaps_base_oversubscribe=1 "
                                                "OMPI_MCA_hwloc_base_binding_policy=none {} -n {}",
                                                as_root, FLUXLOOP_MPIEXEC, ranks);
  return shell(fmt::format("{} fluxloop {}", launcher, arguments));
}

std::string Workspace::output_of(const std::string& arguments, int status) const {
  const Outcome outcome = run(arguments);
  EXPECT_EQ(outcome.status, status) << arguments << '\n' << outcome.output;
  return outcome.output;
}

}  // namespace fluxloop::test
