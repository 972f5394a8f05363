#include <limits>

#include "workload/arrivals.h"
#include "workload/message_sizes.h"
#include "workload/pattern.h"
#include "workload/periods.h"

namespace lanner {
namespace {

constexpr std::int64_t endless = std::numeric_limits<std::int64_t>::max();

Process process_of(const std::string& arrivals) {
    if (arrivals == "bernoulli") return Process::bernoulli;
    return arrivals == "constant" ? Process::constant : Process::poisson;
}

class Synthetic final : public Job {
public:
    Synthetic(const Params& params, const JobContext& context)
        : pattern(make_pattern(params, "pattern", context)),
          later_pattern(params.has("later_pattern") ? make_pattern(params, "later_pattern", context)
                                                    : nullptr),
          change_at(params.integer_or("change_at", never)),
          process(process_of(params.choice("arrivals"))),
          load(params.number("load")),
          failures(load),
          sizes(params),
          periods(params),
          burst(params.text("arrivals") == "burst" ? params.integer("burst") : 1),
          messages(params.integer_or("messages", endless)),
          start(params.integer("start")),
          stop(params.integer_or("stop", never)),
          seed(context.seed),
          level(context.level),
          mtu(context.mtu) {
        if (periods.messages > 0) burst = std::min(burst, periods.messages);
        if (process == Process::bernoulli && load > 1) {
            params.refuse(
                "load",
                "Bernoulli arrivals cannot exceed 1; lower it, or set arrivals to \"poisson\"");
        }
        if (load == 0 && messages != endless)
            params.refuse("load", "at 0 the messages are never sent; raise it");
        if (params.has("later_pattern") != params.has("change_at")) {
            params.refuse(later_pattern ? "change_at" : "later_pattern",
                          "is missing; a change of pattern needs both later_pattern and change_at");
        }
        if (stop <= start) params.refuse("stop", "is not after start; make it later");
        for (std::uint32_t rank = 0; later_pattern && rank < context.hosts.size(); ++rank)
            part_time_senders += pattern->sends(rank) != later_pattern->sends(rank) ? 1 : 0;
        if (periods.messages == 0 || messages <= periods.messages || load == 0) return;
        // A burst that the turn cuts short takes the time of a whole one.
        const double bits =
            8 * sizes.mean() * static_cast<double>(divide_up(periods.messages, burst) * burst);
        for (const HostId host : context.hosts) {
            const double turn = bits * second / (load * context.uplink_of(host).bandwidth);
            longest_turn = std::max(longest_turn, turn / static_cast<double>(periods.period));
        }
    }

    std::vector<std::string> check() const override {
        constexpr double rounding = 1.001;
        std::vector<std::string> warnings;
        if (longest_turn > rounding) {
            warnings.push_back(concat(
                "at its load, messages_per_period take ", std::ceil(100 * longest_turn),
                "% of the period, so it never pauses and sends fewer; raise load or period"));
        }
        if (part_time_senders > 0) {
            warnings.push_back(
                concat("only one of its two patterns has ", part_time_senders,
                       " of its hosts send, but offered and accepted count them as senders "
                       "throughout; two jobs with stop and start would each count their own"));
        }
        return warnings;
    }

    bool finite() const override { return messages != endless || stop != never; }
    std::int64_t largest_message() const override { return sizes.largest(); }
    bool sends(std::uint32_t rank) const override {
        return pattern->sends(rank) || (later_pattern && later_pattern->sends(rank));
    }
    std::vector<int> levels() const override { return {level}; }
    void extend(JobTally& tally) const override {
        if (const auto bins = sizes.bins(); !bins.empty())
            tally.by_size = std::make_unique<SizeTally>(bins, mtu);
    }
    void install(std::uint32_t rank, const HostContext& context) const override;

    std::unique_ptr<Pattern> pattern;
    std::unique_ptr<Pattern> later_pattern;
    Time change_at;
    Process process;
    double load;
    Geometric failures;
    MessageSizes sizes;
    PeriodConfig periods;
    std::int64_t burst;
    std::int64_t messages;
    Time start;
    Time stop;
    std::uint64_t seed;
    int level;
    std::int64_t mtu;
    /// The mean time in which the slowest host creates a period's messages, in periods.
    double longest_turn = 0;
    /// The hosts that send under only one of the two patterns.
    int part_time_senders = 0;
};

class SyntheticSource final : public Source {
public:
    SyntheticSource(const Synthetic& job, std::uint32_t rank, const Uplink& uplink)
        : job_(job),
          rank_(rank),
          messages_left_(job.messages),
          arrivals_(job.process, job.load, job.failures,
                    job.sizes.mean() * static_cast<double>(job.burst), uplink,
                    Random(job.seed, rank, Purpose::arrivals)),
          random_(job.seed, rank, Purpose::destinations),
          size_draws_(job.seed, rank, Purpose::sampling) {
        begin_burst();
    }

    Time next_time() const override { return next_time_; }

