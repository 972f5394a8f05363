#include "core/kernel.h"

#include <algorithm>
#include <utility>

namespace lanner {
namespace {

constexpr auto runs_after = [](const Event& one, const Event& other) {
    return one.time != other.time ? one.time > other.time : one.rank() > other.rank();
};

}  // namespace

Kernel::Kernel(NodeId nodes, Time lookahead, Time horizon, Districts districts, Outlet* outlet)
    : district_of_(std::move(districts.of_node)),
      window_(districts.window),
      outlet_(outlet),
      nodes_(nodes),
      due_(1),
      last_due_(nodes),
      active_(nodes + 1) {
    district_of_.resize(nodes);
    const std::uint32_t last = *std::max_element(district_of_.begin(), district_of_.end());
    for (std::uint32_t district = 0; district <= last; ++district)
        wheels_.emplace_back(lookahead, horizon);
}

void Kernel::end_everywhere(Time end) {
    end_at(end);
    if (outlet_ != nullptr) outlet_->announce_end(end);
}

void Kernel::run_until(Time limit) {
    while (reached_ < std::min(limit, end_)) {
        Time first = never;
        for (const TimingWheel& wheel : wheels_) first = std::min(first, wheel.first_slot());
        const Time start = std::max(reached_, first);
        window_end_ = std::min({limit, end_, start + window_});
        const Time reached = reached_;
        for (TimingWheel& wheel : wheels_) {
            reached_ = reached;
            run_district(wheel, window_end_);
        }
    }
}

void Kernel::run_district(TimingWheel& wheel, Time limit) {
    while (reached_ < std::min(limit, end_)) {
        const Time stop = std::min(limit, end_);
        const Time slot = std::min(wheel.first_slot(), stop);
        reached_ = std::min(slot + wheel.width(), stop);
        if (slot == never) break;
        wheel.turn_to(slot);
        const std::size_t active = gather_slot(wheel);
        reorder(active_.data(), active_.data() + active);
        for (std::size_t at = 0; at < active; ++at) run_node(active_[at]);
    }
}

Time Kernel::next_time() const {
    Time first = never;
    for (const TimingWheel& wheel : wheels_) first = std::min(first, wheel.first_event());
    return first;
}

std::size_t Kernel::gather_slot(TimingWheel& wheel) {
    due_.resize(1);
    std::size_t active = 0;
    wheel.drain([&](const Event& event) {
        if (event.time >= reached_) {
            wheel.push(event);
            return;
        }
        const std::uint32_t previous =
            std::exchange(last_due_[event.node], static_cast<std::uint32_t>(due_.size()));
        due_.push_back({event, previous});
        active_[active] = event.node;
        active += previous == 0 ? 1 : 0;
    });
    return active;
}

void Kernel::run_node(NodeId id) {
    Node& node = *nodes_[id];
    const Due& last = due_[std::exchange(last_due_[id], 0)];
    if (last.previous == 0) {
        node.step(last.event.time, {&last.event, &last.event + 1});
    } else {
        for (const Due* due = &last; due != due_.data(); due = &due_[due->previous]) {
            own_.push_back(due->event);
        }
        std::sort(own_.begin(), own_.end(), runs_after);
    }
    while (!own_.empty()) {
        const Time now = own_.back().time;
        inbox_.clear();
        for (; !own_.empty() && own_.back().time == now; own_.pop_back()) {
            inbox_.push_back(own_.back());
        }
        node.step(now, {inbox_.data(), inbox_.data() + inbox_.size()});
    }
}

void Kernel::insert_own(Event event) {
    own_.insert(std::upper_bound(own_.begin(), own_.end(), event, runs_after), event);
}

void Kernel::finish(Time end, Survey& survey) {
    for (const auto& node : nodes_) {
        if (node != nullptr) node->finish(end, survey);
    }
}

std::uint64_t Kernel::packets_on_links() const {
    std::uint64_t packets = 0;
    for (const TimingWheel& wheel : wheels_) {
        wheel.for_each([&](const Event& event) {
            packets += event.kind == EventKind::packet && event.packet->is_tallied() ? 1 : 0;
        });
    }
    return packets;
}

}  // namespace lanner
