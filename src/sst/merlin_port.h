#pragma once

#include <string>
#include <vector>

#include "core/time.h"
#include "sst/headers.h"

namespace lanner {

/// A switch's end of a link that speaks Merlin's protocol: the handshake, and what it tells of
/// the peer. Credits count per virtual network towards a NIC, and per VC towards a router.
class MerlinPort {
public:
    static constexpr int unknown = -1;

    struct Offer {
        bool to_nic = false;
        /// The endpoint's for a NIC, else the switch's own.
        int id = 0;
        int port = 0;
        double bandwidth = 0;
        int flit_bytes = 0;
        /// How many virtual networks or VCs there are, and the flits that each may send here.
        int queues = 0;
        int credits = 0;
        /// The parameter that sets `credits`.
        const char* buffer_key = "";
        /// Whether worms cross the link, flit by flit.
        bool has_worms = false;
        /// SST's number of the component, by which Lanner's switches know each other.
        std::int64_t component = unknown;
        /// The router's vn_remap for this endpoint: for each virtual network, which of the
        /// endpoint's own it carries, or -1. Empty without one.
        std::vector<int> vn_remap{};
        /// Whether a wormhole router holds each packet back from this NIC until its tail.
        bool delivers_at_tail = false;
    };

    /// `link` is null on a port without a cable.
    MerlinPort(SST::Link* link, Offer offer);

    SST::Link* link() const { return link_; }
    const Offer& offer() const { return offer_; }
    /// The lower of both ends' rates, once the handshake is over.
    double bandwidth() const { return offer_.bandwidth; }
    Time wire_time(int flits) const { return FlitRate(offer_.flit_bytes, bandwidth()).time(flits); }
    int peer_credits(int queue) const { return std::max(0, peer_buffers_[queue]); }

    /// The router at the other end: its port and, if it is Lanner's, its component.
    int peer_port() const { return peer_port_; }
    std::int64_t peer_component() const { return peer_component_; }

    /// Phases 0 to 2 of the handshake.
    void shake_hands(unsigned int phase);
    /// The next untimed packet, or null. Files the peer's first credits on the way.
    SST::Event* receive_untimed();
    /// Repeats the handshake in simulated time for a NIC whose owner never called `init()`.
    void greet_silent_nic();

    /// Refuses a packet that the buffer on this side, or on the other, could never hold.
    void check_arrival(merlin::RtrEvent& packet) {
        if (!unmapped_vns_.empty()) check_is_mapped(packet);
        if (packet.getSizeInFlits() > offer_.credits && !offer_.has_worms)
            refuse_size(packet, offer_.credits, offer_.buffer_key, "");
    }
    void check_departure(merlin::RtrEvent& packet, int queue) const {
        if (packet.getSizeInFlits() > peer_buffers_[queue] && !offer_.has_worms)
            refuse_departure(packet, queue);
    }
    void note_credit(const merlin::credit_event& credit) {
        if (peer_buffers_[credit.vc] == not_yet_known) peer_buffers_[credit.vc] = credit.credits;
    }

    /// A stock NIC waits for ever, and in silence, with a packet larger than all its credit. If
    /// the link has been quiet since the last call, this lends it credit for `ticks`, so that
    /// such a packet comes out and is refused.
    void flush_out_oversize(SST::SimTime_t ticks);
    bool to_stock_nic() const { return to_stock_nic_; }
    void note_held(int flits) {
        held_flits_ += flits;
        was_used_ = true;
    }

    [[noreturn]] void refuse_size(merlin::RtrEvent& packet, int flits, const char* key,
                                  const std::string& whose) const;

private:
    static constexpr int not_yet_known = -1;

    std::vector<SST::Event*> introduction() const;
    void hear_introduction();
    /// The virtual network for one of the endpoint's own, or -1.
    int network_vn(int logical) const;
    void check_is_mapped(merlin::RtrEvent& packet) const;
    void refuse_departure(merlin::RtrEvent& packet, int queue) const;

    SST::Link* link_;
    Offer offer_;
    std::vector<int> peer_buffers_;
    /// Those of a stock NIC's virtual networks for which the router has none.
    std::vector<int> unmapped_vns_;
    int peer_port_ = 0;
    std::int64_t peer_component_ = unknown;
    bool silent_ = false;
    bool to_stock_nic_ = false;
    bool was_used_ = false;
    int held_flits_ = 0;
};

}  // namespace lanner
