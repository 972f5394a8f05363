// The method of GPCNeT's load test. Chunduri et al., "GPCNeT: Designing a Benchmark Suite for
// Inducing and Measuring Contention in HPC Networks". Victims time three tests alone, start the
// congestors, time the tests again, and stop the congestors.
#include <algorithm>
#include <array>
#include <deque>
#include <numeric>

#include "core/random.h"
#include "workload/mpi/generated.h"

namespace lanner {
namespace {

enum class Role : std::uint8_t { alltoall, incast, put_incast, get_broadcast, victim };
constexpr std::size_t congestor_kinds = 4;

/// The ranks of one role that have the same place on their hosts, so that none talks within a host.
struct Team {
    Role role;
    Communicator communicator;
};

/// The tag of a congestor's last message, and of the victims' order to stop.
constexpr std::int64_t last_tag = 1;

class Gpcnet final : public Workload {
public:
    Gpcnet(const Params& params, const JobContext& context);

    std::uint32_t ranks() const override { return static_cast<std::uint32_t>(world.size()); }
    std::unique_ptr<Program> program(std::uint32_t rank) const override;
    void choose(Algorithms& /*algorithms*/, const Params& /*params*/) override {}
    const char* background_class_key() const override { return "congestor_class"; }
    bool is_background(std::uint32_t rank) const override {
        return teams_[places_[rank].team].role != Role::victim;
    }

    /// The rank of the job that starts and stops this congestor.
    int starter_of(std::uint32_t congestor) const {
        return static_cast<int>(victims.members[congestor % victims.members.size()]);
    }

    Communicator world;
    /// All of them, whatever their place on the host.
    Communicator victims;
    /// Random orders of a team of victims.
    std::vector<std::vector<int>> rings;
    std::int64_t latency_iterations;
    std::int64_t bandwidth_iterations;
    std::int64_t congestor_bytes;
    bool congestors_are_eager;
    Time settle_time;
    Time skew;
    std::uint64_t seed;

private:
    struct TeamPosition {
        std::size_t team;
        int in_team;
        int among_victims;
    };

    std::deque<Team> teams_;
    std::vector<TeamPosition> places_;
};

class Victim final : public Program {
public:
    Victim(const Gpcnet& job, std::uint32_t rank, Membership team, Membership victims)
        : job_(job), rank_(rank), team_(team), victims_(victims) {}

    void resume(Time now, ProgramTally& tally) override {
        if (timed_ != nullptr) tally.timings[timed_].add(now - began_);
        timed_ = nullptr;
        began_ = now;
    }

    /// One iteration of a test, or what stands between two tests.
    bool more(std::vector<Call>& calls) override {
        if (pass_ == passes) return false;
        if (iteration_ == 0 && !is_late_) barrier(calls);
        if (test_ == tests) {
            signal_congestors(calls);
            test_ = 0;
            ++pass_;
            return true;
        }
        const bool is_bandwidth = test_ == ring_bandwidth;
        is_late_ = is_bandwidth && !is_late_;
        if (is_late_) {
            fall_behind(Script(calls, team_));
            return true;
        }
        const std::int64_t measured =
            is_bandwidth ? job_.bandwidth_iterations : job_.latency_iterations;
        const std::int64_t warm_up = is_bandwidth ? 1 : measured;
        if (iteration_ >= warm_up) timed_ = names.at(pass_).at(test_);
        iterate(Script(calls, team_));
        if (is_bandwidth) barrier(calls);
        if (++iteration_ < warm_up + measured) return true;
        iteration_ = 0;
        if (test_ == allreduce || ++ring_ == job_.rings.size()) {
            ring_ = 0;
            ++test_;
        }
        return true;
    }

private:
    enum Test : std::uint8_t { ring_latency, ring_bandwidth, allreduce, tests };
    static constexpr std::size_t passes = 2;
    static constexpr std::array<std::array<const char*, tests>, passes> names = {
        {{"ring_latency alone", "ring_bandwidth alone", "allreduce alone"},
         {"ring_latency loaded", "ring_bandwidth loaded", "allreduce loaded"}}};

    /// Of all teams, so that none disturbs another's test with a later one.
    void barrier(std::vector<Call>& calls) const {
        Script(calls, victims_).collective("MPI_Barrier", Collective::barrier, victims_, 0);
    }

    /// Ranks in perfect step never meet at a link, so the least disturbance would look like harm.
    /// Both passes draw the same delays.
    void fall_behind(Script script) const {
        Random random(hash_of(job_.seed, ring_, iteration_), rank_, Purpose::arrivals);
        script.compute(static_cast<Time>(random.unit() * static_cast<double>(job_.skew)));
        script.wait_for_all(0);
    }

