#include "workload/trace/dumpi_communicators.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

namespace lanner {
namespace {

using Group = std::vector<std::uint32_t>;
using List = std::vector<std::int32_t>;

Group filtered(const Group& group, const Group& by, bool keep_members) {
    const std::set<std::uint32_t> members(by.begin(), by.end());
    Group kept;
    std::copy_if(group.begin(), group.end(), std::back_inserter(kept),
                 [&](std::uint32_t rank) { return (members.count(rank) != 0) == keep_members; });
    return kept;
}

/// The members at some positions, given one by one or as triples of first, last and stride.
Group picked(const Group& group, const List& list, bool as_ranges) {
    Group chosen;
    const std::size_t width = as_ranges ? 3 : 1;
    for (std::size_t at = 0; at + width <= list.size(); at += width) {
        const std::int64_t last = list[at + (as_ranges ? 1 : 0)];
        const std::int64_t stride = as_ranges ? list[at + 2] : 1;
        for (std::int64_t position = list[at]; stride > 0 ? position <= last : position >= last;
             position += stride) {
            if (static_cast<std::size_t>(position) >= group.size() || chosen.size() == group.size())
                return chosen;
            chosen.push_back(group[position]);
        }
    }
    return chosen;
}

/// Runs every rank's calls, each as far as it can go before a split that others have not reached.
class Resolver {
public:
    Resolver(DumpiCommunicators& result, const std::vector<std::vector<DumpiRecord>>& records)
        : result_(result), records_(records), ranks_(records.size()) {
        for (std::uint32_t rank = 0; rank < ranks_.size(); ++rank) {
            ranks_[rank].communicators = {{dumpi_world, {result.world(rank), {}}},
                                          {dumpi_self, {result.self(rank), {}}}};
            ready_.push_back(rank);
        }
        for (; !ready_.empty(); ready_.pop_front()) advance(ready_.front());
    }

    /// A rank that waits in a split for ever.
    std::optional<std::pair<std::uint32_t, const DumpiRecord*>> stuck() const {
        for (std::uint32_t rank = 0; rank < ranks_.size(); ++rank) {
            if (ranks_[rank].next < records_[rank].size())
                return {{rank, &records_[rank][ranks_[rank].next]}};
        }
        return {};
    }

private:
    struct Known {
        Membership membership;
        /// Of a Cartesian communicator.
        List shape;
    };

    struct RankState {
        std::size_t next = 0;
        std::map<std::int64_t, Known> communicators;
        std::map<std::int64_t, Group> groups;
        std::map<const Communicator*, int> children;
    };

    /// The nth call that makes communicators from one parent: the same on all its members.
    using Occasion = std::pair<const Communicator*, int>;
    /// A colour, a key, and a rank in the parent.
    using Vote = std::tuple<std::int64_t, std::int64_t, int>;

    void advance(std::uint32_t rank) {
        RankState& state = ranks_[rank];
        while (state.next < records_[rank].size()) {
            const DumpiRecord& record = records_[rank][state.next];
            const auto parent_id = parent_communicator(record);
            if (!parent_id) {
                state.groups[record.numbers.back()] = group_made(state, record);
                ++state.next;
                continue;
            }
            const Known parent = state.communicators[*parent_id];
            if (parent.membership.communicator == nullptr ||
                record.function == Mpi::intercomm_create ||
                record.function == Mpi::intercomm_merge) {
                bind(rank, {});
                continue;
            }
            const Occasion occasion{parent.membership.communicator,
                                    state.children[parent.membership.communicator]++};
            if (record.function == Mpi::comm_split) {
                vote(occasion, {record.numbers[1], record.numbers[2], parent.membership.rank});
                return;
            }
            bind(rank, made_alone(rank, record, parent, occasion));
        }
        state.groups.clear();
    }

    void bind(std::uint32_t rank, Known made) {
        const std::int64_t id = records_[rank][ranks_[rank].next++].numbers.back();
        if (id == dumpi_null) made = {};
        result_.made[rank].push_back(made.membership);
        ranks_[rank].communicators[id] = std::move(made);
    }

    static Group group_made(RankState& state, const DumpiRecord& record) {
        if (record.function == Mpi::comm_group) {
            const Communicator* const source =
                state.communicators[record.numbers[0]].membership.communicator;
            return source == nullptr ? Group() : source->members;
        }
        Group first = state.groups[record.numbers[0]];
        if (record.function >= Mpi::group_incl) {
            Group chosen = picked(first, record.lists[0], record.function >= Mpi::group_range_incl);
            const bool includes =
                record.function == Mpi::group_incl || record.function == Mpi::group_range_incl;
            return includes ? std::move(chosen) : filtered(first, chosen, false);
        }
        const Group& second = state.groups[record.numbers[1]];
        if (record.function != Mpi::group_union)
            return filtered(first, second, record.function == Mpi::group_intersection);
        const Group added = filtered(second, first, false);
        first.insert(first.end(), added.begin(), added.end());
        return first;
    }

