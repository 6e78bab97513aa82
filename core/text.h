#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/space.h"

namespace fluxloop {

[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string lower_case(std::string_view text);
[[nodiscard]] bool equal_ignoring_case(std::string_view a, std::string_view b);
[[nodiscard]] std::vector<std::string> split(std::string_view text, char separator);
[[nodiscard]] std::string join(std::span<const std::string> items,
                               std::string_view separator = ", ");

/// Reads the number at the front of `text` and removes it. NaN and infinity count as numbers.
[[nodiscard]] std::optional<double> take_number(std::string_view& text);

/// The candidate that `typed` is most likely a slip for, if any is close.
[[nodiscard]] std::optional<std::string> nearest_word(std::string_view typed,
                                                      std::span<const std::string> candidates);

/// 'Did you mean "x"?' if a candidate is close, and otherwise the list of them all.
[[nodiscard]] std::string suggest(std::string_view typed, std::span<const std::string> candidates);

/// A point or a box for a message, in m.
[[nodiscard]] std::string describe(const Point& point);
[[nodiscard]] std::string describe(const Box& box);

}  // namespace fluxloop
