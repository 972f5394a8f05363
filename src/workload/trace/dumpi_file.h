#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "workload/trace/byte_reader.h"
#include "workload/trace/dumpi_layouts.h"

namespace lanner {

/// How a receive, or a request, ended.
struct DumpiStatus {
    std::int32_t source;
    std::int32_t tag;
    bool is_cancelled;
};

struct DumpiRecord {
    Mpi function = Mpi::init;
    std::uint64_t offset = 0;
    std::uint16_t thread = 0;
    bool has_times = false;
    /// Nanoseconds; zero without times.
    std::int64_t start = 0;
    std::int64_t stop = 0;
    /// The fields b, h, i, m, r and q; and the fields H, I and J, the last flattened.
    std::vector<std::int64_t> numbers;
    std::vector<std::vector<std::int32_t>> lists;
    /// Empty where the program ignored them.
    std::vector<DumpiStatus> statuses;

    const char* name() const { return dumpi_layouts[static_cast<std::size_t>(function)].name; }
};

/// One rank's file, record by record.
class DumpiFile {
public:
    DumpiFile(const std::string& prefix, std::uint32_t rank);

    /// Returns false at the end.
    bool read(DumpiRecord& record);
    /// Reads a record that `read` will come to later.
    void read_ahead(std::uint64_t offset, DumpiRecord& record);
    /// By datatype; empty in old traces.
    const std::vector<std::int32_t>& type_sizes() const { return type_sizes_; }

    /// The sends and collectives that the program made while DUMPI was not recording them.
    std::uint64_t unrecorded_transfers() const { return unrecorded_transfers_; }

    template <class... Parts>
    [[noreturn]] void refuse(const DumpiRecord& record, const Parts&... problem) const {
        bytes_.refuse_at(record.offset, record.name(), " ", problem..., "; the trace is damaged");
    }

private:
    void read_footer(std::uint64_t offset);
    void read_times(DumpiRecord& record);
    void read_fields(const char* fields, bool has_statuses, DumpiRecord& record);
    void read_list(std::size_t item_bytes, std::vector<std::int32_t>& list);
    void read_statuses(std::vector<DumpiStatus>& list);
    void skip_texts(int depth);

    ByteReader bytes_;
    std::uint64_t body_end_ = 0;
    std::uint64_t unrecorded_transfers_ = 0;
    std::vector<std::int32_t> type_sizes_;
};

}  // namespace lanner
