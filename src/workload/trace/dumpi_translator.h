#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "workload/trace/dumpi_types.h"
#include "workload/trace/notes.h"

namespace lanner {

/// Names of requests that the translation adds lie from here on, beyond the trace's own.
inline constexpr std::int64_t dumpi_added_requests = std::int64_t{1} << 40;

/// Turns one rank's DUMPI records into calls, as far as each record tells by itself.
class DumpiTranslator {
public:
    /// `notes` must hold what a record makes by the time that it is translated.
    DumpiTranslator(const DumpiFile& file, const TraceNotes& notes, std::uint32_t rank);

    /// Appends at least one call, without its times.
    void translate(const DumpiRecord& record, std::vector<Call>& calls);
    /// Gives a record's first call the time since the record before, and its last call the time
    /// in the record, so that all its messages date from its start.
    void set_times(Call& first, Call& last, const DumpiRecord& record);

    /// Calls on something that no record made.
    struct Orphans {
        std::uint64_t on_communicators = 0;
        std::uint64_t on_windows = 0;
        std::uint64_t starts = 0;
    };

    Orphans orphans;

private:
    void translate_any(std::vector<Call>& calls);
    bool translate_request(std::vector<Call>& calls);
    bool translate_one_sided(std::vector<Call>& calls);
    void start(std::int64_t request, std::vector<Call>& calls);
    Membership communicator(std::int64_t handle);
    Call between(Call::Kind kind, std::int64_t peer, std::int64_t tag, const Membership& on);
    Call send(std::int64_t count, std::int64_t type, std::int64_t to, std::int64_t tag,
              std::int64_t handle);
    void make_communicator(std::int64_t parent, std::vector<Call>& calls);

    const DumpiFile& file_;
    const DumpiRecord* record_ = nullptr;
    DumpiTypes types_;
    const std::vector<Membership>& made_;
    std::size_t next_made_ = 0;
    std::unordered_map<std::int64_t, Membership> communicators_;
    std::unordered_map<std::int64_t, Membership> windows_;
    std::unordered_map<std::int64_t, Call> persistent_;
    std::optional<std::int64_t> last_stop_;
};

}  // namespace lanner
