#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "parallel/world.h"

namespace fluxloop {

/// What the command line holds. Each command uses its own part.
struct Arguments {
  std::string command;
  std::string example;
  std::filesystem::path study;
  std::vector<std::string> overrides;
  std::filesystem::path out;
  bool overwrite = false;
  std::filesystem::path model;
  std::filesystem::path dataset;
  std::filesystem::path measured;
  std::filesystem::path points;
  std::string method = "bayesian";
  std::string hull_box;
  std::string background;
};

/// A validation has run and written its results, and the model is too far from the measurement.
class OutsideTolerance : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Each command is collective, and throws the same error on every rank.
void example_command(const World& world, const Arguments& arguments);
void check_command(const World& world, const Arguments& arguments);
void solve_command(const World& world, const Arguments& arguments);
void sweep_command(const World& world, const Arguments& arguments);
void run_command(const World& world, const Arguments& arguments);
void train_command(const World& world, const Arguments& arguments);
void simulate_command(const World& world, const Arguments& arguments);
void validate_command(const World& world, const Arguments& arguments);
void export_command(const World& world, const Arguments& arguments);
void extrapolate_command(const World& world, const Arguments& arguments);
void settings_command(const World& world, const Arguments& arguments);

}  // namespace fluxloop