    Known made_alone(std::uint32_t rank, const DumpiRecord& record, const Known& parent,
                     const Occasion& occasion) {
        Group members = parent.membership.communicator->members;
        List shape = record.function == Mpi::comm_dup ? parent.shape : List();
        const auto keep_first = [&](double count) {
            members.resize(static_cast<std::size_t>(
                count > 0 ? std::min(count, static_cast<double>(members.size())) : 0));
        };
        if (record.function == Mpi::comm_create) members = ranks_[rank].groups[record.numbers[1]];
        if (record.function == Mpi::graph_create)
            keep_first(static_cast<double>(record.numbers[2]));
        if (record.function == Mpi::cart_create) {
            double cells = 1;
            for (const std::int32_t size : shape = record.lists[0]) cells *= std::max(0, size);
            keep_first(cells);
        }
        if (record.function == Mpi::cart_sub) members = slice(parent, record.lists[0], shape);

        const auto own = std::find(members.begin(), members.end(), rank);
        if (own == members.end()) return {};
        const auto position = static_cast<int>(own - members.begin());
        const Communicator*& shared = interned_[{occasion, members}];
        if (shared == nullptr) shared = &add(std::move(members));
        return {{shared, position}, shape};
    }

    /// The members that differ from this one only in the dimensions that remain.
    static Group slice(const Known& parent, const List& remains, List& shape) {
        const Group& all = parent.membership.communicator->members;
        const std::size_t dimensions = std::min(parent.shape.size(), remains.size());
        for (std::size_t dimension = 0; dimension < dimensions; ++dimension) {
            if (remains[dimension] != 0) shape.push_back(parent.shape[dimension]);
        }
        Group members;
        for (int position = 0; position < static_cast<int>(all.size()); ++position) {
            bool in_slice = true;
            int theirs = position;
            int ours = parent.membership.rank;
            for (std::size_t dimension = dimensions; dimension-- > 0;) {
                const int size = parent.shape[dimension];
                in_slice = in_slice && (remains[dimension] != 0 || theirs % size == ours % size);
                theirs /= size;
                ours /= size;
            }
            if (in_slice) members.push_back(all[position]);
        }
        return members;
    }

    void vote(const Occasion& occasion, const Vote& cast) {
        std::vector<Vote>& votes = votes_[occasion];
        const Group& parents = occasion.first->members;
        votes.push_back(cast);
        if (votes.size() < parents.size()) return;
        std::sort(votes.begin(), votes.end());
        for (std::size_t at = 0; at < votes.size(); ++at) {
            if (at == 0 || std::get<0>(votes[at]) != std::get<0>(votes[at - 1])) add({});
            Communicator& part = result_.all.back();
            const std::uint32_t rank = parents[std::get<2>(votes[at])];
            bind(rank, {{&part, part.size()}, {}});
            part.members.push_back(rank);
            ready_.push_back(rank);
        }
        votes_.erase(occasion);
    }

    Communicator& add(Group members) {
        return result_.all.emplace_back(
            Communicator{static_cast<std::uint32_t>(result_.all.size()), std::move(members)});
    }

    DumpiCommunicators& result_;
    const std::vector<std::vector<DumpiRecord>>& records_;
    std::vector<RankState> ranks_;
    std::deque<std::uint32_t> ready_;
    std::map<Occasion, std::vector<Vote>> votes_;
    std::map<std::pair<Occasion, Group>, const Communicator*> interned_;
};

}  // namespace

std::optional<std::int64_t> parent_communicator(const DumpiRecord& record) {
    switch (record.function) {
        case Mpi::comm_dup:
        case Mpi::comm_create:
        case Mpi::comm_split:
        case Mpi::cart_create:
        case Mpi::intercomm_create:
        case Mpi::intercomm_merge:
            return record.numbers[0];
        case Mpi::graph_create:
        case Mpi::cart_sub:
            return record.numbers[1];
        default:
            return {};
    }
}

bool makes_group(const DumpiRecord& record) {
    return record.function >= Mpi::comm_group && record.function <= Mpi::group_range_excl;
}

DumpiCommunicators::DumpiCommunicators(const std::string& prefix,
                                       const std::vector<std::vector<DumpiRecord>>& records)
    : all{world_of(static_cast<std::uint32_t>(records.size()))}, made(records.size()) {
    for (std::uint32_t rank = 0; rank < records.size(); ++rank) all.push_back({1 + rank, {rank}});
    if (const auto stuck = Resolver(*this, records).stuck()) {
        DumpiFile(prefix, stuck->first)
            .refuse(*stuck->second, "is not called by all ranks of its communicator");
    }
}

}  // namespace lanner
