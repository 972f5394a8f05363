#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/envelope.h"
#include "core/statistics.h"
#include "host/source.h"

namespace lanner {

/// What the ranks of one job did in one kernel.
struct ProgramTally {
    struct Finished {
        std::uint32_t rank;
        Time time;
    };

    struct Blocked {
        std::uint32_t rank;
        std::string reason;
    };

    std::uint64_t calls = 0;
    /// The keys are names that outlive the run.
    std::unordered_map<const char*, std::uint64_t> skipped;
    std::unordered_map<const char*, Histogram> collectives;
    std::vector<Finished> finished;
    std::vector<Blocked> blocked;
};

/// The ranks of one job on one host. Unlike a `Source`, they react to what arrives.
class Application {
public:
    virtual ~Application() = default;

    /// Files a message. It is acted on in the next `run`.
    virtual void receive(const Envelope& envelope, Time now) = 0;
    /// The last byte of a message will have left the NIC at `time`.
    virtual void sent(const Envelope& envelope, Time time) = 0;
    /// When it next has something to do; `never` if that depends on a message.
    virtual Time next_time() const = 0;
    virtual void run(Time now) = 0;
    virtual bool done() const = 0;
    /// Called once, when the run has ended.
    virtual void finish() = 0;
};

}  // namespace lanner
