#include "workload/trace/notes.h"

#include <fstream>
#include <unordered_map>

#include "core/error.h"

namespace lanner {

void TraceNotes::save(const std::string& path) const {
    std::ofstream file(path);
    const auto line = [&](const auto&... fields) { ((file << fields << ' '), ...) << '\n'; };
    std::unordered_map<const Communicator*, std::size_t> number_of{{nullptr, 0}};
    line("first", first_communication);
    for (const Communicator& each : communicators) {
        number_of.emplace(&each, number_of.size());
        line("communicator", each.context, each.local_size, each.size());
        for (const std::uint32_t member : each.members) line(member);
    }
    for (const auto& [context, rank] : short_of_receives) line("short", context, rank);
    for (const auto& [context, number] : in_place) line("in_place", context, number);
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        for (const Membership& made : ranks[rank].made)
            line("made", rank, number_of[made.communicator], made.rank);
        for (const auto& [place, outcome] : ranks[rank].outcomes) {
            line("outcome", rank, place.first, place.second, outcome.had_effect, outcome.source,
                 outcome.tag);
        }
        for (const auto& [record, later] : ranks[rank].begun_before)
            line("begun", rank, record, later);
    }
    if (!(file << "end" << std::flush))
        throw InputError(path, "cannot be written; check that the disk has room");
}

void TraceNotes::load(const std::string& path) {
    std::ifstream file(path);
    const auto read = [&](auto&... fields) { (file >> ... >> fields); };
    std::string word;
    while (file >> word && word != "end") {
        std::size_t count = 0;
        if (word == "first") {
            read(first_communication);
        } else if (word == "communicator") {
            Communicator& each = communicators.emplace_back();
            read(each.context, each.local_size, count);
            each.members.resize(count);
            for (std::uint32_t& member : each.members) read(member);
        } else if (word == "short" || word == "in_place") {
            std::pair<std::uint32_t, std::uint32_t> entry;
            read(entry.first, entry.second);
            (word == "short" ? short_of_receives : in_place).insert(entry);
        } else {
            read(count);
            OfRank& rank = ranks.at(count);
            CallPosition place;
            read(place.first, place.second);
            if (word == "made") {
                rank.made.push_back(
                    {place.first == 0 ? nullptr : &communicators.at(place.first - 1),
                     static_cast<int>(place.second)});
            } else if (word == "begun") {
                rank.begun_before.insert(place);
            } else {
                Outcome& outcome = rank.outcomes[place];
                read(outcome.had_effect, outcome.source, outcome.tag);
            }
        }
    }
    if (word != "end")
        throw InputError(path, "is missing or cut short; all ranks of SST must see its folder");
}

}  // namespace lanner
