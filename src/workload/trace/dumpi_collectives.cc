#include "workload/trace/dumpi_collectives.h"

#include <algorithm>
#include <array>

namespace lanner {
namespace {

constexpr int none = -1;

/// Which of a record's numbers hold what. The datatype follows its count.
struct CollectiveShape {
    Mpi function;
    Collective collective;
    int communicator;
    int root;
    int count;
};

// A count is taken from the side that MPI_IN_PLACE leaves intact, where the record has it.
constexpr std::array<CollectiveShape, 16> shapes = {{
    {Mpi::barrier, Collective::barrier, 0, none, none},
    {Mpi::bcast, Collective::broadcast, 3, 2, 0},
    {Mpi::gather, Collective::gather, 4, 3, 1},
    {Mpi::gatherv, Collective::gatherv, 5, 4, 2},
    {Mpi::scatter, Collective::scatter, 4, 3, 1},
    {Mpi::scatterv, Collective::scatterv, 6, 5, 3},
    {Mpi::allgather, Collective::allgather, 4, none, 2},
    {Mpi::allgatherv, Collective::allgatherv, 4, none, none},
    {Mpi::alltoall, Collective::alltoall, 4, none, 2},
    {Mpi::alltoallv, Collective::alltoallv, 3, none, none},
    {Mpi::alltoallw, Collective::alltoallv, 1, none, none},
    {Mpi::reduce, Collective::reduce, 4, 3, 0},
    {Mpi::allreduce, Collective::allreduce, 3, none, 0},
    {Mpi::reduce_scatter, Collective::reduce_scatter, 3, none, none},
    {Mpi::scan, Collective::scan, 3, none, 0},
    {Mpi::exscan, Collective::scan, 3, none, 0},
}};

std::shared_ptr<const Sizes> sizes_of(const DumpiFile& file, const DumpiRecord& record,
                                      const DumpiTypes& types, int members) {
    const auto list = [&](std::size_t index) -> const std::vector<std::int32_t>& {
        if (index >= record.lists.size() ||
            static_cast<int>(record.lists[index].size()) != members) {
            file.refuse(record, "has no count for each of its ", members, " ranks");
        }
        return record.lists[index];
    };
    // The datatype is one of the numbers, or else each member has its own in a list.
    const auto bytes = [&](std::size_t counts, std::size_t type, bool type_is_list = false) {
        std::vector<std::int64_t> each(members);
        for (int member = 0; member < members; ++member) {
            each[member] = types.bytes(record, list(counts)[member],
                                       type_is_list ? list(type)[member] : record.numbers[type]);
        }
        return each;
    };
    // With MPI_IN_PLACE the send arguments may hold anything, and the receive side counts.
    const auto both_sides = [&](std::size_t type, bool type_is_list,
                                std::vector<std::int64_t> received) {
        Sizes sizes{{}, std::move(received)};
        const auto& counts = record.lists[0];
        for (std::size_t member = 0; member < std::min(counts.size(), sizes.received.size());
             ++member) {
            if (type_is_list && member >= record.lists[type].size()) break;
            const auto valid = types.bytes_if_valid(
                counts[member], type_is_list ? record.lists[type][member] : record.numbers[type]);
            if (valid) sizes.sent.push_back(*valid);
        }
        if (sizes.sent.size() != sizes.received.size()) sizes.sent = sizes.received;
        return sizes;
    };
    const auto make = [](Sizes sizes) { return std::make_shared<const Sizes>(std::move(sizes)); };
    const auto empty = [&](std::size_t type) {
        std::vector<bool> each;
        for (const std::int32_t count : list(0))
            each.push_back(count == 0 || types.bytes_if_valid(count, record.numbers[type]) == 0);
        return each;
    };
    switch (record.function) {
        case Mpi::gatherv:
            return make({{}, {}, empty(6)});
        case Mpi::scatterv:
            return make({bytes(0, 2), {}, empty(2)});
        case Mpi::allgatherv:
            return make({bytes(0, 3), {}});
        case Mpi::reduce_scatter:
            return make({bytes(0, 1), {}});
        case Mpi::alltoallv:
            return make(both_sides(1, false, bytes(2, 2)));
        case Mpi::alltoallw:
            return make(both_sides(2, true, bytes(3, 5, true)));
        default:
            return nullptr;
    }
}

/// DUMPI records lists for the wrong side of an intercommunicator, and no size for its scatter.
bool is_recorded_across(Collective collective) {
    return collective <= Collective::gather || collective == Collective::allgather ||
           collective == Collective::alltoall;
}

}  // namespace

bool translate_collective(const DumpiFile& file, const DumpiRecord& record, const DumpiTypes& types,
                          const std::function<Membership(std::int64_t)>& membership, Call& call) {
    const auto* const shape =
        std::find_if(shapes.begin(), shapes.end(),
                     [&](const CollectiveShape& each) { return each.function == record.function; });
    if (shape == shapes.end()) return false;
    const auto& numbers = record.numbers;
    call.on = membership(numbers[shape->communicator]);
    if (call.on.communicator == nullptr) return true;
    const bool is_across = call.on.communicator->local_size > 0;
    if (is_across && !is_recorded_across(shape->collective)) return true;
    const int members = call.on.communicator->size();
    call.kind = Call::Kind::collective;
    call.collective = shape->collective;
    if (shape->root != none) {
        call.peer = static_cast<int>(numbers[shape->root]);
        if ((call.peer < 0 && !is_across) || call.peer >= members)
            file.refuse(record, "has root ", call.peer, " among ", members, " ranks");
    }
    if (is_across) {
        // MPI_ROOT is -3 in MPICH and -4 in Open MPI, and MPI_PROC_NULL is -1 and -2.
        if (call.peer < 0) call.peer = call.peer <= -3 ? Call::is_root : Call::beside_root;
        const bool is_gather = record.function == Mpi::gather;
        const bool has_count = shape->count != none && call.peer != Call::beside_root &&
                               (!is_gather || call.peer != Call::is_root);
        const int sent = is_gather ? 1 : 0;
        if (has_count) call.bytes = types.bytes(record, numbers[sent], numbers[sent + 1]);
        return true;
    }

    const bool is_root = shape->root != none && call.peer == call.on.rank;
    int count = shape->count;
    // Only the root's record of a gather or a scatter has both sides.
    if (is_root && (record.function == Mpi::gather || record.function == Mpi::scatter) &&
        numbers.size() == 7)
        count = 5;
    const bool is_linear = record.function == Mpi::gatherv || record.function == Mpi::scatterv;
    if (is_root && is_linear) count = none;
    if (count != none) call.bytes = types.bytes(record, numbers[count], numbers[count + 1]);
    const bool has_one_count = record.function == Mpi::bcast || record.function == Mpi::reduce ||
                               record.function == Mpi::allreduce;
    call.is_empty = (has_one_count || is_linear) && count != none && call.bytes == 0;
    if (is_root || !is_linear) call.sizes = sizes_of(file, record, types, members);
    return true;
}

}  // namespace lanner
