#pragma once

#include <string>
#include <vector>

#include "core/traffic_class.h"
#include "sst/kernel_component.h"
#include "sst/merlin_port.h"

namespace lanner {

// The statistics of `MerlinFacing`, for SST_ELI_DOCUMENT_STATISTICS.
// clang-format off
#define LANNER_PACKET_STATISTICS                                                                  \
    {"packet_bytes", "Each packet that leaves for a Merlin link, by class", "bytes", 1},          \
    {"packet_latency", "Time from a packet's arrival over a Merlin link to its departure over "   \
                       "one, by class", "ps", 1},                                                 \
    {"departure_time", "Time at which each packet leaves for a Merlin link; the maximum is the "  \
                       "end of the traffic", "ps", 1}
// clang-format on

/// A kernel whose packets come and go over Merlin's links.
class MerlinFacing : public KernelComponent {
public:
    explicit MerlinFacing(SST::ComponentId_t id) : KernelComponent(id) {}

    void init(unsigned int phase) override;
    void setup() override;
    void complete(unsigned int phase) override;

    void add_port(const std::string& name, const MerlinPort::Offer& offer);
    MerlinPort& port(int index) { return ports_[index]; }
    int port_count() const { return static_cast<int>(ports_.size()); }

    /// A packet that stands in for `payload`, which holds or is `event`, from `time` on.
    Packet* admit(int port, merlin::RtrEvent& event, void* payload, Time time);
    /// Hands such a packet to the kernel.
    void arrive(int port, Event arrival);
    /// Counts a packet that leaves at `time`, frees it and returns its payload.
    void* release(Packet* packet, Time time);
    /// Counts a packet that leaves at `time`, and renews it for a switch of the same kernel.
    void pass_on(Packet& packet, Time time, Time arrival);
    void return_credit(int port, Time time, int queue, int flits);

protected:
    void register_statistics(const TrafficClasses& classes,
                             const std::string& latency_name = "packet_latency");

    /// Whether its switches are wormhole routers.
    bool has_worms() const { return has_worms_; }
    void set_has_worms(bool has_worms) { has_worms_ = has_worms; }

    // These take over the event.
    virtual void receive_packet(int port, SST::Event* event) = 0;
    virtual void route_untimed(int port, SST::Event* event) = 0;

    virtual void receive_credit(int port, int queue, int flits) = 0;

private:
    struct ClassStatistics {
        Statistic* bytes;
        Statistic* latency;
        Statistic* departure;
    };

    void count_departure(const Packet& packet, Time time);
    void receive(SST::Event* event, int port);
    void forward_untimed();
    void probe_nics(SST::Event* alarm);

    std::vector<MerlinPort> ports_;
    std::vector<Time> last_arrival_;
    std::vector<ClassStatistics> statistics_;
    bool has_statistics_ = false;
    bool has_worms_ = false;
    SST::Link* probe_link_ = nullptr;
};

}  // namespace lanner
