#include "host/referee.h"

#include <algorithm>
#include <utility>

namespace lanner {
namespace {

enum Topic : std::uint8_t { closed_sources, open_messages, last_delivery, last_creation };

}  // namespace

void ProgressReporter::message_taken(Time now) {
    ++open_messages_;
    changed(now);
}

void ProgressReporter::source_waits_until(Time next, Time now) {
    if (next == never) {
        ++closed_sources_;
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
        kernel_.send(Event::of(EventKind::notice, now + side_band_.leg(), side_band_.referee, topic,
                               0, std::exchange(figure, 0)));
    };
    report(closed_sources, closed_sources_);
    report(open_messages, open_messages_);
    report(last_delivery, last_delivery_);
    report(last_creation, last_creation_);
}

Referee::Referee(Kernel& kernel, SideBand side_band, std::int64_t sources, Time stall_timeout)
    : kernel_(kernel),
      side_band_(side_band),
      stall_timeout_(stall_timeout),
      open_sources_(sources) {
    kernel_.wake(Event::of(EventKind::wake_up, 0, side_band_.referee));
}

Time Referee::deadline() const {
    return std::max(last_delivery_, last_creation_) + stall_timeout_ + side_band_.notice_delay;
}

void Referee::step(Time now, Inbox inbox) {
    for (const Event& event : inbox) {
        if (event.kind != EventKind::notice) continue;
        if (event.port == closed_sources) open_sources_ -= event.value;
        if (event.port == open_messages) open_messages_ += event.value;
        if (event.port == last_delivery) last_delivery_ = std::max(last_delivery_, event.value);
        if (event.port == last_creation) last_creation_ = std::max(last_creation_, event.value);
    }
    if (kernel_.end() != never) return;
    if (open_sources_ == 0 && open_messages_ == 0) {
        kernel_.end_everywhere(last_delivery_ + side_band_.notice_delay);
    } else if (now >= deadline()) {
        kernel_.end_everywhere(now + side_band_.leg());
    } else if (now == alarm_) {
        alarm_ = deadline();
        kernel_.wake(Event::of(EventKind::wake_up, alarm_, side_band_.referee));
    }
}

}  // namespace lanner