    void iterate(Script script) const {
        constexpr std::int64_t word = 8;
        constexpr std::int64_t block = std::int64_t{128} << 10;
        if (test_ == allreduce) {
            script.allreduce(word);
            return;
        }
        const bool is_bandwidth = test_ == ring_bandwidth;
        const std::vector<int>& ring = job_.rings[ring_];
        const std::size_t here = std::find(ring.begin(), ring.end(), team_.rank) - ring.begin();
        std::int64_t requests = 0;
        for (const bool sends : {false, true}) {
            for (int message = 0; message < (is_bandwidth ? 8 : 1); ++message) {
                for (const std::size_t step : {std::size_t{1}, ring.size() - 1}) {
                    script.start(sends, ring[(here + step) % ring.size()],
                                 is_bandwidth ? block : word, requests++);
                }
            }
        }
        script.wait_for_all(requests);
    }

    void signal_congestors(std::vector<Call>& calls) const {
        Script script(calls, {&job_.world, static_cast<int>(rank_)});
        const auto step = static_cast<std::uint32_t>(job_.victims.size());
        for (auto rank = static_cast<std::uint32_t>(victims_.rank); rank < job_.ranks();
             rank += step) {
            if (!job_.is_background(rank)) continue;
            script.blocking(true, static_cast<int>(rank), 0);
            calls.back().tag = pass_ == 0 ? 0 : last_tag;
        }
        if (pass_ == 0) script.compute(job_.settle_time);
        script.wait_for_all(0);
    }

    const Gpcnet& job_;
    std::uint32_t rank_;
    Membership team_;
    Membership victims_;
    std::size_t pass_ = 0;
    std::size_t test_ = 0;
    std::size_t ring_ = 0;
    std::int64_t iteration_ = 0;
    /// Whether its last calls were the delay before an iteration of the bandwidth test.
    bool is_late_ = false;
    /// The name of the timing that the calls now running count for; null if none.
    const char* timed_ = nullptr;
    Time began_ = 0;
};

/// Each waits for its own message, so the pressure comes from the number of ranks.
class Congestor final : public Program {
public:
    Congestor(const Gpcnet& job, std::uint32_t rank, Role role, Membership team)
        : job_(job), rank_(rank), role_(role), team_(team) {}

    void received(std::uint32_t context, std::int64_t tag) override {
        if (tag != last_tag) return;
        if (context == job_.world.context) {
            must_stop_ = true;
        } else {
            ++last_messages_;
        }
    }

    bool more(std::vector<Call>& calls) override {
        if (has_ended_) return false;
        Script world(calls, {&job_.world, static_cast<int>(rank_)});
        if (!has_started_) {
            has_started_ = true;
            world.blocking(false, job_.starter_of(rank_), 0);
            world.start(false, job_.starter_of(rank_), 0, 0);
            calls.back().tag = last_tag;
            return true;
        }
        has_ended_ = !(role_ == Role::alltoall ? exchange(calls)
                       : team_.rank == 0       ? serve(calls)
                                               : press(calls));
        if (has_ended_) world.wait_for_all(1);
        return true;
    }

private:
    int size() const { return team_.communicator->size(); }

    // These three append one step, and return whether more will follow.

    /// A round of a pairwise alltoall. Rank 0 tags all its messages of the last alltoall.
    bool exchange(std::vector<Call>& calls) {
        if (round_ == size()) {
            if (is_last_alltoall_ || last_messages_ > 0) return false;
            is_last_alltoall_ = team_.rank == 0 && must_stop_;
            round_ = 1;
        }
        const bool by_xor = (size() & (size() - 1)) == 0;
        const auto peer = [&](int step) {
            return by_xor ? team_.rank ^ round_ : (team_.rank + step) % size();
        };
        Script script(calls, team_);
        script.blocking(true, peer(round_), job_.congestor_bytes);
        calls.back().tag = is_last_alltoall_ ? last_tag : 0;
        calls.back().request = 1;
        script.blocking(false, peer(size() - round_), job_.congestor_bytes);
        calls.back().tag = any_tag;
        script.wait_for(1);
        ++round_;
        return true;
    }

    /// Rank 0 receives an incast, and has no part in puts and gets.
    bool serve(std::vector<Call>& calls) const {
        if (role_ != Role::incast || last_messages_ == size() - 1) return false;
        Script(calls, team_).blocking(false, any_source, job_.congestor_bytes);
        calls.back().tag = any_tag;
        return true;
    }

