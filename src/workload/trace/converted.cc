// Calls as python/lanner/_traces/converted.py writes them. The format is private.
#include <algorithm>
#include <unordered_map>

#include "workload/trace/byte_reader.h"
#include "workload/trace/trace.h"

namespace lanner {
namespace {

class Converted final : public Workload {
public:
    Converted(const std::string& file_prefix, std::uint32_t rank_count)
        : prefix(file_prefix), ranks_(rank_count) {
        ByteReader index(prefix + "-index");
        names.resize(index.length(4));
        for (std::string& name : names) {
            name.resize(index.length(1));
            for (char& letter : name) letter = static_cast<char>(index.number(1));
        }
        communicators.resize(index.length(4));
        for (std::size_t number = 0; number < communicators.size(); ++number) {
            communicators[number] = {static_cast<std::uint32_t>(number),
                                     std::vector<std::uint32_t>(index.length(4))};
            for (std::uint32_t& member : communicators[number].members) member = index.int32();
        }
    }

    std::uint32_t ranks() const override { return ranks_; }
    std::unique_ptr<Program> program(std::uint32_t rank) const override;
    bool is_from_file() const override { return true; }

    std::string prefix;
    std::vector<std::string> names;
    std::vector<Communicator> communicators;

private:
    std::uint32_t ranks_;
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
        call.is_first = bytes_.number(1) != 0;
        const std::uint64_t name = bytes_.number(4);
        const std::uint64_t communicator = bytes_.number(4);
        if (name >= trace_.names.size() || communicator >= trace_.communicators.size()) {
            bytes_.refuse_at(bytes_.offset(), "the converted trace is damaged; delete its folder");
        }
        call.name = trace_.names[name].c_str();
        call.on = {&trace_.communicators[communicator], bytes_.int32()};
        call.peer = bytes_.int32();
        for (std::int64_t* const field : {&call.compute, &call.tag, &call.bytes, &call.request})
            *field = bytes_.int64();
        return true;
    }

private:
    const Converted& trace_;
    ByteReader bytes_;
};

std::unique_ptr<Program> Converted::program(std::uint32_t rank) const {
    return std::make_unique<ConvertedProgram>(*this, rank);
}

}  // namespace

std::unique_ptr<Workload> open_converted(const std::string& prefix, std::uint32_t ranks) {
    return std::make_unique<Converted>(prefix, ranks);
}

}  // namespace lanner
