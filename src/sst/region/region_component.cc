// One region of an experiment's network, in a kernel of its own.
#include <memory>
#include <utility>
#include <vector>

#include "engine/districts.h"
#include "engine/progress.h"
#include "engine/records.h"
#include "sst/counter_statistics.h"
#include "sst/declarations.h"
#include "sst/events.h"
#include "sst/region/endpoints.h"
#include "sst/region/region_statistics.h"

namespace lanner {

class RegionComponent final : public MerlinFacing {
public:
    static const Parameters& parameters() {
        static const Parameters declared = {
            {"netlist", Unit::text, Parameter::required, "",
             "The file that the Python package wrote for the run."},
            {"records", Unit::text, Parameter::required, "",
             "The file to write at the end, for lanner collect."},
            {"index", Unit::integer, "0", "0..16777216", "Which region this is."},
            {"regions", Unit::integer, "1", "1..16777216",
             "How many regions the network is cut into."},
            {"window", Unit::time, "1us", "1ps..1s",
             "How far the region runs ahead of SST's clock."},
            {"progress", Unit::flag, "false", "", "Print the time reached, for lanner run."},
        };
        return declared;
    }

    SST_ELI_REGISTER_COMPONENT(
        RegionComponent, "lanner", "region", LANNER_ELI_VERSION,
        "Switches and hosts of an experiment; made by build_in_sst and ExperimentTopology",
        COMPONENT_CATEGORY_NETWORK)
    LANNER_ELI_PARAMETERS(parameters())
    SST_ELI_DOCUMENT_PORTS({"region%d", "To the region of that index", {"lanner.Batch"}},
                           {"endpoint%d", "To the NIC of the SST endpoint of that number", {}})
    LANNER_ELI_STATISTICS(
        Counted::all, LANNER_PACKET_STATISTICS,
        {"job_bytes", "What the experiment's jobs deliver here, by class", "bytes", 1},
        {"job_latency",
         "Latency of each measured message of the experiment's jobs, to 0.4%, by class", "ps", 1})

    RegionComponent(SST::ComponentId_t id, SST::Params& params) : MerlinFacing(id) {
        const Settings settings = settings_of(params);
        warn_of_unknown(settings, ELI_getParams(), "lanner.region");
        or_fatal(*this, [&] { build(Params(settings, "", parameters())); });
    }

    void init(unsigned int phase) override {
        MerlinFacing::init(phase);
        relay_untimed();
    }

    void complete(unsigned int phase) override {
        MerlinFacing::complete(phase);
        relay_untimed();
    }

    void setup() override {
        MerlinFacing::setup();
        endpoints_->warn_of_slow_nics();
        run_by(0);
    }

    void finish() override {
        const Time end = std::min(kernel().end(), std::max(reached_, now()));
        const auto [silent, since] = endpoints_->longest_silence();
        const std::vector<Figure> figures = {
            {"silent_endpoint", silent},
            {"silent_for", since == never ? -1 : std::max<Time>(0, end - since)},
            {"endpoint_packets", endpoints_->under_way()},
            {"endpoint_activity", endpoints_->last_activity()},
            {"ran_dry", end_of_run() == never ? 1 : 0}};
        or_fatal(*this, [&] { write_records(*region_, end, exports_, records_, figures); });
        statistics_->catch_up();
    }

private:
    struct Neighbour {
        SST::Link* link = nullptr;
        std::unique_ptr<Batch> batch;
    };

    void build(const Params& params) {
        index_ = static_cast<int>(params.integer("index"));
        records_ = params.text("records");
        shows_progress_ = params.flag("progress");
        netlist_ = std::make_unique<Netlist>(params.text("netlist"));
        network_ = std::make_unique<NetworkConfig>(*netlist_);
        set_has_worms(network_->switch_config->moves_flits());
        endpoints_ = std::make_unique<Endpoints>(*this, *network_, index_);
        const Time window = params.integer("window");
        make_kernel(network_->kernel_nodes(), network_->lookahead(), network_->horizon(), window,
                    districts_of(*network_, index_, window));
        if (window > endpoints_->notice()) params.refuse("window", "is longer than a host's link");
        region_ = std::make_unique<Region>(*network_, index_, kernel());

        neighbours_.resize(params.integer("regions"));
        for (std::size_t other = 0; other < neighbours_.size(); ++other) {
            const std::string name = concat("region", other);
            if (!isPortConnected(name)) continue;
            neighbours_[other].link =
                configureLink(name, tick(), handler<&RegionComponent::receive_batch>(this));
        }
        register_statistics(network_->classes);
        statistics_ = std::make_unique<RegionStatistics>(
            *region_, [&](const char* name, const std::string& of_class) {
                return registerStatistic<std::uint64_t>(name, of_class);
            });
        statistics_link_ = configureSelfLink("statistics", tick(),
                                             handler<&RegionComponent::update_statistics>(this));
        // With endpoints, they decide when the run ends.
        if (!network_->endpoints.empty()) return;
        end_link_ = configureSelfLink("end", tick(), handler<&RegionComponent::end>(this));
        registerAsPrimaryComponent();
        primaryComponentDoNotEndSim();
    }

    Batch& batch_for(int region) {
        Neighbour& neighbour = neighbours_[region];
        if (neighbour.batch == nullptr) {
            neighbour.batch = std::make_unique<Batch>();
            addressed_.push_back(region);
        }
        return *neighbour.batch;
    }

