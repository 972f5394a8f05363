#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/error.h"

namespace lanner {

/// Reads big-endian numbers through a small buffer. The file is open only while that is filled,
/// so there may be any number of readers.
class ByteReader {
public:
    explicit ByteReader(std::string path);

    std::uint64_t size() const { return size_; }
    std::uint64_t offset() const { return start_ + at_; }
    std::uint64_t left() const { return size_ - offset(); }
    void seek(std::uint64_t offset);
    void skip(std::uint64_t bytes) { seek(offset() + bytes); }

    std::uint64_t number(std::size_t bytes) {
        if (at_ + bytes > buffer_.size()) fill(bytes);
        std::uint64_t value = 0;
        for (; bytes > 0; --bytes) value = value << 8U | buffer_[at_++];
        return value;
    }

    std::int32_t int32() { return static_cast<std::int32_t>(number(4)); }
    std::int64_t int64() { return static_cast<std::int64_t>(number(8)); }

    /// A 32-bit length, of items that must fit in the rest of the file.
    std::size_t length(std::size_t item_bytes);

    template <class... Parts>
    [[noreturn]] void refuse_at(std::uint64_t where, const Parts&... problem) const {
        throw InputError(path_, "at offset ", where, ", ", problem...);
    }

private:
    void fill(std::size_t needed);

    std::string path_;
    std::uint64_t size_ = 0;
    /// The buffer's place in the file, and the next byte's in the buffer.
    std::uint64_t start_ = 0;
    std::size_t at_ = 0;
    std::vector<unsigned char> buffer_;
};

}  // namespace lanner
