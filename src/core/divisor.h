#pragma once

#include <cstdint>

#include "core/bits.h"

namespace lanner {

/// A count that something is divided by at every hop. Multiplying by its reciprocal is quicker, and
/// exact for all dividends of 32 bits.
class Divisor {
public:
    explicit Divisor(std::uint32_t value)
        : reciprocal_(value == 0 ? 0 : ~std::uint64_t{0} / value), value_(value) {}

    /// In all but division it is a plain number.
    operator std::uint32_t() const { return value_; }

    friend std::uint32_t operator/(std::uint32_t dividend, const Divisor& by) {
        // The reciprocal is rounded down, so an exact multiple would fall short without the one.
        return static_cast<std::uint32_t>(uint128{by.reciprocal_} * (dividend + 1ULL) >> 64U);
    }

    friend std::uint32_t operator%(std::uint32_t dividend, const Divisor& by) {
        return dividend - dividend / by * by.value_;
    }

private:
    std::uint64_t reciprocal_;
    std::uint32_t value_;
};

}  // namespace lanner
