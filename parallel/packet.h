#pragma once

#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace fluxloop {

/// Appends a plain value to a message between ranks.
template <typename T>
requires std::is_trivially_copyable_v<T>
void pack(std::string& message, const T& value) {
  message.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// Appends contiguous plain values.
template <typename List>
void pack_values(std::string& message, const List& values) {
  message.append(reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes());
}

/// The same, after their count.
template <typename List>
void pack_list(std::string& message, const List& values) {
  pack(message, values.size());
  pack_values(message, values);
}

/// Takes what `pack` wrote off the front of a message.
template <typename T>
[[nodiscard]] T unpack(std::string_view& message) {
  T value{};
  std::memcpy(&value, message.data(), sizeof value);
  message.remove_prefix(sizeof value);
  return value;
}

/// Likewise for `pack_values`.
template <typename T>
void unpack_values(std::string_view& message, std::span<T> values) {
  message.remove_prefix(message.copy(reinterpret_cast<char*>(values.data()), values.size_bytes()));
}

/// Likewise for `pack_list`.
template <typename T>
[[nodiscard]] std::vector<T> unpack_list(std::string_view& message) {
  std::vector<T> values(unpack<std::size_t>(message));
  unpack_values(message, std::span(values));
  return values;
}

}  // namespace fluxloop
