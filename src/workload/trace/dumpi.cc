// Replays DUMPI's records, with what the checking pass has noted of them.
#include <map>
#include <utility>

#include "workload/trace/dumpi_survey.h"
#include "workload/trace/dumpi_translator.h"
#include "workload/trace/trace.h"

namespace lanner {
namespace {

/// Another thread's blocking call gets this request number, plus its record's offset.
constexpr std::int64_t thread_requests = dumpi_added_requests << 8U;

class DumpiProgram final : public Program {
public:
    DumpiProgram(const std::string& prefix, std::uint32_t rank, const TraceNotes& notes)
        : notes_(notes),
          own_notes_(notes.ranks[rank]),
          file_(prefix, rank),
          translator_(file_, notes, rank) {}

    bool more(std::vector<Call>& calls) override {
        if (!file_.read(record_)) return false;
        if (record_.function >= Mpi::function_enter) return true;
        const std::size_t first = calls.size();
        const auto [begun, end] = own_notes_.begun_before.equal_range(record_.offset);
        for (auto each = begun; each != end; ++each) begin_early(each->second, calls);
        const std::size_t own = calls.size();
        if (const auto wait = endings_.extract(record_.offset)) {
            calls.push_back(wait.mapped());
        } else {
            translate(record_, calls);
        }
        translator_.set_times(calls[own], calls.back(), record_);
        std::swap(calls[own].compute, calls[first].compute);
        return true;
    }

private:
    void translate(const DumpiRecord& record, std::vector<Call>& calls) {
        const std::size_t first = calls.size();
        translator_.translate(record, calls);
        for (std::size_t at = first; at < calls.size(); ++at) {
            Call& call = calls[at];
            if (call.kind == Call::Kind::collective && call.collective == Collective::alltoallv) {
                const std::uint32_t context = call.on.communicator->context;
                if (notes_.in_place.count({context, alltoalls_[context]++}) != 0) {
                    call.sizes = std::make_shared<const Sizes>(
                        Sizes{call.sizes->received, call.sizes->received});
                }
            }
            const auto found = own_notes_.outcomes.find({record.offset, at - first});
            if (found == own_notes_.outcomes.end()) continue;
            if (!found->second.had_effect) call.kind = Call::Kind::nothing;
            call.peer = found->second.source;
            call.tag = found->second.tag;
        }
    }

    /// A record is written when its call ends. Where other threads' calls end in the meantime, it
    /// starts before them without blocking, and is waited for in its own place.
    void begin_early(std::uint64_t offset, std::vector<Call>& calls) {
        DumpiRecord record;
        file_.read_ahead(offset, record);
        std::vector<Call> steps;
        translate(record, steps);
        Call wait;
        wait.kind = Call::Kind::flush;
        wait.name = record.name();
        wait.is_first = false;
        wait.request = thread_requests + static_cast<std::int64_t>(offset);
        for (Call& step : steps) {
            if (step.kind == Call::Kind::wait) continue;
            if (step.request == Call::blocking || step.request == dumpi_added_requests)
                step.request = wait.request;
            calls.push_back(std::move(step));
        }
        endings_[offset] = wait;
    }

    const TraceNotes& notes_;
    const TraceNotes::OfRank& own_notes_;
    DumpiFile file_;
    DumpiRecord record_;
    DumpiTranslator translator_;
    /// By context: how many all-to-alls of varying sizes there have been.
    std::map<std::uint32_t, std::uint32_t> alltoalls_;
    /// By offset: the waits that remain of records that began early.
    std::map<std::uint64_t, Call> endings_;
};

class Dumpi final : public TraceFormat {
public:
    Dumpi(std::string prefix, std::uint32_t rank_count)
        : TraceFormat(rank_count), prefix_(std::move(prefix)) {}

    void survey(TraceNotes& notes) const override { survey_dumpi(prefix_, notes); }

    std::unique_ptr<Program> program(std::uint32_t rank, const TraceNotes& notes) const override {
        return std::make_unique<DumpiProgram>(prefix_, rank, notes);
    }

private:
    std::string prefix_;
};

}  // namespace

std::unique_ptr<TraceFormat> open_dumpi(const std::string& prefix, std::uint32_t ranks) {
    return std::make_unique<Dumpi>(prefix, ranks);
}

}  // namespace lanner
