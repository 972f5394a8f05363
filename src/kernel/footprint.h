#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <vector>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "core/event.h"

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

/// An address that may be fetched for any event, chosen without a branch.
inline const void* packet_or_self(const Event& event) {
    const std::array<const void*, 2> both = {&event, event.packet};
    return both[event.names_packet() ? 1 : 0];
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

    /// For an object that `new` made, and of which only a base class is known.
    template <class Base>
    void add_derived(const Base* object) {
        if (object == nullptr) return;
        const void* const whole = dynamic_cast<const void*>(object);
#ifdef __GLIBC__
        const std::size_t bytes = malloc_usable_size(const_cast<void*>(whole));
#else
        const std::size_t bytes = 1;
#endif
        add(static_cast<const char*>(whole), std::min(bytes, most_derived_bytes));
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
    /// What a step reads comes first in an object; tables of which it reads one entry follow.
    static constexpr std::size_t most_derived_bytes = 2 * cache_line;

    static std::uintptr_t address(const char* byte) {
        return reinterpret_cast<std::uintptr_t>(byte);
    }

    /// A byte of each.
    std::vector<const char*> lines_;
};

/// For a model with memory beyond its own object. Its interface, which plug-ins see too, then need
/// not know of the cache.
class HasFootprint {
public:
    virtual ~HasFootprint() = default;
    virtual void add_to(Footprint& footprint) const = 0;
};

}  // namespace lanner
