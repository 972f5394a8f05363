#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

namespace lanner {

inline constexpr std::size_t cache_line = 64;

/// Brings a byte's line into the cache. A real load, since processors drop prefetches in a burst.
inline void touch(const void* byte) {
    [[maybe_unused]] const unsigned char value = *static_cast<const volatile unsigned char*>(byte);
}

/// Asks for an object's first lines without waiting for them. The object need not exist.
inline void prefetch(const void* object, std::size_t lines = 1) {
    for (std::size_t line = 0; line < lines; ++line)
        __builtin_prefetch(static_cast<const char*>(object) + line * cache_line);
    // GCC drops the calls of a function that does nothing but prefetch.
    asm volatile("");
}

/// For an object that begins a line.
template <class Object>
void touch_lines(const Object* object, std::size_t lines = sizeof(Object) / cache_line) {
    for (std::size_t line = 0; line < lines; ++line)
        touch(reinterpret_cast<const char*>(object) + line * cache_line);
}

/// The memory that some nodes work in, and that stays where it is for the whole run. Fetched in
/// one sweep, it costs a tenth of what the same lines cost one miss at a time.
class Footprint {
public:
    template <class Object>
    void add(const Object* objects, std::size_t count = 1) {
        if (objects == nullptr) return;
        const auto* const first = reinterpret_cast<const char*>(objects);
        for (std::size_t at = 0; at < count * sizeof(Object);
             at += cache_line - address(first + at) % cache_line)
            lines_.push_back(first + at);
    }

    template <class... Items>
    void add_all(const std::vector<Items>&... vectors) {
        (add(vectors.data(), vectors.size()), ...);
    }

    std::size_t lines() const { return lines_.size(); }

    /// Puts the lines in the order of their addresses, each once.
    void tidy() {
        std::sort(lines_.begin(), lines_.end(), std::less<>());
        const auto share_line = [](const char* one, const char* other) {
            return address(one) / cache_line == address(other) / cache_line;
        };
        lines_.erase(std::unique(lines_.begin(), lines_.end(), share_line), lines_.end());
        lines_.shrink_to_fit();
    }

    void fetch() const {
        for (const char* const line : lines_) touch(line);
    }

private:
    static std::uintptr_t address(const char* byte) {
        return reinterpret_cast<std::uintptr_t>(byte);
    }

    /// A byte of each.
    std::vector<const char*> lines_;
};

}  // namespace lanner
