#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "engine/network_config.h"
#include "sst/merlin_facing.h"

namespace lanner {

/// The hosts of a region on which SST endpoints sit, and the passage of their packets.
/// Merlin numbers them from 0, in the order of `external.hosts`.
///
/// SST's link to an endpoint is as short as can be. The cable's latency is added here.
class Endpoints {
public:
    Endpoints(MerlinFacing& component, const NetworkConfig& network, int region);

    /// How long before it is due the kernel learns of an endpoint's event; `never` without any.
    Time notice() const { return notice_; }
    int region_of(const merlin::RtrEvent& packet) const;

    /// The packets that endpoints here have sent, less those that they have got.
    std::int64_t under_way() const { return under_way_; }
    /// When one of them last sent or got a packet.
    Time last_activity() const { return last_activity_; }

    /// Of the endpoints here with packets that they have not read, the one that has read none for
    /// longest. `since` is `never` if there is none.
    struct Silence {
        int endpoint = 0;
        Time since = never;
    };
    Silence longest_silence() const;

    /// After the handshake.
    void warn_of_slow_nics() const;

    void receive_packet(int port, merlin::RtrEvent* event);
    void receive_credit(int port, int level, int flits);
    void carry(const Event& event);
    /// Passes an untimed packet to the endpoints here for which it is meant. It stays the caller's.
    void deliver_untimed(merlin::RtrEvent& packet);

private:
    /// Merlin counts credits by class and Lanner by lane. Both return them in the order in which
    /// they were spent, so a FIFO for each on one side tells what they are on the other.
    class CreditTranslator {
    public:
        void spend(int account, int other_side, int flits) {
            open_[account].push_back({other_side, flits});
        }

        /// Calls `returned(other_side, flits)` for each part.
        template <class Returned>
        void settle(int account, int flits, Returned&& returned) {
            auto& entries = open_[account];
            while (flits > 0 && !entries.empty()) {
                const int part = std::min(flits, entries.front().flits);
                returned(entries.front().other_side, part);
                flits -= part;
                entries.front().flits -= part;
                if (entries.front().flits == 0) entries.pop_front();
            }
        }

    private:
        struct Entry {
            int other_side;
            int flits;
        };

        std::unordered_map<int, std::deque<Entry>> open_;
    };

    struct Attached {
        NodeId node;
        Netlist::Plug plug;
        Time latency;
        CreditTranslator inbound;
        CreditTranslator outbound;
        /// Where the NIC is slower than the cable: when it has taken in the last packet.
        Time drained_at = 0;
        Mask classes_sent = 0;
        /// What it has got without returning the credit, and since when it has returned none.
        std::int64_t unread_flits = 0;
        Time silent_since = never;
    };

    bool has_slow_nic(int port) const;
    void note_class(Attached& from, int level) const;

    MerlinFacing& component_;
    const NetworkConfig& network_;
    Time notice_ = never;
    std::int64_t under_way_ = 0;
    Time last_activity_ = 0;
    std::vector<Attached> attached_;
    std::unordered_map<NodeId, int> port_of_node_;
};

}  // namespace lanner
