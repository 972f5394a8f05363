#include "workload/mpi/collectives.h"

#include <algorithm>
#include <numeric>

#include "core/bits.h"

namespace lanner {
namespace {

constexpr int nobody = Exchange::nobody;

using Round = std::optional<Exchange>;

/// Folds the members onto a power of two of places. As in MPICH, the first places hold two
/// neighbours, which mostly share a host, and the second of them stands in for both.
struct Fold {
    explicit Fold(int members)
        : steps(highest_bit(members)), places(1 << steps), pairs(members - places) {}

    bool is_paired(int member) const { return member < 2 * pairs; }
    int place_of(int member) const { return is_paired(member) ? member / 2 : member - pairs; }
    int first_at(int place) const { return place + std::min(place, pairs); }
    int stand_in_at(int place) const { return first_at(place + 1) - 1; }
    bool sits_out(int member) const { return is_paired(member) && member % 2 == 0; }

    int steps;
    int places;
    int pairs;
};

/// One member's view of one call.
class Member {
public:
    explicit Member(const Call& call)
        : call_(call),
          size_(call.on.communicator->size()),
          rank_(call.on.rank),
          levels_(size_ == 1 ? 0 : highest_bit(size_ - 1) + 1) {}

    Round dissemination(int round) const {
        if (round == levels_) return {};
        return Exchange{ahead(1 << round), 0, ahead(-(1 << round))};
    }

    /// With `blocks`, a message holds one block for each member of the subtree.
    Round binomial_tree(int round, bool towards_root, bool blocks) const {
        if (round == levels_) return {};
        const int stride = 1 << (towards_root ? round : levels_ - 1 - round);
        const int position = ahead(-call_.peer);
        const bool is_child = position % (2 * stride) == stride;
        const int child = is_child ? position : position + stride;
        if (position % stride != 0 || child >= size_) return Exchange{};
        const int other = ahead(is_child ? -stride : stride);
        if (is_child != towards_root)
            return Exchange{nobody, 0, other, towards_root && !blocks ? call_.bytes : 0};
        return Exchange{other, call_.bytes * (blocks ? std::min(stride, size_ - child) : 1)};
    }

    /// The root deals with one member in each round.
    Round linear(int round, bool towards_root) const {
        if (round == size_) return {};
        const bool is_root = rank_ == call_.peer;
        if (round == call_.peer || (!is_root && round != rank_)) return Exchange{};
        if (is_root && call_.sizes != nullptr && !call_.sizes->empty.empty() &&
            call_.sizes->empty[round])
            return Exchange{};
        const int other = is_root ? round : call_.peer;
        if (is_root == towards_root) return Exchange{nobody, 0, other};
        return Exchange{other, is_root ? sent_for(round) : call_.bytes};
    }

    /// Recursive doubling among the places of a `Fold`. A member that sits out hands its data over
    /// first, and gets the result last. With `split`, as in Rabenseifner's algorithm, halves are
    /// reduced and then gathered.
    Round allreduce(int round, bool split) const {
        const Fold fold(size_);
        const int steps = fold.steps;
        const int last = (split ? 2 * steps : steps) + 1;
        if (round > last) return {};
        if (round == 0 || round == last) {
            if (!fold.is_paired(rank_)) return Exchange{};
            return fold.sits_out(rank_) == (round == 0)
                       ? Exchange{rank_ ^ 1, call_.bytes}
                       : Exchange{nobody, 0, rank_ ^ 1, round == 0 ? call_.bytes : 0};
        }
        if (fold.sits_out(rank_)) return Exchange{};
        const int step = round <= steps ? round - 1 : last - 1 - round;
        const int partner = fold.stand_in_at(fold.place_of(rank_) ^ (1 << step));
        const std::int64_t bytes = split ? ((call_.bytes - 1) >> (step + 1)) + 1 : call_.bytes;
        return Exchange{partner, bytes, partner, round <= steps ? bytes : 0};
    }

