#pragma once

#include <cstdint>

#include "core/kernel.h"

namespace lanner {

/// The side band over which a run without a duration learns that its finite jobs are over.
/// The news takes three equal legs: a host collects it, sends it, and the referee spreads the end.
struct SideBand {
    NodeId referee;
    /// From the last delivery to the end of the run.
    Time notice_delay;

    Time leg() const { return notice_delay / 3; }
};

/// Collects one host's progress on finite jobs and reports it to the referee.
class ProgressReporter {
public:
    ProgressReporter(Kernel& kernel, NodeId node, SideBand side_band)
        : kernel_(kernel), node_(node), side_band_(side_band) {}

    void message_taken(Time now);
    /// Where a source's next message lies; `never` closes the source.
    void source_waits_until(Time next, Time now);
    void packet_delivered(bool ends_message, Time now);
    /// Sends the report if it is due.
    void step(Time now);

private:
    void changed(Time now);

    Kernel& kernel_;
    NodeId node_;
    SideBand side_band_;
    Time report_at_ = never;
    std::int64_t closed_sources_ = 0;
    std::int64_t open_messages_ = 0;
    Time last_delivery_ = 0;
    Time last_creation_ = 0;
};

/// Ends the run when the finite jobs are over, or when they have made no progress for too long.
class Referee final : public Node {
public:
    Referee(Kernel& kernel, SideBand side_band, std::int64_t sources, Time stall_timeout);

    void step(Time now, Inbox inbox) override;
    void finish(Time /*end*/, Survey& /*survey*/) override {}

private:
    Time deadline() const;

    Kernel& kernel_;
    SideBand side_band_;
    Time stall_timeout_;
    std::int64_t open_sources_;
    /// Meaningful once every source has closed; until then deliveries may be reported first.
    std::int64_t open_messages_ = 0;
    Time last_delivery_ = 0;
    Time last_creation_ = 0;
    Time alarm_ = 0;
};

}  // namespace lanner
