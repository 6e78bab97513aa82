// Messages between ranks. They hold plain values, lists, and structures for which `members_of`
// gives a tuple of references.
#pragma once

#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

namespace fluxloop {

/// A view is packed as the list that it shows.
template <typename T>
concept Plain = std::is_trivially_copyable_v<T> && !std::ranges::view<T>;

/// Appends contiguous plain values, without their count.
template <typename List>
void pack_values(std::string& message, const List& values) {
  message.append(reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes());
}

/// Takes what `pack_values` wrote off the front of a message.
template <typename T>
void unpack_values(std::string_view& message, std::span<T> values) {
  message.remove_prefix(message.copy(reinterpret_cast<char*>(values.data()), values.size_bytes()));
}

template <typename T>
void pack(std::string& message, const T& value) {
  if constexpr (Plain<T>) {
    pack_values(message, std::span(&value, 1));
  } else if constexpr (requires(T own) { members_of(own); }) {
    // They are only read.
    std::apply([&](const auto&... members) { (pack(message, members), ...); },
               members_of(const_cast<T&>(value)));  // NOLINT(*-const-cast)
  } else {
    pack(message, value.size());
    if constexpr (Plain<typename T::value_type>) {
      pack_values(message, value);
    } else {
      for (const auto& item : value) pack(message, item);
    }
  }
}

/// Takes what `pack` wrote off the front of a message.
template <typename T>
[[nodiscard]] T unpack(std::string_view& message) {
  T value{};
  if constexpr (Plain<T>) {
    unpack_values(message, std::span<T>(&value, 1));
  } else if constexpr (requires { members_of(value); }) {
    std::apply([&]<typename... All>(All&... members) { ((members = unpack<All>(message)), ...); },
               members_of(value));
  } else {
    using Item = typename T::value_type;
    value.resize(unpack<std::size_t>(message));
    if constexpr (Plain<Item>) {
      unpack_values(message, std::span(value));
    } else {
      for (Item& item : value) item = unpack<Item>(message);
    }
  }
  return value;
}

/// A message of the values, one after another.
template <typename... All>
[[nodiscard]] std::string packed(const All&... values) {
  std::string message;
  (pack(message, values), ...);
  return message;
}

/// The one value of a message.
template <typename T>
[[nodiscard]] T unpacked(std::string_view message) {
  return unpack<T>(message);
}

}  // namespace fluxloop