    /// A reduce-scatter round the ring, and then an allgather.
    Round ring_allreduce(int round) const {
        if (round == 2 * (size_ - 1)) return {};
        const int sent = ahead(-(round % size_));
        return Exchange{ahead(1), piece(sent), ahead(-1),
                        round < size_ - 1 ? piece(ahead(-round - 1)) : 0};
    }

    Round ring_reduce_scatter(int round) const {
        if (round == size_ - 1) return {};
        return Exchange{ahead(1), sent_for(ahead(-round - 1)), ahead(-1),
                        sent_for(ahead(-round - 2))};
    }

    /// An allgather by recursive doubling or, backwards, a reduce-scatter by recursive halving.
    /// It folds the members as `allreduce` does.
    Round butterfly(int round, bool halves) const {
        const Fold fold(size_);
        if (round > fold.steps + 1) return {};
        if (round == 0 || round == fold.steps + 1) {
            if (!fold.is_paired(rank_)) return Exchange{};
            const std::int64_t bytes =
                halves == (round == 0) ? blocks(0, size_) : sent_for(rank_ & ~1);
            if (fold.sits_out(rank_) == (round == 0)) return Exchange{rank_ ^ 1, bytes};
            return Exchange{nobody, 0, rank_ ^ 1, halves && round == 0 ? bytes : 0};
        }
        if (fold.sits_out(rank_)) return Exchange{};
        const int stride = halves ? fold.places >> round : 1 << (round - 1);
        const int own = fold.place_of(rank_);
        const int partner = fold.stand_in_at(own ^ stride);
        const auto held_at = [&](int place) {
            const int first = place / stride * stride;
            return blocks(fold.first_at(first), fold.first_at(first + stride));
        };
        if (halves) return Exchange{partner, held_at(own ^ stride), partner, held_at(own)};
        return Exchange{partner, held_at(own), partner};
    }

    /// Round k passes on the blocks whose remaining distance has bit k set.
    Round bruck_alltoall(int round) const {
        if (round == levels_) return {};
        const int stride = 1 << round;
        const int count =
            size_ / (2 * stride) * stride + std::max(0, size_ % (2 * stride) - stride);
        return Exchange{ahead(stride), call_.bytes * count, ahead(-stride)};
    }

    /// Van de Geijn's broadcast: a binomial scatter of the pieces, and an allgather round the ring.
    Round scatter_allgather(int round) const {
        const std::int64_t bytes = divide_up<std::int64_t>(call_.bytes, size_);
        if (round == levels_ + size_ - 1) return {};
        if (round >= levels_) return Exchange{ahead(1), bytes, ahead(-1)};
        Call scatter = call_;
        scatter.bytes = bytes;
        return Member(scatter).binomial_tree(round, false, true);
    }

    Round bruck(int round) const {
        if (round == levels_) return {};
        const int stride = 1 << round;
        return Exchange{ahead(-stride), call_.bytes * std::min(stride, size_ - stride),
                        ahead(stride)};
    }

    Round ring(int round) const {
        if (round == size_ - 1) return {};
        return Exchange{ahead(1), sent_for(ahead(-round)), ahead(-1)};
    }

    Round pairwise(int round) const {
        if (round == size_ - 1) return {};
        Exchange exchange{ahead(round + 1), sent_for(ahead(round + 1)), ahead(-round - 1)};
        if (call_.collective == Collective::reduce_scatter) exchange.reduced = sent_for(rank_);
        // Where both ends know that there is nothing to send, nothing is.
        if (call_.sizes != nullptr && !call_.sizes->received.empty()) {
            if (exchange.bytes == 0) exchange.to = nobody;
            if (call_.sizes->received[exchange.from] == 0) exchange.from = nobody;
        }
        return exchange;
    }

