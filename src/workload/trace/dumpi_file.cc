#include "workload/trace/dumpi_file.h"

#include <algorithm>
#include <array>

namespace lanner {
namespace {

constexpr std::uint64_t magic = 0xffaadd44554d5049;
constexpr std::uint64_t oldest_version = 0x000609;
constexpr std::size_t status_bytes = 14;
constexpr std::size_t most_types = 65536;

// The bits of a record's mask.
constexpr unsigned statuses = 0x03;
constexpr unsigned cpu_times = 0x04;
constexpr unsigned wall_times = 0x08;
constexpr unsigned thread = 0x40;
constexpr unsigned counters = 0x80;

std::string file_of(const std::string& prefix, std::uint32_t rank) {
    const std::string digits = std::to_string(rank);
    return concat(prefix, "-", std::string(4 - std::min<std::size_t>(4, digits.size()), '0'),
                  digits, ".bin");
}

bool transfers(Mpi function) {
    const auto is_in = [&](Mpi first, Mpi last) { return function >= first && function <= last; };
    return function == Mpi::send || is_in(Mpi::bsend, Mpi::rsend) ||
           is_in(Mpi::isend, Mpi::irsend) || is_in(Mpi::start, Mpi::sendrecv_replace) ||
           is_in(Mpi::barrier, Mpi::reduce) || is_in(Mpi::allreduce, Mpi::scan) ||
           function == Mpi::alltoallw;
}

/// Where the file's parts lie. The index is the last 64 bytes, or fewer in old files.
struct Index {
    explicit Index(ByteReader& bytes) {
        if (bytes.size() < 8 || bytes.number(8) != magic)
            bytes.refuse_at(0, "DUMPI's magic number is missing; this is not a binary DUMPI file");
        std::array<std::uint64_t, 8> words{};
        if (bytes.size() >= 72) {
            bytes.seek(bytes.size() - 64);
            for (std::uint64_t& word : words) word = bytes.number(8);
        }
        if (std::find(words.begin(), words.begin() + 4, magic) == words.begin() + 4) {
            bytes.refuse_at(bytes.size(), "the file ends without its index; it is cut short");
        }
        type_sizes = words[0] == magic ? words[1] : 0;
        header = words[4];
        body = words[5];
        footer = words[6];
    }

