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
        begin_line(kind, fields);
        end_line(text);
    }

    /// A record with `fields` and the totals. Its further integers are the middle and the count of
    /// each bucket.
    void write_histogram(std::string_view kind, std::vector<Field> fields, const Histogram& times,
                         std::string_view text = {}) {
        fields.insert(fields.end(),
                      {{"total", times.sum()}, {"least", times.least()}, {"most", times.most()}});
        begin_line(kind, fields);
        times.for_each([&](Time middle, std::uint64_t count) {
            append_field({"middle", middle});
            append_field({"count", count});
        });
        end_line(text);
    }

private:
    template <class Fields>
    void begin_line(std::string_view kind, const Fields& fields) {
        if (described_.count(kind) == 0) {
            described_.emplace(kind);
            out_ << "# " << kind;
            for (const Field& field : fields) out_ << ' ' << field.name;
            out_ << '\n';
        }
        line_ = kind;
        for (const Field& field : fields) append_field(field);
    }

    void append_field(const Field& field) {
        line_ += field.is_negative ? " -" : " ";
        append(field.magnitude);
    }

    void end_line(std::string_view text) {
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