    Round prefix_doubling(int round) const {
        if (round == levels_) return {};
        const int stride = 1 << round;
        return Exchange{rank_ + stride < size_ ? rank_ + stride : nobody, call_.bytes,
                        rank_ >= stride ? rank_ - stride : nobody,
                        rank_ >= stride ? call_.bytes : 0};
    }

private:
    int ahead(int places) const { return (rank_ + places + size_) % size_; }
    std::int64_t sent_for(int member) const {
        return call_.sizes == nullptr ? call_.bytes : call_.sizes->sent[member];
    }
    /// The blocks of the members from `first` to before `end`.
    std::int64_t blocks(int first, int end) const {
        if (call_.sizes == nullptr) return call_.bytes * (end - first);
        const auto sent = call_.sizes->sent.begin();
        return std::accumulate(sent + first, sent + end, std::int64_t{0});
    }
    /// One of the nearly equal pieces into which the vector is cut.
    std::int64_t piece(int index) const {
        return call_.bytes / size_ + (index < call_.bytes % size_ ? 1 : 0);
    }

    const Call& call_;
    int size_;
    int rank_;
    int levels_;
};

/// Between the sides of an intercommunicator, every pair that has something to say does so itself.
Round across(const Call& call, int round) {
    const int remote = call.on.communicator->size();
    const int rank = call.on.rank;
    if (call.peer == Call::leaders_only)
        return rank == 0 && round == 0 ? Round(Exchange{0, 0, 0}) : std::nullopt;
    const bool towards_root = call.collective == Collective::reduce ||
                              call.collective == Collective::gather ||
                              call.collective == Collective::gatherv;
    const bool reduces = call.collective == Collective::reduce ||
                         call.collective == Collective::allreduce ||
                         call.collective == Collective::reduce_scatter;
    const std::int64_t reduced = reduces ? call.bytes : 0;
    if (has_root(call.collective)) {
        const bool is_root = call.peer == Call::is_root;
        if (call.peer == Call::beside_root || round == (is_root ? remote : rank + 1)) return {};
        if (!is_root && round < rank) return Exchange{};
        const int other = is_root ? round : call.peer;
        return is_root == towards_root ? Exchange{nobody, 0, other, reduced}
                                       : Exchange{other, call.bytes};
    }
    const int rounds = std::max(remote, call.on.communicator->local_size);
    if (round == rounds) return {};
    const auto if_there = [&](int peer) { return peer < remote ? peer : nobody; };
    const int from = if_there((rank - round + rounds) % rounds);
    return Exchange{if_there((rank + round) % rounds), call.bytes, from,
                    from == nobody ? 0 : reduced};
}

}  // namespace

std::optional<Exchange> exchange_of(const Call& call, int round, Algorithm algorithm) {
    if (call.is_empty) return {};
    if (call.on.communicator->local_size > 0) return across(call, round);
    const Member member(call);
    switch (call.collective) {
        case Collective::barrier:
        case Collective::new_communicator:
            return member.dissemination(round);
        case Collective::broadcast:
            if (algorithm == Algorithm::scatter_allgather) return member.scatter_allgather(round);
            return member.binomial_tree(round, false, false);
        case Collective::scatter:
            return member.binomial_tree(round, false, true);
        case Collective::reduce:
        case Collective::gather:
            return member.binomial_tree(round, true, call.collective == Collective::gather);
        case Collective::gatherv:
        case Collective::scatterv:
            return member.linear(round, call.collective == Collective::gatherv);
        case Collective::allreduce:
            if (algorithm == Algorithm::ring) return member.ring_allreduce(round);
            return member.allreduce(round, algorithm == Algorithm::rabenseifner);
        case Collective::allgather:
            if (algorithm == Algorithm::recursive_doubling) return member.butterfly(round, false);
            return algorithm == Algorithm::ring ? member.ring(round) : member.bruck(round);
        case Collective::allgatherv:
            return member.ring(round);
        case Collective::alltoall:
        case Collective::alltoallv:
            return algorithm == Algorithm::bruck ? member.bruck_alltoall(round)
                                                 : member.pairwise(round);
        case Collective::reduce_scatter:
            if (algorithm == Algorithm::recursive_halving) return member.butterfly(round, true);
            return algorithm == Algorithm::ring ? member.ring_reduce_scatter(round)
                                                : member.pairwise(round);
        case Collective::scan:
            return member.prefix_doubling(round);
    }
    return {};
}

}  // namespace lanner
