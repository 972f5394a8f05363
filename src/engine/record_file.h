#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <initializer_list>
#include <ostream>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/bits.h"
#include "core/statistics.h"

namespace lanner {

/// A named integer of a record.
struct Field {
    template <class Number>
    Field(const char* its_name, Number number) : name(its_name) {
        if constexpr (std::is_signed_v<Number>) is_negative = number < 0;
        magnitude = static_cast<uint128>(number);
        if (is_negative) magnitude = -magnitude;
    }

    const char* name;
    uint128 magnitude;
    bool is_negative = false;
};

/// Writes a record to a line: its kind, its integers, and after a tab its text, if it has any.
/// A line that starts with `#` names the integers before the first record of each kind.
class RecordFile {
public:
    explicit RecordFile(std::ostream& out) : out_(out) {}

    void write(std::string_view kind, std::initializer_list<Field> fields,
               std::string_view text = {}) {
        write_line(kind, fields, text);
    }

    /// A record with the totals, and one of `bucket_kind` for each bucket. All begin with `keys`.
    void write_histogram(std::string_view kind, std::string_view bucket_kind,
                         const std::vector<Field>& keys, const Histogram& times,
                         std::string_view text) {
        std::vector<Field> fields;
        const auto keyed = [&](std::initializer_list<Field> own) -> const std::vector<Field>& {
            fields = keys;
            fields.insert(fields.end(), own);
            return fields;
        };
        write_line(
            kind, keyed({{"total", times.sum()}, {"least", times.least()}, {"most", times.most()}}),
            text);
        times.for_each([&](Time middle, std::uint64_t count) {
            write_line(bucket_kind, keyed({{"middle", middle}, {"count", count}}), text);
        });
    }

private:
    template <class Fields>
    void write_line(std::string_view kind, const Fields& fields, std::string_view text) {
        if (described_.count(kind) == 0) {
            described_.emplace(kind);
            out_ << "# " << kind;
            for (const Field& field : fields) out_ << ' ' << field.name;
            out_ << '\n';
        }
        line_ = kind;
        for (const Field& field : fields) {
            line_ += field.is_negative ? " -" : " ";
            append(field.magnitude);
        }
        if (!text.empty()) line_.append("\t").append(text);
        out_ << line_ << '\n';
    }

    void append(uint128 number) {
        if (number >> 64U != 0) {
            append(number / 10);
            number %= 10;
        }
        std::array<char, 20> digits{};
        line_.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(),
                                                  static_cast<std::uint64_t>(number))
                                        .ptr);
    }

    std::ostream& out_;
    std::set<std::string, std::less<>> described_;
    std::string line_;
};

}  // namespace lanner
