#include "core/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <numeric>

namespace fluxloop {
namespace {

char lower(char c) {
  return static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({row[j] + 1, row[j - 1] + 1, replaced});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), lower);
  return result;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower, lower);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string join(std::span<const std::string> items, std::string_view separator) {
  return fmt::format("{}", fmt::join(items.begin(), items.end(), separator));
}

std::optional<double> take_number(std::string_view& text) {
  std::string_view digits = text;
  constexpr std::string_view typographic_minus = "\u2212";
  const bool negated = digits.starts_with(typographic_minus);
  if (negated || digits.starts_with('+')) {
    digits.remove_prefix(negated ? typographic_minus.size() : 1);
    if (digits.starts_with('-')) return std::nullopt;
  }
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return negated ? -value : value;
}

std::optional<std::string> nearest_word(std::string_view typed,
                                        std::span<const std::string> candidates) {
  std::optional<std::string> best;
  std::size_t limit = std::min<std::size_t>(typed.size() / 3, 3) + 2;
  for (const auto& candidate : candidates) {
    const std::size_t distance = edit_distance(typed, candidate);
    if (distance < limit) {
      limit = distance;
      best = candidate;
    }
  }
  return best;
}

std::string suggest(std::string_view typed, std::span<const std::string> candidates) {
  if (const auto word = nearest_word(typed, candidates)) {
    return fmt::format("Did you mean \"{}\"?", *word);
  }
  constexpr std::size_t most = 40;
  if (candidates.size() <= most) return fmt::format("Choose from: {}.", join(candidates));
  return fmt::format("Choose from: {}, and {} more.", join(candidates.first(most)),
                     candidates.size() - most);
}

std::string describe(const Point& point) {
  return fmt::format("({:g}, {:g}, {:g}) m", point[0], point[1], point[2]);
}

std::string describe(const Box& box) {
  return fmt::format("x {:g} to {:g}, y {:g} to {:g}, z {:g} to {:g} m", box.low[0], box.high[0],
                     box.low[1], box.high[1], box.low[2], box.high[2]);
}

}  // namespace fluxloop
