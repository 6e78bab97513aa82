#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/document.h"
#include "core/input_files.h"
#include "core/space.h"

namespace fluxloop {

/// What a setting touches, in increasing order of the work that a change of it costs.
/// Sweeps share work by it, and a model records what it depends on.
enum class Role {
  none,      ///< Not the cases at all: it steers the sweep, the training or the output.
  view,      ///< Where and when the fields are looked at.
  source,    ///< The sources' strength or direction. The fields are linear in the sources.
  material,  ///< The coefficients of the equations, or how closely they are solved.
  geometry,  ///< The mesh.
};

/// All that there is to know of one setting, apart from its key and its default.
struct Rule {
  std::string_view unit;  ///< The SI unit; empty for a pure number.
  std::optional<double> minimum;
  std::optional<double> above;  ///< A lower bound that is itself excluded.
  std::optional<double> maximum;
  bool required = false;
  std::vector<std::string> choices;
  std::string_view doc;
};

/// The value that a case has for one setting.
struct Setting {
  std::string key;
  Role role = Role::none;
  std::string unit;
  std::optional<double> number;  ///< In SI.
  std::string text;              ///< If it is no number.
};

/// A row of the reference page.
struct ManualRow {
  std::string key;
  std::string fallback;
  std::string allowed;
  std::string doc;
};

/// One pass over a study: what goes into it, and what it collects.
struct Reading {
  InputFiles* files = nullptr;
  std::map<std::string, const Node*> overrides;  ///< A case's values, by dotted key.
  std::vector<Setting> settings;
  std::vector<ManualRow>* manual = nullptr;
  std::optional<double> loop_rise_time;  ///< If the study's loop decides the current.
};

/// A map in a study. Declaring a setting reads it, checks it, resolves it and documents it.
/// The variable's value on entry is the default. Every fault is an InputError with its place.
class Section {
 public:
  using Body = std::function<void(Section&)>;

  /// Runs `body` on the top level, refuses the keys that it leaves, and returns the resolved map.
  static Node read(const Node& document, Reading& reading, const Body& body);

  void add(const std::string& key, double& value, const Rule& rule);
  void add(const std::string& key, int& value, const Rule& rule);
  void add(const std::string& key, bool& value, const Rule& rule);
  void add(const std::string& key, std::string& value, const Rule& rule);
  void add(const std::string& key, std::filesystem::path& value, const Rule& rule);
  /// A list of texts or of paths, of any length; one alone needs no brackets.
  void add(const std::string& key, std::vector<std::string>& values, const Rule& rule);
  void add(const std::string& key, std::vector<std::filesystem::path>& values, const Rule& rule);
  /// A list of a fixed length, whose items have the keys KEY.0, KEY.1 and so on.
  void add(const std::string& key, Vector3& value, const Rule& rule);
  /// A list of `length` numbers that may be left out.
  void add(const std::string& key, std::vector<double>& value, std::size_t length,
           const Rule& rule);
  /// Declares a key whose value the caller reads, and puts it among the resolved ones as it is.
  const Node* take(const std::string& key, const Rule& rule);

  /// A map within this one; it may be left out. Its settings have `role` unless they set another.
  void section(const std::string& key, Role role, const Body& body);
  /// As `section`, for a key that is the user's own name, which the manual shows as NAME.
  void named_section(const std::string& name, Role role, const Body& body);
  /// As `add`, for a key that is the user's own name.
  void add_named(const std::string& name, std::vector<double>& value, std::size_t length,
                 const Rule& rule);
  /// Counts a file's content among the case's settings, so that a model is tied to it.
  void depend_on(const std::string& key, const std::filesystem::path& file);
  /// Lets a key pass that is read elsewhere.
  void skip(const std::string& key);
  /// Gives the settings that follow another role.
  void set_role(Role role) { role_ = role; }

  /// The value as written, or null if it is absent.
  [[nodiscard]] const Node* peek(const std::string& key) const;
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] InputFiles& files() const { return *reading_->files; }

  [[nodiscard]] std::optional<double> loop_rise_time() const { return reading_->loop_rise_time; }
  /// "file:line: dotted.key" for a dotted key below this section; for the section if it is empty.
  [[nodiscard]] std::string where(const std::string& key) const;
  [[noreturn]] void fail(const std::string& key, std::string_view message) const;

 private:
  Section(const Node& node, Reading& reading) : node_(&node), reading_(&reading) {}

  Node run(const Body& body);
  void enter(const std::string& key, const std::string& label, Role role, const Body& body);
  const Node* declare(const std::string& key, const Rule& rule, const std::string& fallback);
  const Node* declare_scalar(const std::string& key, const Rule& rule, const std::string& fallback);
  double read_number(const std::string& key, const Node* node, double fallback, const Rule& rule);
  void read_list(const std::string& key, const Node* node, std::vector<double>& values,
                 const Rule& rule);
  [[nodiscard]] std::filesystem::path read_path(const std::string& key, const Node& node) const;
  /// Resolves the list's items to what `read` makes of each.
  void read_items(const std::string& key, const Rule& rule,
                  const std::function<std::string(const Node&)>& read);
  void resolve(const std::string& key, const std::string& text);

  const Node* node_;
  Reading* reading_;
  std::string prefix_;
  std::string manual_prefix_;
  Role role_ = Role::none;
  std::vector<std::string> declared_;
  Node resolved_{.kind = Node::Kind::map};
};

/// "0.006 m": a number in full, followed by its unit if it has one.
[[nodiscard]] std::string with_unit(double value, std::string_view unit);

}  // namespace fluxloop
