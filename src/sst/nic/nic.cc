#include "sst/nic/nic.h"

#include <utility>

#include "arbiter/contest.h"
#include "arbiter/stalls.h"
#include "sst/trace.h"

namespace lanner {
namespace {

using Network = SST::Interfaces::SimpleNetwork;

/// A handler that returns false is dropped, but not one that it has set in the meantime.
void notify(Network::HandlerBase*& slot, int vn) {
    Network::HandlerBase* const handler = std::exchange(slot, nullptr);
    if (handler != nullptr && (*handler)(vn) && slot == nullptr) slot = handler;
}

}  // namespace

Network::nid_t Nic::physical(nid_t logical) {
    if (logical < 0 || (remaps_ids_ && logical >= job_size_)) {
        or_fatal(*this, [&] {
            throw InputError("destination", "the owner sends to endpoint ", logical,
                             ", which does not exist");
        });
    }
    return remaps_ids_ ? id_map_[static_cast<int>(logical)] : logical;
}

Nic::Lane& Nic::lane_of(int vn) {
    if (vn < 0 || vn >= static_cast<int>(class_of_vn_.size())) {
        throw InputError("vn_remap", "the owner sends on virtual network ", vn, ", but asked for ",
                         class_of_vn_.size());
    }
    if (class_of_vn_[vn] < 0) {
        throw InputError("vn_remap", "leaves out virtual network ", vn,
                         ", on which the owner sends; give it a class");
    }
    return lanes_[class_of_vn_[vn]];
}

const Nic::ClassStatistics* Nic::statistics_of(merlin::RtrEvent& packet) {
    const auto level = static_cast<std::size_t>(packet.getRouteVN());
    if (level < statistics_.size()) return &statistics_[level];
    if (std::exchange(lacks_statistics_, true) || statistics_.empty()) return nullptr;
    const ClassStatistics& first = statistics_.front();
    if (is_enabled(first.sent) || is_enabled(first.received) || is_enabled(first.latency) ||
        is_enabled(first.early)) {
        warn_once(concat("classes: a NIC's statistics by class leave out class ", level,
                         "; give the NIC a name for every class"));
    }
    return nullptr;
}

void Nic::trace(const merlin::RtrEvent& packet, Request::TraceType least, const char* what) const {
    if (packet.getTraceType() < least) return;
    print_trace(packet, timebase_.time(getCurrentSimCycle()), concat(getName(), " ", what));
}

bool Nic::spaceToSend(int vn, int bits) {
    return or_fatal(*this, [&] {
        if (bits > output_bits_) {
            throw InputError("output_buf_size", "its ", output_bits_ / 8, "B cannot hold a ",
                             divide_up(bits, 8), "B packet; raise it, or send smaller packets");
        }
        Lane& lane = lane_of(vn);
        const bool fits = lane.waiting_bits + bits <= output_bits_;
        if (!fits) lane.refused_vns.insert(vn);
        return fits;
    });
}

bool Nic::send(Request* request, int vn) {
    if (!spaceToSend(vn, static_cast<int>(request->size_in_bits))) return false;
    request->vn = vn;
    request->dest = physical(request->dest);
    auto packet = std::make_unique<NumberedPacket>(request, id_, class_of_vn_[vn]);
    packet->created = timebase_.time(getCurrentSimCycle());
    resequencer_.number(*packet);
    Lane& lane = lane_of(vn);
    lane.waiting_bits += packet->getSizeInBits();
    trace(*packet, Request::ROUTE, "queues it");
    link_statistics_.queued(getCurrentSimCycle());
    lane.waiting.push_back(std::move(packet));
    wake_sender();
    return true;
}

// As in linkcontrol, an idle NIC starts a flit time later; packets sent together then contend.
void Nic::wake_sender() {
    if (isNetworkInitialized() && !std::exchange(alarm_set_, true)) {
        alarm_link_->send(timebase_.ticks(rate_.time(1)), nullptr);
    }
}

bool Nic::can_send(int level) {
    Lane& lane = lanes_[level];
    if (lane.waiting.empty()) return false;
    if (!std::exchange(lane.checked, true)) require_service(*arbiter_config_, classes_, level);
    NumberedPacket& head = *lane.waiting.front();
    head.computeSizeInFlits(flit_bits_);
    if (lane.router_buffer >= 0 && head.getSizeInFlits() > lane.router_buffer) {
        throw InputError("input_buf_size of the router", "its ",
                         lane.router_buffer * flit_bits_ / 8, "B cannot hold a ", bytes_of(head),
                         "B packet; raise it, or send smaller packets");
    }
    return head.getSizeInFlits() <= lane.credits;
}

void Nic::transmit(SST::Event* /*alarm*/) {
    Contest<int> contest;
    contest.begin(timebase_.time(getCurrentSimCycle()), was_idle_);
    for (int level = 0; level < static_cast<int>(lanes_.size()); ++level) {
        if (!or_fatal(*this, [&] { return can_send(level); })) continue;
        contest.enter(level, level, 0, [&] {
            NumberedPacket& head = *lanes_[level].waiting.front();
            return Contenders::Head::of_packet(bytes_of(head), head.getSizeInFlits(),
                                               rate_.time(head.getSizeInFlits()), level,
                                               head.created);
        });
    }
    if (was_idle_) free_at_ = timebase_.time(getCurrentSimCycle());
    was_idle_ = contest.entered() == 0;
    alarm_set_ = !was_idle_;
    if (was_idle_) return;

    const int level = or_fatal(*this, [&] { return contest.decide(*arbiter_); });
    if (const Stalls* const stalls = arbiter_->stalls()) {
        stalls->report(level, [&](const Counter& counter, int of) {
            if (of < static_cast<int>(statistics_.size()))
                statistics_[of].counters.add(counter.index);
        });
    }
    Lane& lane = lanes_[level];
    NumberedPacket* packet = lane.waiting.front().release();
    lane.waiting.pop_front();
    lane.waiting_bits -= packet->getSizeInBits();
    lane.credits -= packet->getSizeInFlits();
    if (const auto* counters = statistics_of(*packet)) counters->sent->addData(bytes_of(*packet));
    if (packet->getTrustedSrc() != id_) packet = packet->resent_from(id_, flit_bits_);
    packet->setInjectionTime(now_ns());
    const int vn = packet->getLogicalVN();
    free_at_ += rate_.time(packet->getSizeInFlits());
    const SST::SimTime_t length = timebase_.ticks(free_at_) - getCurrentSimCycle();
    alarm_link_->send(length, nullptr);
    // The flit time that an idle NIC waits is no stall.
    link_statistics_.sent(*packet, getCurrentSimCycle(), length, timebase_.ticks(rate_.time(1)));
    trace(*packet, Request::FULL, "sends it");
    link_->send(packet);
    notify(on_send_, vn);
    // Virtual networks of one class share its buffer.
    for (const int other : std::exchange(lane.refused_vns, {})) {
        if (other != vn) notify(on_send_, other);
    }
}

// SST's own getCurrentSimTimeNano() is wrong under ticks of over a nanosecond.
SST::SimTime_t Nic::now_ns() const {
    return static_cast<SST::SimTime_t>(timebase_.time(getCurrentSimCycle()) / nanosecond);
}

void Nic::receive(SST::Event* event) {
    if (type_of(event) == merlin::BaseRtrEvent::CREDIT) {
        const Lane& lane = lanes_[static_cast<merlin::credit_event*>(event)->vc];
        file_credit(event);
        if (!lane.waiting.empty()) wake_sender();
    } else if (type_of(event) == merlin::BaseRtrEvent::PACKET && tail_link_ == nullptr) {
        accept(event);
    } else if (type_of(event) == merlin::BaseRtrEvent::PACKET) {
        tail_link_->send(
            timebase_.ticks(rate_.time(static_cast<merlin::RtrEvent*>(event)->getSizeInFlits())),
            event);
    } else {
        hear_late(event);
    }
}

void Nic::accept(SST::Event* event) {
    const auto& arrival = *static_cast<merlin::RtrEvent*>(event);
    if (is_enabled(latency_ns_)) latency_ns_->addData(now_ns() - arrival.getInjectionTime());
    trace(arrival, Request::FULL, "receives it");
    auto* packet = dynamic_cast<NumberedPacket*>(event);
    if (packet == nullptr) {
        pass_up(static_cast<merlin::RtrEvent*>(event), true);
    } else if (resequencer_.is_next(*packet)) {
        for (bool owes_credit = true; packet != nullptr; owes_credit = false) {
            pass_up(std::exchange(packet, resequencer_.advance(*packet)), owes_credit);
        }
    } else {
        // If early packets kept their credit, they could shut out the one that they wait for.
        return_credit(*packet);
        if (const auto* counters = statistics_of(*packet))
            counters->early->addData(bytes_of(*packet));
        resequencer_.hold(packet);
    }
}

void Nic::pass_up(merlin::RtrEvent* packet, bool owes_credit) {
    const int vn = packet->getLogicalVN();
    if (vn >= static_cast<int>(arrived_.size())) {
        or_fatal(*this, [&] {
            throw InputError("vn_remap", "endpoint ", packet->getTrustedSrc(),
                             " sends on its virtual network ", vn, ", but the owner here has ",
                             arrived_.size());
        });
    }
    if (const auto* counters = statistics_of(*packet)) {
        counters->received->addData(bytes_of(*packet));
        if (const auto* numbered = dynamic_cast<NumberedPacket*>(packet)) {
            counters->latency->addData(timebase_.time(getCurrentSimCycle()) - numbered->created);
        }
    }
    arrived_[vn].push_back({std::unique_ptr<merlin::RtrEvent>(packet), owes_credit});
    notify(on_receive_, vn);
}

Network::Request* Nic::recv(int vn) {
    if (arrived_[vn].empty()) return nullptr;
    const Arrived first = std::move(arrived_[vn].front());
    arrived_[vn].pop_front();
    if (first.owes_credit) return_credit(*first.packet);
    trace(*first.packet, Request::ROUTE, "hands it to its owner");
    Request* const request = first.packet->takeRequest();
    if (remaps_ids_) request->dest = logical_id_;
    return request;
}

void Nic::return_credit(merlin::RtrEvent& packet) {
    link_->send(new merlin::credit_event(packet.getRouteVN(), packet.getSizeInFlits()));
}

}  // namespace lanner
