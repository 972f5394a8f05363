#include "workload/trace/trace.h"

#include <map>
#include <sstream>
#include <unordered_map>

#include "workload/mpi/mpi_job.h"

namespace lanner {

std::unique_ptr<Workload> open_trace(const std::string& located) {
    std::istringstream fields(located);
    std::string format;
    std::uint32_t ranks = 0;
    std::string prefix;
    std::getline((fields >> format >> ranks).ignore(), prefix);
    return format == "dumpi" ? open_dumpi(prefix, ranks) : open_converted(prefix, ranks);
}

void describe_trace(const Workload& trace, std::ostream& out) {
    using Pair = std::pair<std::uint64_t, std::uint64_t>;
    std::unordered_map<const char*, Pair> calls_and_skipped;
    std::map<std::uint32_t, Pair> messages_and_bytes;
    std::uint32_t sender = 0;
    const auto write_row = [&] {
        for (const auto& [receiver, sums] : messages_and_bytes) {
            out << "flow\t" << sender << '\t' << receiver << '\t' << sums.first << '\t'
                << sums.second << '\n';
        }
        messages_and_bytes.clear();
    };
    trace.for_each_call([&](std::uint32_t rank, const Call& call) {
        if (rank != sender) write_row();
        sender = rank;
        if (call.is_first) {
            Pair& counts = calls_and_skipped[call.name];
            ++counts.first;
            counts.second += call.kind == Call::Kind::skipped ? 1 : 0;
        }
        if (call.kind != Call::Kind::send) return;
        Pair& sums = messages_and_bytes[call.on.communicator->members[call.peer]];
        ++sums.first;
        sums.second += call.bytes;
    });
    write_row();
    for (const auto& [name, counts] : calls_and_skipped)
        out << "call\t" << name << '\t' << counts.first << '\t' << counts.second << '\n';
}

JobModel trace() {
    return {{"trace", "Replays an MPI trace, in DUMPI or OTF2.",
             MpiJob::parameters_after(
                 {{"path", Unit::path, Parameter::required, "",
                   "The .meta or .otf2 file, its folder, or a .tar.gz of it."},
                  {"compute", Unit::flag, "true", "", "Keep the time between MPI calls."},
                  {"compute_scale", Unit::number, "1", "0..1000", "Multiplies that time."}})},
            [](const Params& params, const JobSite& site) -> std::unique_ptr<Job> {
                return std::make_unique<MpiJob>(
                    params, site, open_trace(params.text("path")),
                    params.flag("compute") ? params.number("compute_scale") : 0);
            }};
}

}  // namespace lanner
