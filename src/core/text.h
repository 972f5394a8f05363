#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/error.h"

namespace lanner {

/// The pieces between separators, without blanks, quotes or brackets around them, so that
/// "1,2" and a Python list as SST passes it read alike. Blank text has no pieces.
std::vector<std::string> split(std::string_view text, char separator);

template <class Items>
std::string join(const Items& items, std::string_view separator) {
    std::string text;
    std::string_view before;
    for (const auto& item : items) text += concat(std::exchange(before, separator), item);
    return text;
}

inline bool starts_with(std::string_view text, std::string_view start) {
    return text.substr(0, start.size()) == start;
}

std::optional<std::int64_t> parse_integer(std::string_view text);

/// The numbers of a list such as "0-3,7", in the order written.
std::vector<std::uint32_t> parse_ranges(const std::string& key, std::string_view text);

}  // namespace lanner
