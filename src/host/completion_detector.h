#pragma once

#include <cstdint>

#include "host/wait_graph.h"
#include "kernel/kernel.h"

namespace lanner {

/// The side band over which a run without a duration learns that its finite jobs are over.
/// The news takes three equal legs: a host collects it, sends it, and the detector spreads the end.
struct SideBand {
    NodeId detector;
    /// From the last delivery to the end of the run.
    Time notice_delay;

    Time leg() const { return notice_delay / 3; }

    // The answers to an inspection. A queue's number has at most 40 bits.
    void report_wait(Kernel& kernel, WaitGraph::Queue queue, WaitGraph::Queue awaited,
                     Time now) const;
    void report_finite_work(Kernel& kernel, WaitGraph::Queue queue, Time now) const;
};

/// Collects one host's progress on finite jobs and reports it to the detector.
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

/// Ends the run when the finite jobs are over, or cannot finish.
///
/// While they deliver nothing, it inspects all nodes twice in each stall timeout. They are stalled
/// if they have nothing to send, or if a packet of theirs waits behind queues that never move.
class CompletionDetector final : public Node {
public:
    struct Timeouts {
        Time stall;
        /// After which it gives up on jobs that are only slow.
        Time slow;
    };

    CompletionDetector(Kernel& kernel, SideBand side_band, std::int64_t sources, Timeouts timeouts);

    void step(Time now, Inbox inbox) override;
    void finish(Time /*end*/, FinalStateVisitor& /*visitor*/) override {}

    bool gave_up() const { return gave_up_; }

private:
    void file(const Event& report);
    /// Returns when to look again; `never` to end the run.
    Time watch(Time now);

    Kernel& kernel_;
    SideBand side_band_;
    Timeouts timeouts_;
    std::int64_t open_sources_;
    /// Meaningful once every source has closed; until then deliveries may be reported first.
    std::int64_t open_messages_ = 0;
    Time last_delivery_ = 0;
    Time last_creation_ = 0;
    Time alarm_ = 0;
    bool is_inspecting_ = false;
    bool gave_up_ = false;
    WaitGraph waits_;
};

}  // namespace lanner
