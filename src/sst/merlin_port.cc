#include "sst/merlin_port.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "sst/events.h"
#include "sst/worm_event.h"

namespace lanner {

MerlinPort::MerlinPort(SST::Link* link, Offer offer)
    : link_(link), offer_(std::move(offer)), peer_buffers_(offer_.queues) {}

std::vector<SST::Event*> MerlinPort::introduction() const {
    const SST::UnitAlgebra bandwidth = bits_per_second(offer_.bandwidth);
    SST::Event* const rate = offer_.has_worms || offer_.delivers_at_tail
                                 ? handshake<WormGreeting>(Word::REPORT_BW, 0, bandwidth)
                                 : handshake(Word::REPORT_BW, 0, bandwidth);
    SST::Event* const id = handshake(Word::REPORT_ID, offer_.id);
    if (!offer_.to_nic) {
        // hr_router leaves this word's quantity at zero, and does not read it.
        const SST::UnitAlgebra component(std::to_string(offer_.component + 1));
        return {rate, id, handshake(Word::REPORT_PORT, offer_.port, component)};
    }
    const SST::UnitAlgebra flit(concat(8 * offer_.flit_bytes, "b"));
    return {rate, handshake(Word::REPORT_FLIT_SIZE, 0, flit), id};
}

void MerlinPort::shake_hands(unsigned int phase) {
    if (link_ == nullptr || silent_) return;
    if (phase == 0) {
        for (SST::Event* const word : introduction()) link_->sendUntimedData(word);
    } else if (phase == 1) {
        hear_introduction();
    }
    // A phase early towards routers: if no NIC speaks, nothing else would keep init going.
    if (phase == (offer_.to_nic ? 2 : 1)) {
        for (int queue = 0; queue < offer_.queues; ++queue) {
            link_->sendUntimedData(new merlin::credit_event(queue, offer_.credits));
        }
    }
}

void MerlinPort::hear_introduction() {
    const auto refuse = [&] {
        throw InputError(concat("port", offer_.port), "the topology expects a ",
                         offer_.to_nic ? "NIC" : "router",
                         " here, and the link leads to something else");
    };
    const auto expect = [&](Word::Commands command) {
        std::unique_ptr<Word> word(dynamic_cast<Word*>(link_->recvUntimedData()));
        if (word != nullptr && word->command != command) refuse();
        return word;
    };
    const auto rate = expect(Word::REPORT_BW);
    if (rate == nullptr) {
        if (!offer_.to_nic) refuse();
        silent_ = true;
        return;
    }
    offer_.bandwidth = std::min(offer_.bandwidth, rate->ua_value.getDoubleValue());
    if (!offer_.to_nic) {
        const auto port = expect(Word::REPORT_ID) ? expect(Word::REPORT_PORT) : nullptr;
        if (port == nullptr) refuse();
        peer_port_ = port->int_value;
        peer_component_ = port->ua_value.getRoundedValue() - 1;
        if (offer_.has_worms != (dynamic_cast<WormGreeting*>(rate.get()) != nullptr)) {
            throw InputError(
                concat("port", offer_.port),
                "joins a wormhole router to a packet "
                "switch, which cannot take a worm's single flits; use one kind throughout");
        }
        return;
    }
    to_stock_nic_ = dynamic_cast<NicGreeting*>(rate.get()) == nullptr;
    const auto wanted = expect(Word::REQUEST_VNS);
    if (wanted == nullptr) refuse();
    link_->sendUntimedData(handshake(Word::REQUEST_VNS, offer_.queues));
    for (int logical = 0; logical < wanted->int_value; ++logical) {
        int vn = network_vn(logical);
        if (to_stock_nic_ && (vn < 0 || vn >= offer_.queues)) {
            // The stock NIC would crash on sending there. This way its packet comes, and is
            // refused.
            unmapped_vns_.push_back(logical);
            vn = 0;
        }
        link_->sendUntimedData(handshake(Word::REQUEST_VNS, vn));
    }
}

int MerlinPort::network_vn(int logical) const {
    const std::vector<int>& map = offer_.vn_remap;
    if (map.empty()) return logical;
    const auto found = std::find(map.begin(), map.end(), logical);
    return found == map.end() ? -1 : static_cast<int>(found - map.begin());
}

void MerlinPort::check_is_mapped(merlin::RtrEvent& packet) const {
    const int logical = packet.getLogicalVN();
    // On any other virtual network, the NIC has followed a map of its own.
    if (packet.getRouteVN() != 0 ||
        std::count(unmapped_vns_.begin(), unmapped_vns_.end(), logical) == 0)
        return;
    if (offer_.vn_remap.empty()) {
        throw InputError("num_vns", "is ", offer_.queues, ", but endpoint ", offer_.id,
                         " sends on virtual network ", logical, "; raise it");
    }
    throw InputError("vn_remap", "has no entry ", logical, " for endpoint ", offer_.id,
                     ", which sends on that virtual network; add one");
}

SST::Event* MerlinPort::receive_untimed() {
    while (link_ != nullptr) {
        SST::Event* const event = link_->recvUntimedData();
        if (event == nullptr || type_of(event) != merlin::BaseRtrEvent::CREDIT) return event;
        const std::unique_ptr<merlin::credit_event> credit(
            static_cast<merlin::credit_event*>(event));
        if (credit->vc >= offer_.queues) {
            throw InputError("num_vns", "the peer on port", offer_.port,
                             " has more virtual networks or VCs; give all routers the same");
        }
        peer_buffers_[credit->vc] += credit->credits;
    }
    return nullptr;
}

void MerlinPort::greet_silent_nic() {
    if (!silent_) return;
    if (!offer_.vn_remap.empty()) {
        throw InputError("vn_remap", "cannot reach endpoint ", offer_.id,
                         ", which never calls init(); set vn_remap on its NIC");
    }
    for (SST::Event* const word : introduction()) link_->send(word);
    link_->send(handshake(Word::REQUEST_VNS, offer_.queues));
    for (int queue = 0; queue < offer_.queues; ++queue)
        link_->send(new merlin::credit_event(queue, offer_.credits));
    std::fill(peer_buffers_.begin(), peer_buffers_.end(), not_yet_known);
}

void MerlinPort::flush_out_oversize(SST::SimTime_t ticks) {
    constexpr int loan = 1 << 24;
    if (std::exchange(was_used_, false) || held_flits_ > 0 || !to_stock_nic_) return;
    for (int queue = 0; queue < offer_.queues; ++queue) {
        link_->send(new merlin::credit_event(queue, loan));
        link_->send(ticks, new merlin::credit_event(queue, -loan));
    }
}

void MerlinPort::refuse_departure(merlin::RtrEvent& packet, int queue) const {
    if (peer_buffers_[queue] == not_yet_known) return;
    const std::string peer =
        offer_.to_nic ? concat("endpoint ", offer_.id) : concat("the router on port", offer_.port);
    if (peer_buffers_[queue] > 0)
        refuse_size(packet, peer_buffers_[queue], "input_buf_size", " of " + peer);
    throw InputError(offer_.to_nic ? "vn_remap" : "num_vns", peer, " does not use virtual network ",
                     packet.getRouteVN(), ", on which endpoint ", packet.getTrustedSrc(),
                     " sends; give both ends the same");
}

void MerlinPort::refuse_size(merlin::RtrEvent& packet, int flits, const char* key,
                             const std::string& whose) const {
    throw InputError(key + whose, "its ", flits * offer_.flit_bytes,
                     "B for each queue cannot hold a ", packet.getSizeInFlits() * offer_.flit_bytes,
                     "B packet from endpoint ", packet.getTrustedSrc(),
                     "; raise it, or send smaller packets");
}

}  // namespace lanner
