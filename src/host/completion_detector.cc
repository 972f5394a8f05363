#include "host/completion_detector.h"

#include <algorithm>
#include <utility>

namespace lanner {
namespace {

enum Topic : std::uint8_t {
    closed_sources,
    open_messages,
    last_delivery,
    last_creation,
    finite_work,
    queue_wait
};

}  // namespace

void SideBand::report_wait(Kernel& kernel, WaitGraph::Queue queue, WaitGraph::Queue awaited,
                           Time now) const {
    // The two numbers take 80 bits, so the last 16 go in the port.
    kernel.send(Event::of(EventKind::side_band, now + leg(), detector,
                          static_cast<std::uint16_t>(awaited), queue_wait,
                          static_cast<std::int64_t>(queue << 24U | awaited >> 16U)));
}

void SideBand::report_finite_work(Kernel& kernel, WaitGraph::Queue queue, Time now) const {
    kernel.send(Event::of(EventKind::side_band, now + leg(), detector, 0, finite_work,
                          static_cast<std::int64_t>(queue)));
}

void ProgressReporter::message_taken(Time now) {
    ++open_messages_;
    changed(now);
}

void ProgressReporter::source_waits_until(Time next, Time now) {
    if (next == never) {
        ++closed_sources_;
        // Its last messages may have been suppressed, so that no delivery follows.
        last_delivery_ = now;
    } else {
        last_creation_ = std::max(last_creation_, next);
    }
    changed(now);
}

void ProgressReporter::packet_delivered(bool ends_message, Time now) {
    if (ends_message) --open_messages_;
    last_delivery_ = now;
    changed(now);
}

void ProgressReporter::changed(Time now) {
    if (report_at_ != never) return;
    report_at_ = now + side_band_.leg();
    kernel_.wake(Event::of(EventKind::wake_up, report_at_, node_));
}

void ProgressReporter::step(Time now) {
    if (now != report_at_) return;
    report_at_ = never;
    const auto report = [&](Topic topic, std::int64_t& figure) {
        if (figure == 0) return;
        kernel_.send(Event::of(EventKind::side_band, now + side_band_.leg(), side_band_.detector, 0,
                               topic, std::exchange(figure, 0)));
    };
    report(closed_sources, closed_sources_);
    report(open_messages, open_messages_);
    report(last_delivery, last_delivery_);
    report(last_creation, last_creation_);
}

CompletionDetector::CompletionDetector(Kernel& kernel, SideBand side_band, std::int64_t sources,
                                       Timeouts timeouts)
    : kernel_(kernel), side_band_(side_band), timeouts_(timeouts), open_sources_(sources) {
    kernel_.wake(Event::of(EventKind::wake_up, 0, side_band_.detector));
}

void CompletionDetector::step(Time now, Inbox inbox) {
    for (const Event& event : inbox) {
        if (event.kind == EventKind::side_band) file(event);
    }
    if (kernel_.end() != never) return;
    if (open_sources_ == 0 && open_messages_ == 0) {
        kernel_.end_everywhere(last_delivery_ + side_band_.notice_delay);
    } else if (now == alarm_) {
        alarm_ = watch(now);
        if (alarm_ == never) {
            kernel_.end_everywhere(now + side_band_.leg());
        } else {
            kernel_.wake(Event::of(EventKind::wake_up, alarm_, side_band_.detector));
        }
    }
}

void CompletionDetector::file(const Event& report) {
    const auto bits = static_cast<std::uint64_t>(report.value);
    switch (report.queue) {
        case closed_sources:
            open_sources_ -= report.value;
            break;
        case open_messages:
            open_messages_ += report.value;
            break;
        case last_delivery:
            last_delivery_ = std::max(last_delivery_, report.value);
            break;
        case last_creation:
            last_creation_ = std::max(last_creation_, report.value);
            break;
        case finite_work:
            waits_.add_finite_work(bits);
            break;
        default:
            waits_.add_wait(bits >> 24U, (bits & 0xffffffU) << 16U | report.port);
    }
}

Time CompletionDetector::watch(Time now) {
    const Time quiet = now - side_band_.notice_delay - std::max(last_delivery_, last_creation_);
    const Time period = divide_up<Time>(timeouts_.stall, 2);
    if (!std::exchange(is_inspecting_, false)) {
        if (quiet < period) return now + period - quiet;
        is_inspecting_ = true;
        for (NodeId node = 0; node < side_band_.detector; ++node)
            kernel_.send(Event::of(EventKind::inspection, now + side_band_.leg(), node));
        return now + 2 * side_band_.leg();
    }
    const WaitGraph waits = std::exchange(waits_, {});
    const bool has_nothing_to_send = open_messages_ == 0 && !waits.has_finite_work();
    if (quiet >= timeouts_.stall && (has_nothing_to_send || waits.finite_work_is_stuck()))
        return never;
    gave_up_ = quiet >= std::max(timeouts_.stall, timeouts_.slow);
    return gave_up_ ? never : now + period;
}

}  // namespace lanner
