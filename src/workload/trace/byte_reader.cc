#include "workload/trace/byte_reader.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <utility>

namespace lanner {

ByteReader::ByteReader(std::string path) : path_(std::move(path)) {
    std::error_code error;
    size_ = std::filesystem::file_size(path_, error);
    if (error)
        throw InputError(path_, "cannot be read: ", error.message(),
                         "; a trace needs a file for every rank");
}

void ByteReader::seek(std::uint64_t offset) {
    if (offset > size_)
        refuse_at(this->offset(), "the trace points past the file's end; it is damaged");
    if (offset < start_ || offset > start_ + buffer_.size()) {
        buffer_.clear();
        start_ = offset;
    }
    at_ = offset - start_;
}

std::size_t ByteReader::length(std::size_t item_bytes) {
    const std::uint64_t items = number(4);
    if (items * item_bytes > left())
        refuse_at(offset() - 4, "a length of ", items, " does not fit the file; it is damaged");
    return items;
}

void ByteReader::fill(std::size_t needed) {
    constexpr std::uint64_t buffer_bytes = 16384;
    if (left() < needed) refuse_at(offset(), "the file ends too soon; it is cut short");
    start_ += std::exchange(at_, 0);
    buffer_.resize(std::min(buffer_bytes, left()));
    std::ifstream file;
    file.rdbuf()->pubsetbuf(nullptr, 0);
    file.open(path_, std::ios::binary);
    file.seekg(static_cast<std::streamoff>(start_));
    if (!file.read(reinterpret_cast<char*>(buffer_.data()),
                   static_cast<std::streamsize>(buffer_.size()))) {
        refuse_at(start_, "the file cannot be read: ", std::strerror(errno));
    }
}

}  // namespace lanner
