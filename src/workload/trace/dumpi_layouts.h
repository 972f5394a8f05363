#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace lanner {

/// A DUMPI record has no length, so the fields of every function must be known.
///
///   b h i q   a number of 1, 2, 4 or 8 bytes
///   m r       numbers of 4 bytes: the caller's rank, and the root's
///   ?         the next field is there only if those two are equal
///   B H I     a length, then that many of b, h or i
///   J T U     a length, then that many of I, B or T
///   s         statuses, if the record's mask says so
struct DumpiLayout {
    const char* name;
    /// Null for a number that no record has.
    const char* fields;
};

inline constexpr std::size_t dumpi_functions = 293;

extern const std::array<DumpiLayout, dumpi_functions> dumpi_layouts;

/// The functions that a replay acts on, by their numbers.
enum class Mpi : std::uint16_t {
    send = 0,
    recv = 1,
    bsend = 3,
    ssend,
    rsend,
    buffer_detach = 7,
    isend,
    ibsend,
    issend,
    irsend,
    irecv,
    wait,
    test,
    request_free,
    waitany,
    testany,
    waitall,
    testall,
    waitsome,
    testsome,
    iprobe,
    probe,
    cancel,
    send_init = 26,
    bsend_init,
    ssend_init,
    rsend_init,
    recv_init,
    start,
    startall,
    sendrecv,
    sendrecv_replace,
    type_contiguous,
    type_vector,
    type_hvector,
    type_indexed,
    type_hindexed,
    type_struct,
    barrier = 52,
    bcast,
    gather,
    gatherv,
    scatter,
    scatterv,
    allgather,
    allgatherv,
    alltoall,
    alltoallv,
    reduce,
    allreduce = 65,
    reduce_scatter,
    scan,
    comm_group = 72,
    group_union,
    group_intersection,
    group_difference,
    group_incl,
    group_excl,
    group_range_incl,
    group_range_excl,
    group_free,
    comm_dup = 84,
    comm_create,
    comm_split,
    comm_free,
    comm_remote_group = 90,
    intercomm_create,
    intercomm_merge,
    cart_create = 99,
    graph_create = 101,
    cart_sub = 111,
    init = 124,
    finalize,
    comm_disconnect = 132,
    accumulate = 141,
    get,
    put,
    win_complete,
    win_create,
    win_fence,
    win_free,
    win_unlock = 153,
    alltoallw = 155,
    exscan,
    grequest_start = 170,
    init_thread,
    type_dup = 178,
    type_create_hindexed = 218,
    type_create_hvector,
    type_create_indexed_block,
    type_create_resized,
    type_create_struct,
    type_create_subarray,
    function_enter = 291,
    function_exit,
};

}  // namespace lanner
