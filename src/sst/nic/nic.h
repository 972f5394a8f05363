#pragma once

#include <deque>
#include <memory>
#include <set>
#include <vector>

#include "sst/counter_statistics.h"
#include "sst/declarations.h"
#include "sst/link_statistics.h"
#include "sst/nic/resequencer.h"
#include "sst/timebase.h"

// After SST's configuration.
#include <sst/core/shared/sharedArray.h>

namespace lanner {

/// Stands in for merlin.linkcontrol, with an arbiter at injection and delivery in order.
/// Its owner's virtual networks are called logical here; the network's are classes.
class Nic final : public SST::Interfaces::SimpleNetwork {
public:
    static const Parameters& parameters();

    SST_ELI_REGISTER_SUBCOMPONENT(
        Nic, "lanner", "nic", LANNER_ELI_VERSION,
        "A NIC with QoS and in-order delivery, in place of merlin.linkcontrol",
        SST::Interfaces::SimpleNetwork)
    LANNER_ELI_PARAMETERS(parameters(), "arbiter.")
    SST_ELI_DOCUMENT_PORTS({"rtr_port", "To a Lanner switch or region, or an hr_router", {}})
    LANNER_ELI_STATISTICS(
        Counted::stalls, {"sent_bytes", "Each packet that leaves, by class", "bytes", 1},
        {"received_bytes", "Each packet that is passed to the owner, by class", "bytes", 1},
        {"packet_latency",
         "Time from send() at a Lanner NIC until the packet is passed to the owner here, by class",
         "ps", 1},
        {"early_bytes", "Each packet that had to wait for an earlier one, by class", "bytes", 1},
        {"packet_latency_ns", "linkcontrol's packet_latency: from leaving a NIC to arriving here",
         "ns", 1},
        {"send_bit_count", "Each packet that leaves", "bits", 1},
        {"output_port_stalls", "Each time for which all waiting packets lack credit", "ticks", 1},
        {"idle_time", "Each time for which nothing waits or is sent", "ticks", 1})

    Nic(SST::ComponentId_t id, SST::Params& params, int logical_vns);

    void init(unsigned int phase) override;
    void setup() override;
    void complete(unsigned int phase) override;
    void finish() override;
    void serialize_order(SST::Core::Serialization::serializer& ser) override {
        refuse_checkpoint(*this, ser);
    }
    void sendUntimedData(Request* request) override;
    Request* recvUntimedData() override;

    bool spaceToSend(int vn, int bits) override;
    bool send(Request* request, int vn) override;
    bool requestToReceive(int vn) override { return !arrived_[vn].empty(); }
    Request* recv(int vn) override;
    void setNotifyOnReceive(HandlerBase* handler) override { on_receive_ = handler; }
    void setNotifyOnSend(HandlerBase* handler) override { on_send_ = handler; }

    bool isNetworkInitialized() const override { return arbiter_ != nullptr; }
    nid_t getEndpointID() const override { return remaps_ids_ ? logical_id_ : id_; }
    const SST::UnitAlgebra& getLinkBW() const override { return bandwidth_; }

private:
    struct Lane {
        std::deque<std::unique_ptr<NumberedPacket>> waiting;
        std::int64_t waiting_bits = 0;
        int credits = 0;
        /// The router's first credits: all that its buffer holds.
        int router_buffer = -1;
        bool checked = false;
        /// The owner's virtual networks that have found the buffer full.
        std::set<int> refused_vns;
    };

    struct ClassStatistics {
        Statistic* sent;
        Statistic* received;
        Statistic* latency;
        Statistic* early;
        CounterStatistics counters;
    };

    struct Arrived {
        std::unique_ptr<merlin::RtrEvent> packet;
        bool owes_credit;
    };

    // In nic_setup.cc.
    void configure_from(const Params& params, int logical_vns);
    void read_vn_remap(const Params& params, int logical_vns);
    void read_nid_map(const Params& params);
    void register_statistics();
    void hear(const Word& word);
    void hear_late(SST::Event* event);
    /// Completes the handshake, and returns the credits for the router.
    std::vector<SST::Event*> join_network();
    void file_credit(SST::Event* event);
    void receive_untimed();

    /// Refuses an endpoint that the job does not have.
    nid_t physical(nid_t logical);
    Lane& lane_of(int vn);
    void wake_sender();
    void trace(const merlin::RtrEvent& packet, Request::TraceType least, const char* what) const;
    void transmit(SST::Event* alarm);
    bool can_send(int level);

    SST::SimTime_t now_ns() const;
    void receive(SST::Event* event);
    void accept(SST::Event* event);
    void pass_up(merlin::RtrEvent* packet, bool owes_credit);
    void return_credit(merlin::RtrEvent& packet);
    /// Null for a class that the NIC did not know of when it was made.
    const ClassStatistics* statistics_of(merlin::RtrEvent& packet);

    Settings settings_;
    Timebase timebase_;
    SST::Link* link_ = nullptr;
    SST::Link* alarm_link_ = nullptr;
    /// Null where packets are passed up at their heads.
    SST::Link* tail_link_ = nullptr;

    SST::UnitAlgebra bandwidth_;
    std::int64_t input_bits_ = 0;
    std::int64_t output_bits_ = 0;
    int flit_bits_ = 0;
    FlitRate rate_;
    nid_t id_ = -1;
    nid_t logical_id_ = -1;
    nid_t job_size_ = 0;
    bool remaps_ids_ = false;
    SST::Shared::SharedArray<nid_t> id_map_;

    /// -1 for a virtual network that the owner does not use.
    std::vector<int> class_of_vn_;
    bool has_own_map_ = false;
    /// How many words on virtual networks the router has sent; the first is their number.
    int vn_words_ = 0;
    TrafficClasses classes_;
    std::unique_ptr<ArbiterConfig> arbiter_config_;
    std::unique_ptr<Arbiter> arbiter_;

    /// A deque, as it grows while lanes hold packets.
    std::deque<Lane> lanes_;
    bool alarm_set_ = false;
    bool was_idle_ = true;
    /// When the link's last packet ends. In SST's ticks, each packet's rounding would add up.
    Time free_at_ = 0;
    std::vector<std::deque<Arrived>> arrived_;
    Resequencer resequencer_;
    std::deque<std::unique_ptr<merlin::RtrEvent>> untimed_in_;
    std::vector<std::unique_ptr<Request>> untimed_out_;
    HandlerBase* on_receive_ = nullptr;
    HandlerBase* on_send_ = nullptr;
    std::vector<ClassStatistics> statistics_;
    bool lacks_statistics_ = false;
    Statistic* latency_ns_ = nullptr;
    LinkStatistics link_statistics_;
};

}  // namespace lanner
