#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/message_header.h"
#include "core/statistics.h"
#include "host/source.h"

namespace lanner {

/// The intervals between the frames of one video stream, in the measured window.
struct StreamTally {
    std::uint32_t stream = 0;
    HostId source = 0;
    HostId destination = 0;
    std::uint64_t intervals = 0;
    std::uint64_t sum = 0;
    uint128 sum_of_squares = 0;
};

/// What the applications of one job did in one kernel.
struct ProgramTally {
    struct Finished {
        std::uint32_t rank;
        Time time;
    };

    /// Where one rank's time went.
    struct Spent {
        std::uint32_t rank = 0;
        Time computing = 0;
        Time point_to_point = 0;
        Time collectives = 0;
    };

    struct Blocked {
        std::uint32_t rank;
        /// The rank that it waits for; negative for any.
        std::int64_t peer;
        bool is_of_collective;
        /// Empty for a nonblocking collective's wait, which does not hold up the rank's call.
        std::string reason;
    };

    std::uint64_t calls = 0;
    /// The keys are names that outlive the run.
    std::unordered_map<const char*, std::uint64_t> skipped;
    /// When the measured window opens, in which the latencies of collectives count.
    Time warmup = 0;
    std::unordered_map<const char*, Histogram> collectives;
    std::unordered_map<const char*, std::uint64_t> collectives_in_warmup;
    /// How long ranks had been in those that the end of the run cut off.
    std::unordered_map<const char*, Histogram> open_collectives;
    /// What a benchmark has timed itself.
    std::unordered_map<const char*, Histogram> timings;
    std::vector<Finished> finished;
    std::vector<Spent> spent;
    std::vector<Blocked> blocked;
    /// By sending rank: the messages sent from this kernel, less those that ended in it. The sum
    /// over all kernels is what is in flight.
    std::vector<std::int64_t> under_way;

    struct Connections {
        std::uint64_t attempted = 0;
        std::uint64_t established = 0;
        std::uint64_t dropped = 0;
        /// Never attempted: by admission control, or for want of a VC at the sender.
        std::uint64_t refused = 0;
        /// Streams that gave up after their last attempt.
        std::uint64_t abandoned = 0;
        /// Established after a link between routers had turned them away from another target.
        std::uint64_t diverted = 0;
        Time last_established = 0;
    };

    Connections connections;
    std::vector<StreamTally> streams;
};

/// One job's ranks or streams on one host. Unlike a `Source`, they react to what arrives.
class Application {
public:
    virtual ~Application() = default;

    /// Files a message. It is acted on in the next `run`.
    virtual void receive(const MessageHeader& header, Time now) = 0;
    /// A message for it has been dropped.
    virtual void lost(const MessageHeader& /*header*/) {}
    /// The last byte of a message will have left the NIC at `time`.
    virtual void sent(const MessageHeader& header, Time time) = 0;
    /// When it next has something to do; `never` if that depends on a message.
    virtual Time next_time() const = 0;
    virtual void run(Time now) = 0;
    virtual bool done() const = 0;
    /// Called once, when the run has ended.
    virtual void finish(Time end) = 0;
};

}  // namespace lanner
