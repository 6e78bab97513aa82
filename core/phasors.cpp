#include "core/phasors.h"

#include <complex>

#include "core/space.h"

namespace fluxloop {
namespace {

template <typename T>
std::vector<T> every_other(const std::vector<T>& values, std::size_t first) {
  std::vector<T> result;
  for (std::size_t i = first; i < values.size(); i += 2) result.push_back(values[i]);
  return result;
}

}  // namespace

Relaxation alternate(std::span<const double> frequencies, std::span<const double> time_constants) {
  Relaxation result;
  for (const double frequency : frequencies) {
    const std::complex<double> s(0, 2 * std::numbers::pi * frequency);
    for (const std::complex<double> turn : {std::complex(1.0, 0.0), std::complex(0.0, -1.0)}) {
      for (const double tau : time_constants) {
        result.values.push_back((turn / (1.0 + s * tau)).real());
        result.rates.push_back((s * turn / (1.0 + s * tau)).real());
      }
    }
  }
  return result;
}

bool is_quadratic(std::string_view name) {
  return name.ends_with("_J") || name.ends_with("_W");
}

// Such a quantity swings about its mean at twice the frequency, so the two instants lie opposite.
void average_over_periods(std::span<double> frames) {
  for (std::size_t i = 0; i + 1 < frames.size(); i += 2)
    frames[i] = frames[i + 1] = (frames[i] + frames[i + 1]) / 2;
}

Table as_phasors(Table table, std::span<const double> frequencies) {
  if (frequencies.empty()) return table;
  Table result{table.name};
  for (Column& column : table.columns) {
    const bool is_mean = is_quadratic(column.name);
    if (is_mean) average_over_periods(column.numbers);
    Column real{column.name, every_other(column.numbers, 0), every_other(column.texts, 0)};
    Column imaginary{column.name, every_other(column.numbers, 1)};
    if (column.name == "time_s") {
      real.name = "frequency_Hz";
      for (std::size_t i = 0; i < real.numbers.size(); ++i)
        real.numbers[i] = frequencies[i % frequencies.size()];
    } else if (const auto unit = column.name.rfind('_', column.name.rfind("_per_") - 1);
               !is_mean && unit != std::string::npos) {
      real.name.insert(unit, "_re");
      imaginary.name.insert(unit, "_im");
    }
    result.columns.push_back(std::move(real));
    if (imaginary.name != column.name) result.columns.push_back(std::move(imaginary));
  }
  return result;
}

}  // namespace fluxloop
