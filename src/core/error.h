#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace lanner {

template <class... Parts>
std::string concat(const Parts&... parts) {
    std::ostringstream text;
    (text << ... << parts);
    return text.str();
}

/// A fault in what the user asked for. The message starts with the key to change.
class InputError : public std::runtime_error {
public:
    template <class... Parts>
    explicit InputError(const std::string& key, const Parts&... problem)
        : std::runtime_error(concat(key, ": ", problem...)) {}
};

}  // namespace lanner
