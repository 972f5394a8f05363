#include "engine/region.h"

#include <utility>

namespace lanner {
namespace {

void add_optional_bins(JobTally& tally, const Netlist& netlist) {
    const Time width = netlist.integer("run.bin");
    const std::int64_t most = netlist.integer("run.most_bins");
    if (netlist.integer("run.bins_by_creation") != 0) tally.by_creation.emplace(width, most);
    const Time trend_width = netlist.integer("run.trend_bin");
    const std::int64_t most_in_trend = netlist.integer("run.most_trend_bins");
    if (trend_width != width || most_in_trend != most)
        tally.trend = std::make_unique<TimeSeries<TrafficBin>>(trend_width, most_in_trend);
}

}  // namespace

Region::Region(const NetworkConfig& network, int index, Kernel& kernel)
    : network_(network),
      netlist_(network.netlist),
      index_(index),
      kernel_(kernel),
      counter_log_(network),
      context_{&kernel,
               network.user_classes > 1 ? network.arbiter_config.get() : nullptr,
               network.switch_config->flit_bytes,
               network.warmup,
               &counter_log_,
               netlist_.switches(),
               network.control,
               &inspector_,
               monitor_.get()} {
    if (context_.arbiter_config != nullptr)
        nic_context_.arbiter_config = network.nic_arbiter_config.get();
    const TimeSeries<TrafficBin> series(netlist_.integer("run.bin"),
                                        netlist_.integer("run.most_bins"));
    for (int number = 0; number < static_cast<int>(network.jobs.size()); ++number) {
        const Job& job = *network.jobs[number].job;
        for (const int level : job.levels())
            accounts_.push_back({number, level, job.finite(), JobTally(network.warmup, series)});
        job.extend(accounts_[network.jobs[number].first_account].tally);
    }
    for (JobAccount& account : accounts_) add_optional_bins(account.tally, netlist_);

    std::vector<Host*> hosts(netlist_.nodes() - netlist_.switches());
    for (NodeId node = 0; node < netlist_.nodes(); ++node) {
        if (netlist_.region(node) != index || network.is_endpoint(node)) continue;
        if (netlist_.is_host(node)) {
            hosts[node - netlist_.switches()] = add_host(node);
        } else {
            add_switch(node);
        }
    }
    const std::int64_t finite_sources = add_sources(hosts);

    kernel.end_at(network.end);
    if (const auto& band = network.side_band; band && netlist_.region(band->detector) == index) {
        auto detector = std::make_unique<CompletionDetector>(
            kernel, *band, finite_sources,
            CompletionDetector::Timeouts{netlist_.integer("run.stall_timeout"),
                                         netlist_.integer("run.slow_timeout")});
        detector_ = detector.get();
        kernel.add(band->detector, std::move(detector));
    }
}

void Region::add_switch(NodeId node) {
    SwitchContext context{context_, node, &network_.classes, {}, network_.routing->make(node)};
    context.seed = netlist_.integer("seed");
    context.arbiter_config = network_.arbiter_config.get();
    context.congestion = network_.nic.congestion;
    for (int port = 0; port < netlist_.ports(node); ++port)
        context.ports.push_back(network_.plan(node, port));
    kernel_.add(node, network_.switch_config->build(std::move(context)));
}

Host* Region::add_host(NodeId node) {
    auto host = std::make_unique<Host>(network_.nic, nic_context_, node, node - netlist_.switches(),
                                       network_.plan(node, 0), accounts_, network_.side_band);
    Host* const added = host.get();
    kernel_.add(node, std::move(host));
    return added;
}

std::int64_t Region::add_sources(const std::vector<Host*>& hosts) {
    std::int64_t finite_sources = 0;
    for (const NetworkConfig::PlacedJob& placed : network_.jobs) {
        for (std::uint32_t rank = 0; rank < placed.hosts.size(); ++rank) {
            if (!placed.job->sends(rank)) continue;
            if (placed.job->finite()) ++finite_sources;
            const HostId id = placed.hosts[rank];
            if (hosts[id] == nullptr) continue;
            placed.job->install(rank,
                                {*hosts[id], network_.uplink(id), accounts_, placed.first_account});
        }
    }
    return finite_sources;
}

}  // namespace lanner
