#include "workload/trace/trace.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <sstream>
#include <unordered_map>
#include <utility>

#include "workload/mpi/mpi_job.h"
#include "workload/trace/recorded_clocks.h"

namespace lanner {
namespace {

std::unique_ptr<TraceFormat> open_trace(const std::string& located) {
    std::istringstream fields(located);
    std::string format;
    std::uint32_t ranks = 0;
    std::string prefix;
    std::getline((fields >> format >> ranks).ignore(), prefix);
    return format == "dumpi" ? open_dumpi(prefix, ranks) : open_converted(prefix, ranks);
}

/// A rank's recorded calls, without the computing before `skip_to`.
class Replayed final : public Program {
public:
    Replayed(std::unique_ptr<Program> recorded, const TraceNotes& notes, Time skip_to)
        : recorded_(std::move(recorded)), notes_(notes), skip_to_(skip_to) {}

    bool more(std::vector<Call>& calls) override {
        std::size_t at = calls.size();
        if (!recorded_->more(calls)) return false;
        for (; at < calls.size(); ++at) {
            Call& call = calls[at];
            if (clock_ < skip_to_) {
                const Time left = skip_to_ - std::exchange(clock_, later_by(clock_, call));
                call.compute -= std::min(call.compute, left);
            }
            if (call.kind != Call::Kind::send || notes_.short_of_receives.empty()) continue;
            const Communicator& on = *call.on.communicator;
            call.is_acknowledged =
                notes_.short_of_receives.count({on.context, on.members[call.peer]}) != 0;
        }
        return true;
    }

private:
    std::unique_ptr<Program> recorded_;
    const TraceNotes& notes_;
    Time skip_to_;
    Time clock_ = 0;
};

class Replay final : public Workload {
public:
    Replay(const Params& params, const JobContext& context)
        : format_(open_trace(params.text("path"))),
          notes_path_(context.notes_path),
          skip_to_(params.integer("skip_to")),
          skips_to_communication_(params.flag("skip_to_communication")),
          computes_(params.flag("compute") && params.number("compute_scale") > 0) {}

    std::uint32_t ranks() const override { return format_->ranks; }

    std::vector<std::string> check() const override {
        TraceNotes notes(ranks());
        format_->survey(notes);
        notes.save(notes_path_);
        if (notes.first_communication < skip_to_) {
            notes.warnings.emplace_back(
                "skip_to lies after the trace's first message; the messages before it are still "
                "sent, with no computing between them");
        }
        constexpr double much_polling = 0.1;
        if (computes_ && notes.polling_share > much_polling) {
            notes.warnings.push_back(concat(
                std::round(100 * notes.polling_share),
                "% of the trace's computing lies between tests or probes that failed; if "
                "the program only waited there, the replay cannot gain from a faster network"));
        }
        return notes.warnings;
    }

    std::unique_ptr<Program> program(std::uint32_t rank) const override {
        if (!notes_) notes_.emplace(ranks()).load(notes_path_);
        const Time skip_to =
            std::max(skip_to_, skips_to_communication_ ? notes_->first_communication : 0);
        return std::make_unique<Replayed>(format_->program(rank, *notes_), *notes_, skip_to);
    }

private:
    std::unique_ptr<TraceFormat> format_;
    std::string notes_path_;
    Time skip_to_;
    bool skips_to_communication_;
    bool computes_;
    /// Loaded for the first program, as the check that saves them needs this object too.
    mutable std::optional<TraceNotes> notes_;
};

using CountAndSum = std::pair<std::uint64_t, std::uint64_t>;

void describe_rank(Program& program, std::uint32_t rank,
                   std::unordered_map<const char*, CountAndSum>& calls_and_skipped,
                   std::ostream& out) {
    std::map<std::pair<std::uint32_t, std::uint32_t>, CountAndSum> messages_and_bytes;
    Time computing = 0;
    Time end = 0;
    for (std::vector<Call> calls; program.more(calls); calls.clear()) {
        for (const Call& call : calls) {
            end = later_by(end, call);
            computing = std::min(end, computing + call.compute);
            if (call.is_first) {
                CountAndSum& counts = calls_and_skipped[call.name];
                ++counts.first;
                counts.second += call.kind == Call::Kind::skipped ? 1 : 0;
            }
            if (!call.communicates() || call.kind == Call::Kind::collective) continue;
            std::pair flow{rank, call.on.communicator->members[call.peer]};
            if (call.kind == Call::Kind::get) std::swap(flow.first, flow.second);
            ++messages_and_bytes[flow].first;
            messages_and_bytes[flow].second += call.bytes;
        }
    }
    out << "time\t" << computing << '\t' << end - computing << '\n';
    for (const auto& [flow, sums] : messages_and_bytes) {
        out << "flow\t" << flow.first << '\t' << flow.second << '\t' << sums.first << '\t'
            << sums.second << '\n';
    }
}

}  // namespace

void describe_trace(const std::string& located, std::ostream& out) {
    const auto trace = open_trace(located);
    TraceNotes notes(trace->ranks);
    trace->survey(notes);
    std::unordered_map<const char*, CountAndSum> calls_and_skipped;
    for (std::uint32_t rank = 0; rank < trace->ranks; ++rank)
        describe_rank(*trace->program(rank, notes), rank, calls_and_skipped, out);
    for (const auto& [name, counts] : calls_and_skipped)
        out << "call\t" << name << '\t' << counts.first << '\t' << counts.second << '\n';
    if (notes.first_communication != never) out << "first\t" << notes.first_communication << '\n';
    for (const std::string& warning : notes.warnings) out << "warning\t" << warning << '\n';
}

LANNER_MODEL(JobModel, trace) {
    return {{"trace", "Replays an MPI trace, in DUMPI or OTF2.",
             MpiJob::parameters_after(joined(
                 {{{"path", Unit::path, Parameter::required, "",
                    "The .meta or .otf2 file, its folder, or a tar or zip archive of it."},
                   {"compute", Unit::flag, "true", "", "Keep the time between MPI calls."},
                   {"compute_scale", Unit::number, "1", "0..1000",
                    "Multiplies the time between MPI calls."},
                   {"skip_to_communication", Unit::flag, "false", "",
                    "Leave out the computing before the first message of any rank."},
                   {"skip_to", Unit::time, "0ns", "0ps..10000s",
                    "Leave out the computing before this time, counted in the trace from the end "
                    "of MPI_Init."}},
                  Algorithms::parameters()}))},
            [](const Params& params, const JobContext& context) -> std::unique_ptr<Job> {
                return std::make_unique<MpiJob>(
                    params, context, std::make_unique<Replay>(params, context),
                    params.flag("compute") ? params.number("compute_scale") : 0);
            }};
}

}  // namespace lanner