    bool press(std::vector<Call>& calls) const {
        Script(calls, team_).blocking(true, 0, job_.congestor_bytes);
        Call& call = calls.back();
        if (role_ == Role::incast) {
            call.tag = must_stop_ ? last_tag : 0;
            // An eager send could otherwise run ahead of the root without bound.
            call.is_acknowledged = job_.congestors_are_eager;
        } else {
            call.kind = role_ == Role::put_incast ? Call::Kind::put : Call::Kind::get;
            call.name = role_ == Role::put_incast ? "MPI_Put" : "MPI_Get";
        }
        return !must_stop_;
    }

    const Gpcnet& job_;
    std::uint32_t rank_;
    Role role_;
    Membership team_;
    int round_ = 1;
    int last_messages_ = 0;
    bool has_started_ = false;
    bool must_stop_ = false;
    bool is_last_alltoall_ = false;
    bool has_ended_ = false;
};

Gpcnet::Gpcnet(const Params& params, const JobContext& context)
    : latency_iterations(params.integer("latency_iterations")),
      bandwidth_iterations(params.integer("bandwidth_iterations")),
      congestor_bytes(params.integer("congestor_message")),
      congestors_are_eager(congestor_bytes <= params.integer("eager_limit")),
      settle_time(params.integer("settle_time")),
      skew(params.integer("skew")),
      seed(context.seed) {
    const std::size_t hosts = context.hosts.size();
    const auto per_host = static_cast<std::size_t>(params.integer("ranks_per_host"));
    if (hosts < 10) params.refuse("hosts", "GPCNeT needs 10 or more, and there are ", hosts);
    world = world_of(Generated::checked_ranks(params, static_cast<std::int64_t>(hosts * per_host)));
    victims.context = 1;

    Random random(context.seed, 0, Purpose::layout);
    std::vector<std::size_t> shuffled(hosts);
    std::iota(shuffled.begin(), shuffled.end(), 0);
    random.shuffle(shuffled);
    const std::size_t congestors = hosts * 4 / 5;
    for (std::uint32_t team = 0; team < (congestor_kinds + 1) * per_host; ++team)
        teams_.push_back({static_cast<Role>(team / per_host), {team + 2, {}}});
    places_.resize(ranks());
    for (std::size_t dealt = 0; dealt < hosts; ++dealt) {
        const std::size_t role = dealt < congestors ? dealt % congestor_kinds : congestor_kinds;
        for (std::size_t place = 0; place < per_host; ++place) {
            const auto rank = static_cast<std::uint32_t>(shuffled[dealt] * per_host + place);
            Communicator& team = teams_[role * per_host + place].communicator;
            places_[rank] = {role * per_host + place, team.size(), victims.size()};
            team.members.push_back(rank);
            if (dealt >= congestors) victims.members.push_back(rank);
        }
    }

    rings.assign(params.integer("rings"), std::vector<int>(hosts - congestors));
    for (std::vector<int>& ring : rings) {
        std::iota(ring.begin(), ring.end(), 0);
        random.shuffle(ring);
    }
}

std::unique_ptr<Program> Gpcnet::program(std::uint32_t rank) const {
    const TeamPosition& place = places_[rank];
    const Team& team = teams_[place.team];
    const Membership member{&team.communicator, place.in_team};
    if (team.role != Role::victim)
        return std::make_unique<Congestor>(*this, rank, team.role, member);
    return std::make_unique<Victim>(*this, rank, member, Membership{&victims, place.among_victims});
}

}  // namespace

LANNER_MODEL(JobModel, gpcnet) {
    return {
        {"gpcnet",
         "GPCNeT's load test: a fifth of the hosts time rings and an allreduce, alone and while "
         "the others congest the network.",
         MpiJob::parameters_after(
             {{"rings", Unit::integer, "10", "1..1000",
               "The random rings on which the victims run each ring test. GPCNeT has 30."},
              {"latency_iterations", Unit::integer, "20", "1..1000000",
               "The timed iterations of the allreduce, and of the latency test on each ring, after "
               "as many to warm up. GPCNeT has 200."},
              {"bandwidth_iterations", Unit::integer, "1", "1..1000000",
               "The timed iterations of the bandwidth test on each ring, after one to warm up. "
               "GPCNeT has 8."},
              {"congestor_class", Unit::class_name, "", "0..31",
               "The class of the congestors' messages. Unset, that of the victims: the job's."},
              {"congestor_message", Unit::size, "4KiB", "1B..2GiB",
               "The payload of each message of a congestor."},
              {"skew", Unit::time, "1us", "0ps..1s",
               "Each victim begins each iteration of the bandwidth test late by a random time of "
               "up to this, as real ranks are never in perfect step."},
              {"settle_time", Unit::time, "200us", "0ps..100s",
               "How long the congestors run before the victims begin their loaded tests."}})},
        Generated::job<Gpcnet>};
}

}  // namespace lanner
