#include "workload/pattern.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/text.h"

namespace lanner {
namespace {

using Hosts = std::vector<HostId>;

/// The senders, and the hosts that they may send to.
struct Parties {
    Hosts hosts;
    Hosts targets;
    bool include_self;

    bool allows(std::uint32_t rank, HostId target) const {
        return include_self || target != hosts[rank];
    }

    /// Uniform over the first `count` of `among`, of which one at least must be allowed.
    HostId draw(std::uint32_t rank, const Hosts& among, std::size_t count, Random& random) const {
        while (true) {
            const HostId target = among[random.below(count)];
            if (allows(rank, target)) return target;
        }
    }

    bool can_draw(std::uint32_t rank, std::size_t count) const {
        return count > 1 || allows(rank, targets[0]);
    }
};

/// Uniform over all targets, except for a share that goes to the first few.
class Drawn final : public Pattern {
public:
    explicit Drawn(Parties parties, double hot_share = 0, double hot_size = 0)
        : parties_(std::move(parties)),
          hot_share_(hot_share),
          hot_targets_(
              std::max(1L, std::lround(hot_size * static_cast<double>(parties_.targets.size())))) {}

    bool sends(std::uint32_t rank) const override {
        return parties_.can_draw(rank, parties_.targets.size());
    }

    HostId destination(std::uint32_t rank, std::uint64_t /*nth*/, Random& random) const override {
        const bool hot =
            hot_share_ > 0 && random.unit() <= hot_share_ && parties_.can_draw(rank, hot_targets_);
        return parties_.draw(rank, parties_.targets, hot ? hot_targets_ : parties_.targets.size(),
                             random);
    }

private:
    Parties parties_;
    double hot_share_;
    std::size_t hot_targets_;
};

/// Each rank serves in turn a few connections, whose targets were drawn uniformly.
class Connections final : public Pattern {
public:
    Connections(Parties parties, std::uint64_t count, std::uint64_t seed)
        : parties_(std::move(parties)), count_(count), seed_(seed) {}

    bool sends(std::uint32_t rank) const override {
        return parties_.can_draw(rank, parties_.targets.size());
    }

    HostId destination(std::uint32_t rank, std::uint64_t nth, Random& /*random*/) const override {
        // The same stream each time round, which saves storing the targets.
        Random of_connection(seed_, rank * count_ + nth % count_, Purpose::permutation);
        return parties_.draw(rank, parties_.targets, parties_.targets.size(), of_connection);
    }

private:
    Parties parties_;
    std::uint64_t count_;
    std::uint64_t seed_;
};

/// Each rank has one partner, `targets[rank]`.
class Paired final : public Pattern {
public:
    explicit Paired(Parties parties) : parties_(std::move(parties)) {}

    bool sends(std::uint32_t rank) const override {
        return parties_.allows(rank, parties_.targets[rank]);
    }

    HostId destination(std::uint32_t rank, std::uint64_t /*nth*/,
                       Random& /*random*/) const override {
        return parties_.targets[rank];
    }

private:
    Parties parties_;
};

/// Uniform over the targets in the next group that has any.
class NextGroup final : public Pattern {
public:
    NextGroup(const Params& params, const char* key, Parties parties,
              std::vector<std::uint32_t> group_of)
        : parties_(std::move(parties)), group_of_(std::move(group_of)) {
        for (const HostId target : parties_.targets) groups_[group_of_[target]].push_back(target);
        if (groups_.size() < 2) {
            params.refuse(key,
                          "\"adversarial\" needs targets in two groups or more; use a "
                          "larger network, more hosts or another pattern");
        }
    }