    Message take() override {
        const Message message{next_time_, destination_, job_.sizes.draw(size_draws_)};
        if (--messages_left_ == 0) {
            next_time_ = never;
        } else if (--left_in_burst_ == 0) {
            begin_burst();
        }
        return message;
    }

private:
    /// Moves on to the next burst's time and length.
    void next_arrival() {
        if (unlikely(job_.periods.period > 0)) {
            next_time_ = job_.start + clock_.place(job_.periods, arrivals_);
            left_in_burst_ = clock_.admit(job_.periods, job_.burst);
        } else {
            next_time_ = job_.start + arrivals_.next();
            left_in_burst_ = job_.burst;
        }
    }

    void begin_burst() {
        next_arrival();
        const Pattern* pattern = job_.pattern.get();
        if (job_.later_pattern) pattern = pattern_after_silence();
        if (next_time_ >= job_.stop || pattern == nullptr) {
            next_time_ = never;
            return;
        }
        destination_ = pattern->destination(rank_, bursts_++, random_);
    }

    /// Skips the time in which the rank has nobody to send to. Null if that lasts for ever.
    const Pattern* pattern_after_silence() {
        if (next_time_ < job_.change_at && job_.pattern->sends(rank_)) return job_.pattern.get();
        while (next_time_ < job_.change_at) next_arrival();
        return job_.later_pattern->sends(rank_) ? job_.later_pattern.get() : nullptr;
    }

    const Synthetic& job_;
    std::uint32_t rank_;
    HostId destination_ = 0;
    Time next_time_ = never;
    std::int64_t messages_left_;
    std::int64_t left_in_burst_ = 0;
    std::uint64_t bursts_ = 0;
    Arrivals arrivals_;
    Random random_;
    Random size_draws_;
    PeriodClock clock_;
};

void Synthetic::install(std::uint32_t rank, const HostContext& context) const {
    context.host.add_source(context.first_account,
                            std::make_unique<SyntheticSource>(*this, rank, context.uplink));
}

}  // namespace

LANNER_MODEL(JobModel, synthetic) {
    const char* const patterns =
        "uniform|fixed|connections|permutation|bit_reversal|bit_complement|adversarial|hot_region|"
        "incast";
    return {
        {"synthetic",
         "Messages by a pattern of destinations, a process of arrivals and a choice of sizes.",
         {{"pattern", Unit::choice, "uniform", patterns, "Who sends to whom."},
          {"later_pattern", Unit::choice, "", patterns,
           "Replaces pattern for messages created from change_at on."},
          {"change_at", Unit::time, "", "0ps..10000s",
           "When later_pattern takes the place of pattern."},
          {"targets", Unit::hosts, "", "", "The hosts that receive. Unset, the job's own."},
          {"include_self", Unit::flag, "false", "",
           "Let a host send to itself, through its switch."},
          {"connections", Unit::integer, "32", "1..1000000",
           "For connections: how many targets each sender draws, once, and then serves in turn."},
          {"hot_share", Unit::number, "0.25", "0..1",
           "For hot_region: the share of messages aimed at the region."},
          {"hot_size", Unit::number, "0.125", "0..1",
           "For hot_region: the share of targets, from the first, that form it. It has at least "
           "one."},
          {"fan_in", Unit::integer, "", "1..16777216",
           "For incast: senders per receiver. Unset, all send to the job's first host."},
          {"arrivals", Unit::choice, "bernoulli", "bernoulli|poisson|constant|burst",
           "When messages are created."},
          {"burst", Unit::integer, "4", "1..1000000",
           "For burst: messages created at once, for one destination."},
          {"load", Unit::number, "0.5", "0..100",
           "What each sender offers, as a share of its link's rate."},
          {"message", Unit::size, "4KiB", "1B..2GiB", "The payload of each message."},
          {"sizes", Unit::size_distribution, "", "1B..2GiB",
           "In place of message: the sizes to draw from, each with its weight, as pairs or as a "
           "file of two columns."},
          {"size_cdf", Unit::size_distribution, "", "0B..2GiB",
           "In place of message: sizes, each with the share of messages that are no larger, as "
           "pairs or as a file of two columns. Sizes between two rows are equally likely."},
          {"period", Unit::time, "", "1ns..10000s",
           "Makes the job periodic: it sends at the start of each period, and then pauses."},
          {"on_time", Unit::time, "", "1ps..10000s",
           "For how long a periodic job creates messages in each period."},
          {"messages_per_period", Unit::integer, "", "1..1000000000000",
           "How many messages each sender of a periodic job creates in each period."},
          {"messages", Unit::integer, "", "1..1000000000000",
           "How many messages each sender creates. Unset, there is no bound."},
          {"start", Unit::time, "0ns", "0ps..10000s", "When the job begins."},
          {"stop", Unit::time, "", "1ps..10000s",
           "When the job creates no more messages. Unset, never."}}},
        JobModel::construct<Synthetic>};
}

}  // namespace lanner