    std::uint64_t type_sizes;
    std::uint64_t header;
    std::uint64_t body;
    std::uint64_t footer;
};

}  // namespace

DumpiFile::DumpiFile(const std::string& prefix, std::uint32_t rank)
    : bytes_(file_of(prefix, rank)) {
    const Index index(bytes_);
    if (index.header != 0) {
        bytes_.seek(index.header);
        if (bytes_.number(3) < oldest_version)
            bytes_.refuse_at(index.header,
                             "the version is older than 0.6.9; convert it with dumpi2dumpi");
    }
    if (index.type_sizes != 0) {
        bytes_.seek(index.type_sizes);
        read_list(4, type_sizes_);
        type_sizes_.resize(std::min(type_sizes_.size(), most_types));
    }
    if (index.footer != 0) read_footer(index.footer);
    // A body need not end in a marker: then the next part ends it.
    body_end_ = bytes_.size();
    for (const std::uint64_t part : {index.type_sizes, index.header, index.footer}) {
        if (part > index.body) body_end_ = std::min(body_end_, part);
    }
    bytes_.seek(index.body);
    bytes_.skip(8);
}

// After a magic number come the calls that were made of each function, then those left out.
void DumpiFile::read_footer(std::uint64_t offset) {
    constexpr std::uint64_t counts_bytes = std::uint64_t{4} * 291;
    if (offset > bytes_.size() || bytes_.size() - offset < 8 + 2 * counts_bytes) return;
    bytes_.seek(offset + 8 + counts_bytes);
    for (int number = 0; number <= static_cast<int>(Mpi::alltoallw); ++number) {
        const std::uint64_t calls = bytes_.number(4);
        if (transfers(static_cast<Mpi>(number))) unrecorded_transfers_ += calls;
    }
}

bool DumpiFile::read(DumpiRecord& record) {
    record.offset = bytes_.offset();
    if (record.offset == body_end_) return false;
    if (record.offset > body_end_)
        bytes_.refuse_at(body_end_, "a record runs past the last call; the trace is damaged");
    const std::uint64_t function = bytes_.number(2);
    if (function == dumpi_functions) return false;
    if (function > dumpi_functions || dumpi_layouts[function].fields == nullptr) {
        bytes_.refuse_at(record.offset, function,
                         " is not the number of a function; the trace is damaged");
    }
    record.function = static_cast<Mpi>(function);
    const std::uint64_t mask = bytes_.number(1);
    record.thread = static_cast<std::uint16_t>((mask & thread) != 0 ? bytes_.number(2) : 0);
    record.start = record.stop = 0;
    record.has_times = (mask & (cpu_times | wall_times)) != 0;
    // The wall clock's come second, and count where there are both.
    if ((mask & cpu_times) != 0) read_times(record);
    if ((mask & wall_times) != 0) read_times(record);
    if ((mask & counters) != 0) bytes_.skip(16 * bytes_.number(1));
    read_fields(dumpi_layouts[function].fields, (mask & statuses) != 0, record);
    return true;
}

void DumpiFile::read_ahead(std::uint64_t offset, DumpiRecord& record) {
    const std::uint64_t here = bytes_.offset();
    bytes_.seek(offset);
    read(record);
    bytes_.seek(here);
}

void DumpiFile::read_times(DumpiRecord& record) {
    for (std::int64_t* const time : {&record.start, &record.stop}) {
        *time = static_cast<std::int64_t>(bytes_.number(2)) * 1'000'000'000;
        *time += static_cast<std::int64_t>(bytes_.number(4));
    }
}

void DumpiFile::read_fields(const char* fields, bool has_statuses, DumpiRecord& record) {
    record.numbers.clear();
    record.lists.clear();
    record.statuses.clear();
    std::int64_t own_rank = 0;
    bool is_root = false;
    for (const char* field = fields; *field != '\0'; ++field) {
        switch (*field) {
            case '?':
                if (!is_root) ++field;
                break;
            case 'b':
            case 'h':
                record.numbers.push_back(
                    static_cast<std::int64_t>(bytes_.number(*field == 'b' ? 1 : 2)));
                break;
            case 'q':
                record.numbers.push_back(bytes_.int64());
                break;
            case 'H':
            case 'I':
                read_list(*field == 'H' ? 2 : 4, record.lists.emplace_back());
                break;
            case 'J':
                record.lists.emplace_back();
                for (std::size_t rows = bytes_.length(4); rows > 0; --rows)
                    read_list(4, record.lists.back());
                break;
            case 'B':
            case 'T':
            case 'U':
                skip_texts(*field == 'B' ? 0 : *field - 'T' + 1);
                break;
            case 's':
                if (has_statuses) read_statuses(record.statuses);
                break;
            default:
                record.numbers.push_back(bytes_.int32());
                if (*field == 'm') own_rank = record.numbers.back();
                if (*field == 'r') is_root = own_rank == record.numbers.back();
        }
    }
}

void DumpiFile::read_list(std::size_t item_bytes, std::vector<std::int32_t>& list) {
    for (std::size_t items = bytes_.length(item_bytes); items > 0; --items) {
        list.push_back(static_cast<std::int32_t>(bytes_.number(item_bytes)));
    }
}

void DumpiFile::read_statuses(std::vector<DumpiStatus>& list) {
    for (std::size_t items = bytes_.length(status_bytes); items > 0; --items) {
        // The message's length comes first, and an error code before the tag.
        bytes_.skip(4);
        const std::int32_t source = bytes_.int32();
        const bool is_cancelled = bytes_.number(1) != 0;
        bytes_.skip(1);
        list.push_back({source, bytes_.int32(), is_cancelled});
    }
}

void DumpiFile::skip_texts(int depth) {
    if (depth == 0) {
        bytes_.skip(bytes_.length(1));
        return;
    }
    for (std::size_t items = bytes_.length(4); items > 0; --items) skip_texts(depth - 1);
}

}  // namespace lanner