    HostId destination(std::uint32_t rank, std::uint64_t /*nth*/, Random& random) const override {
        auto next = groups_.upper_bound(group_of_[parties_.hosts[rank]]);
        if (next == groups_.end()) next = groups_.begin();
        return parties_.draw(rank, next->second, next->second.size(), random);
    }

private:
    Parties parties_;
    std::vector<std::uint32_t> group_of_;
    std::map<std::uint32_t, Hosts> groups_;
};

template <class Partner>
std::unique_ptr<Pattern> paired(Parties parties, Partner partner_of) {
    Hosts partners(parties.hosts.size());
    for (std::size_t rank = 0; rank < partners.size(); ++rank) partners[rank] = partner_of(rank);
    parties.targets = std::move(partners);
    return std::make_unique<Paired>(std::move(parties));
}

/// Shuffles until no host is its own partner, which takes three tries on average.
Hosts permuted(const Parties& parties, std::uint64_t seed) {
    Random random(seed, 0, Purpose::permutation);
    Hosts partners = parties.targets;
    const auto has_loner = [&] {
        for (std::uint32_t rank = 0; rank < partners.size(); ++rank) {
            if (!parties.allows(rank, partners[rank])) return true;
        }
        return false;
    };
    random.shuffle(partners);
    while (partners.size() > 1 && has_loner()) random.shuffle(partners);
    return partners;
}

std::size_t reversed_bits(std::size_t rank, std::size_t ranks) {
    std::size_t reversed = 0;
    for (std::size_t place = 1; place < ranks; place *= 2)
        reversed = reversed * 2 + (rank / place) % 2;
    return reversed;
}

std::unique_ptr<Pattern> one_to_one(const Params& params, const char* key, const Parties& parties,
                                    std::uint64_t seed) {
    const std::string name = params.text(key);
    const std::size_t ranks = parties.hosts.size();
    if (parties.targets.size() != ranks) {
        params.refuse("targets", "\"", name, "\" needs as many targets as hosts; list ", ranks,
                      ", or none");
    }
    if (name == "permutation") {
        return std::make_unique<Paired>(
            Parties{parties.hosts, permuted(parties, seed), parties.include_self});
    }
    if ((ranks & (ranks - 1)) != 0) {
        params.refuse(key, "\"", name, "\" needs a power of two of hosts, not ", ranks,
                      "; set size = ", std::size_t{1} << highest_bit(ranks));
    }
    return paired(parties, [&](std::size_t rank) {
        return parties
            .targets[name == "bit_reversal" ? reversed_bits(rank, ranks) : ranks - 1 - rank];
    });
}

std::unique_ptr<Pattern> incast(const Params& params, Parties parties) {
    parties.include_self = false;
    if (!params.has("targets")) {
        const std::size_t team =
            params.has("fan_in") ? params.integer("fan_in") + 1 : parties.hosts.size();
        return paired(parties, [&](std::size_t rank) { return parties.hosts[rank - rank % team]; });
    }
    if (params.has("fan_in"))
        params.refuse("fan_in", "picks the targets itself; remove it or targets");
    Hosts sinks = parties.targets;
    std::sort(sinks.begin(), sinks.end());
    std::size_t senders = 0;
    return paired(parties, [&](std::size_t rank) {
        const HostId self = parties.hosts[rank];
        const bool is_sink = std::binary_search(sinks.begin(), sinks.end(), self);
        return is_sink ? self : parties.targets[senders++ % sinks.size()];
    });
}

}  // namespace

std::unique_ptr<Pattern> make_pattern(const Params& params, const char* key,
                                      const JobContext& context) {
    const std::string name = params.choice(key);
    const Parties parties{context.hosts,
                          params.has("targets")
                              ? parse_ranges(params.key("targets"), params.text("targets"))
                              : context.hosts,
                          params.flag("include_self")};

    if (name == "uniform") return std::make_unique<Drawn>(parties);
    if (name == "connections")
        return std::make_unique<Connections>(parties, params.integer("connections"), context.seed);
    if (name == "hot_region") {
        return std::make_unique<Drawn>(parties, params.number("hot_share"),
                                       params.number("hot_size"));
    }
    if (name == "adversarial")
        return std::make_unique<NextGroup>(params, key, parties, context.groups_of_hosts());
    if (name == "incast") return incast(params, parties);
    if (name != "fixed") return one_to_one(params, key, parties, context.seed);
    if (!params.has("targets")) params.refuse("targets", "is required by the pattern \"fixed\"");
    return paired(parties,
                  [&](std::size_t rank) { return parties.targets[rank % parties.targets.size()]; });
}

}  // namespace lanner