    void carry(const Event& event) override {
        const int region = netlist_->region(event.node);
        if (region == index_) {
            endpoints_->carry(event);
            return;
        }
        Batch& batch = batch_for(region);
        batch.events.push_back(event);
        if (event.kind != EventKind::packet) return;
        batch.packets.push_back(*event.packet);
        exports_.sent(event, reached_);
        if (Monitor* const monitor = region_->monitor())
            batch.wire_times.push_back(monitor->hand_over(*event.packet));
        if (event.packet->is_foreign) {
            batch.payload.push_back(static_cast<merlin::RtrEvent*>(event.packet->payload));
        } else if (MessageHeader* const header = event.packet->header()) {
            batch.headers.push_back(*header);
            kernel().headers().give(header);
        }
        kernel().packets().give(event.packet);
    }

    void announce_end(Time end) override {
        for (int other = 0; other < static_cast<int>(neighbours_.size()); ++other) {
            if (other != index_) batch_for(other).end = end;
        }
    }

    void receive_batch(SST::Event* received) {
        const std::unique_ptr<Batch> batch(static_cast<Batch*>(received));
        auto packet = batch->packets.begin();
        auto header = batch->headers.begin();
        auto payload = batch->payload.begin();
        auto wire_time = batch->wire_times.begin();
        Time first = batch->end;
        for (Event event : batch->events) {
            if (event.kind == EventKind::packet) {
                *(event.packet = kernel().packets().take()) = *packet++;
                exports_.received(*event.packet);
                if (Monitor* const monitor = region_->monitor())
                    monitor->take_over(*event.packet, *wire_time++);
                if (event.packet->is_foreign) {
                    event.packet->payload = std::exchange(*payload++, nullptr);
                } else if (event.packet->has_header) {
                    event.packet->payload = &(*kernel().headers().take() = *header++);
                }
            }
            first = std::min(first, event.time);
            kernel().send(event);
        }
        kernel().end_at(batch->end);
        if (!has_ended_) run_by(first);
    }

    Time window_done(Time limit) override {
        reached_ = limit;
        for (const int region : addressed_)
            neighbours_[region].link->send(neighbours_[region].batch.release());
        addressed_.clear();
        // A tick early, so that output which SST writes at the window's end has all of it.
        if (statistics_->any_enabled()) statistics_link_->send(ticks_until(limit) - 1, nullptr);
        if (shows_progress_) progress_.reached(limit);
        if (limit >= next_silence_check_) check_silence(limit);
        if (limit < kernel().end()) return std::min(kernel().next_time(), kernel().end());
        has_ended_ = true;
        end_link_->send(ticks_until(std::max(now(), kernel().end())), nullptr);
        return never;
    }

    /// The experiment's jobs would keep SST running for ever beside endpoints that are stuck.
    void check_silence(Time time) {
        const Time timeout = netlist_->integer("run.stall_timeout");
        const auto [endpoint, since] = endpoints_->longest_silence();
        next_silence_check_ = time + timeout;
        if (network_->jobs.empty() || since > time - timeout) return;
        next_silence_check_ = never;
        warn_once(concat("endpoint ", endpoint,
                         " has read none of its packets for run.stall_timeout; "
                         "if it is stuck, only SST's --stop-at will end this run"));
    }

    void update_statistics(SST::Event* /*alarm*/) { statistics_->catch_up(); }

    void end(SST::Event* /*alarm*/) { primaryComponentOKToEndSim(); }

    void receive_packet(int port, SST::Event* event) override {
        endpoints_->receive_packet(port, static_cast<merlin::RtrEvent*>(event));
    }

    void receive_credit(int port, int level, int flits) override {
        endpoints_->receive_credit(port, level, flits);
    }

    void route_untimed(int /*port*/, SST::Event* event) override { spread_untimed(index_, event); }

    void relay_untimed() {
        for (int other = 0; other < static_cast<int>(neighbours_.size()); ++other) {
            if (neighbours_[other].link == nullptr) continue;
            while (SST::Event* const event = neighbours_[other].link->recvUntimedData())
                spread_untimed(other, event);
        }
    }

    /// Untimed packets pass through region 0, which has a link to every other.
    void spread_untimed(int from, SST::Event* event) {
        const std::unique_ptr<merlin::RtrEvent> packet(static_cast<merlin::RtrEvent*>(event));
        endpoints_->deliver_untimed(*packet);
        const bool to_all = packet->getDest() == merlin::UNTIMED_BROADCAST_ADDR;
        const int target = to_all ? -1 : endpoints_->region_of(*packet);
        if (index_ != 0) {
            if (from == index_ && target != index_)
                neighbours_[0].link->sendUntimedData(packet->clone());
            return;
        }
        for (int other = 1; other < static_cast<int>(neighbours_.size()); ++other) {
            if (other != from && (to_all || other == target))
                neighbours_[other].link->sendUntimedData(packet->clone());
        }
    }

    int index_ = 0;
    std::string records_;
    std::unique_ptr<Netlist> netlist_;
    std::unique_ptr<NetworkConfig> network_;
    std::unique_ptr<Endpoints> endpoints_;
    std::unique_ptr<Region> region_;

    std::vector<Neighbour> neighbours_;
    /// The neighbours for which a batch has been begun.
    std::vector<int> addressed_;
    Exports exports_;
    Time reached_ = 0;
    Time next_silence_check_ = 0;
    bool has_ended_ = false;
    SST::Link* end_link_ = nullptr;

    bool shows_progress_ = false;
    ProgressLine progress_;
    std::unique_ptr<RegionStatistics> statistics_;
    SST::Link* statistics_link_ = nullptr;
};

}  // namespace lanner
