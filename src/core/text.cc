#include "core/text.h"

#include <charconv>

#include "core/error.h"

namespace lanner {
namespace {

std::string_view trim(std::string_view text) {
    constexpr std::string_view padding = " \t\r\n[]()'\"";
    const auto first = text.find_first_not_of(padding);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(padding) - first + 1);
}

}  // namespace

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> pieces;
    if (trim(text).empty()) return pieces;
    while (true) {
        const auto end = text.find(separator);
        pieces.emplace_back(trim(text.substr(0, end)));
        if (end == std::string_view::npos) return pieces;
        text.remove_prefix(end + 1);
    }
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
    std::int64_t value = 0;
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (error != std::errc() || stop != end) return std::nullopt;
    return value;
}

std::vector<std::uint32_t> parse_ranges(const std::string& key, std::string_view text) {
    std::vector<std::uint32_t> numbers;
    for (const std::string& range : split(text, ',')) {
        const auto dash = range.find('-');
        const auto first = parse_integer(range.substr(0, dash));
        const auto last = dash == std::string::npos ? first : parse_integer(range.substr(dash + 1));
        if (!first || !last || *last < *first) {
            throw InputError(key, "\"", range, "\" is not a number or a range such as 0-7");
        }
        for (auto number = *first; number <= *last; ++number) {
            numbers.push_back(static_cast<std::uint32_t>(number));
        }
    }
    return numbers;
}

}  // namespace lanner
