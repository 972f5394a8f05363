// Calls as python/lanner/_traces/converted.py writes them. The format is private.
#include "workload/trace/byte_reader.h"
#include "workload/trace/message_balance.h"
#include "workload/trace/recorded_clocks.h"
#include "workload/trace/trace.h"

namespace lanner {
namespace {

std::vector<std::string> read_texts(ByteReader& bytes) {
    std::vector<std::string> texts(bytes.length(4));
    for (std::string& text : texts) {
        text.resize(bytes.length(1));
        for (char& letter : text) letter = static_cast<char>(bytes.number(1));
    }
    return texts;
}

class Converted final : public TraceFormat {
public:
    Converted(const std::string& file_prefix, std::uint32_t rank_count)
        : TraceFormat(rank_count), prefix(file_prefix) {
        ByteReader index(prefix + "-index");
        names = read_texts(index);
        warnings_ = read_texts(index);
        communicators.resize(index.length(4));
        for (Communicator& each : communicators) {
            each.context = index.int32();
            each.local_size = index.int32();
            each.members.resize(index.length(4));
            for (std::uint32_t& member : each.members) member = index.int32();
        }
    }

    void survey(TraceNotes& notes) const override {
        notes.warnings = warnings_;
        RecordedClocks clocks(ranks);
        MessageBalance balance;
        std::vector<Call> calls;
        for (std::uint32_t rank = 0; rank < ranks; ++rank) {
            for (const auto each = program(rank, notes); each->more(calls); calls.clear()) {
                clocks.add(rank, calls.front());
                balance.add(rank, calls.front());
            }
        }
        clocks.close(notes);
        balance.close(notes);
    }

    std::unique_ptr<Program> program(std::uint32_t rank, const TraceNotes& notes) const override;

    std::string prefix;
    std::vector<std::string> names;
    std::vector<Communicator> communicators;

private:
    std::vector<std::string> warnings_;
};

class ConvertedProgram final : public Program {
public:
    ConvertedProgram(const Converted& trace, std::uint32_t rank)
        : trace_(trace), bytes_(concat(trace.prefix, "-", rank)) {}

    bool more(std::vector<Call>& calls) override {
        if (bytes_.left() == 0) return false;
        Call& call = calls.emplace_back();
        call.kind = static_cast<Call::Kind>(bytes_.number(1));
        call.mode = static_cast<Call::Mode>(bytes_.number(1));
        call.collective = static_cast<Collective>(bytes_.number(1));
        const std::uint64_t communicator = bytes_.number(4);
        call.on.rank = bytes_.int32();
        call.peer = bytes_.int32();
        for (std::int64_t* const field : {&call.tag, &call.bytes, &call.request})
            *field = bytes_.int64();
        call.is_first = bytes_.number(1) != 0;
        const std::uint64_t name = bytes_.number(4);
        call.compute = bytes_.int64();
        call.recorded = bytes_.int64();
        if (name >= trace_.names.size() || communicator >= trace_.communicators.size()) {
            bytes_.refuse_at(bytes_.offset(), "the converted trace is damaged; delete its folder");
        }
        call.name = trace_.names[name].c_str();
        call.on.communicator = &trace_.communicators[communicator];
        return true;
    }

private:
    const Converted& trace_;
    ByteReader bytes_;
};

std::unique_ptr<Program> Converted::program(std::uint32_t rank, const TraceNotes& /*notes*/) const {
    return std::make_unique<ConvertedProgram>(*this, rank);
}

}  // namespace

std::unique_ptr<TraceFormat> open_converted(const std::string& prefix, std::uint32_t ranks) {
    return std::make_unique<Converted>(prefix, ranks);
}

}  // namespace lanner
