// How a switch in a Merlin network is built, finds its neighbours, and ends.
#include <algorithm>
#include <utility>

#include "sst/declarations.h"
#include "sst/port_modules.h"
#include "sst/router/merlin_switch.h"

namespace lanner {
namespace {

constexpr int most_queues = 256;
/// How far ahead most events of a shared kernel lie. It affects speed only.
constexpr Time shared_horizon = 1000 * nanosecond;

}  // namespace

MerlinSwitch::MerlinSwitch(SST::ComponentId_t id, const SwitchModel& model,
                           const SST::Params& params)
    : MerlinFacing(id), settings_(or_fatal(*this, [&] {
          return SwitchSettings(model, RouterKeys(model, settings_of(params)));
      })) {
    or_fatal(*this, [&] { build(); });
    for (const std::string& warning : settings_.warnings) warn_once(warning);
}

void MerlinSwitch::build() {
    load_topology();
    settings_.configure_ports(*topology_, numbering_.vcs());
    const SwitchConfig& config = *settings_.switch_config;
    set_has_worms(config.moves_flits());
    latency_ = std::max(timebase().grain(), config.input_latency + config.output_latency);
    add_ports();
    join_group();

    register_statistics(settings_.classes, settings_.params().choice("latency_statistic"));
    register_counters();
    port_statistics_ = std::make_unique<PortStatistics>(
        port_count(), timebase(), FlitRate(config.flit_bytes, settings_.bandwidth * config.speedup),
        [&](const char* name, const std::string& sub_id) {
            return registerStatistic<std::uint64_t>(name, sub_id);
        });
    if (!port_statistics_->any_enabled()) port_statistics_.reset();
    if (settings_.params().has("records")) log_ = std::make_unique<TrafficLog>(*this, settings_);
    group_->has_logs |= log_ != nullptr;
    load_inspectors();
}

void MerlinSwitch::load_topology() {
    const auto vns = static_cast<int>(settings_.classes.size());
    topology_ = loadUserSubComponent<merlin::Topology>("topology", SST::ComponentInfo::SHARE_NONE,
                                                       settings_.port_count, settings_.id, vns);
    if (topology_ == nullptr)
        throw InputError("topology", "the slot is empty; fill it with one of Merlin's topologies");
    numbering_ = VcNumbering(*topology_, vns);
    if (vns * numbering_.channels() > most_queues) {
        throw InputError("num_vns", "with this routing a port would have over ", most_queues,
                         " VCs; lower it");
    }
}

void MerlinSwitch::add_ports() {
    const SwitchConfig& config = *settings_.switch_config;
    const auto inner = config.smallest_inner_queue(settings_.classes, numbering_.channels());
    std::vector<int> output_flits;
    for (int index = 0; index < settings_.port_count; ++index) {
        const SwitchSettings::Port& given = settings_.ports[index];
        const bool nic = topology_->isHostPort(index);
        const int id = nic ? topology_->getEndpointID(index) : settings_.id;
        const std::string name = concat("port", index);
        add_port(name,
                 {nic, id, index, given.bandwidth, config.flit_bytes,
                  nic ? static_cast<int>(settings_.classes.size()) : numbering_.vcs(),
                  given.input_buffer.flits, given.input_buffer.key.c_str(), !nic && has_worms(),
                  static_cast<std::int64_t>(getId()),
                  nic && isPortConnected(name) ? settings_.vn_remap_of(id) : std::vector<int>(),
                  nic && settings_.delivers_at_tail});
        output_flits.push_back(given.output_buffer.flits);

        Cable& cable = cables_.emplace_back();
        cable.to_nic = nic;
        cable.input_delay = latency_ + given.input_delay;
        cable.output_delay = given.output_delay;
        cable.most_flits =
            std::min(given.output_buffer.flits, inner ? inner->flits : max_packet_flits);
    }
    occupancy_ = MerlinOccupancy(*topology_, numbering_.vcs(), output_flits,
                                 settings_.params().flag("oql_track_port"));
}

void MerlinSwitch::register_counters() {
    if (settings_.arbiter_config->make()->stalls() == nullptr) return;
    for (int index = 0; index < settings_.port_count; ++index) {
        for (const TrafficClass& counted : settings_.classes) {
            counters_.emplace_back(Counted::stalls, [&](const char* name) {
                return registerStatistic<std::uint64_t>(name,
                                                        concat("port", index, "_", counted.name));
            });
        }
    }
}

void MerlinSwitch::load_inspectors() {
    const std::vector<std::string> names = settings_.inspectors();
    if (names.empty()) return;
    inspectors_.resize(port_count());
    int slot = 0;
    for (int index = 0; index < port_count(); ++index) {
        if (port(index).link() == nullptr) continue;
        for (const std::string& name : names) {
            SST::Params none;
            auto* const inspector = loadAnonymousSubComponent<Inspector>(
                name, "inspectors", slot++, SST::ComponentInfo::INSERT_STATS, none,
                concat("port", index));
            if (inspector == nullptr) {
                throw InputError("network_inspectors", name,
                                 " is not a network inspector; sst-info lists them");
            }
            inspectors_[index].push_back(inspector);
        }
    }
}

void MerlinSwitch::join_group() {
    // SST makes each component on the thread that will run it.
    thread_local const auto of_thread = std::make_shared<Group>();
    // A port module must see every event, so it needs SST's link.
    const bool shares = settings_.params().flag("share_kernel") && !has_port_modules(*this) &&
                        !settings_.draws_by_node();
    group_ = shares ? of_thread : std::make_shared<Group>();
    inside_ = static_cast<NodeId>(2 * group_->members.size());
    group_->members.push_back(this);
    if (shares) group_->by_component[static_cast<std::int64_t>(getId())] = this;
    use_kernel_of(*group_->members.front());
}

void MerlinSwitch::make_groups_kernel() {
    const std::vector<MerlinSwitch*>& members = group_->members;
    Time least = never;
    for (const MerlinSwitch* const member : members) least = std::min(least, member->latency_);
    members.front()->make_kernel(static_cast<NodeId>(2 * members.size()), least,
                                 members.size() > 1 ? shared_horizon : 0, least);
    // Merlin's endpoints run between any two windows.
    kernel().share_cache();
}

void MerlinSwitch::connect(int index) {
    const MerlinPort& own = port(index);
    if (own.link() == nullptr) return;
    Cable& cable = cables_[index];
    cable.safe_flits = cable.most_flits;
    for (int queue = 0; queue < own.offer().queues; ++queue)
        cable.safe_flits = std::min(cable.safe_flits, own.peer_credits(queue));

    const auto found = group_->by_component.find(own.peer_component());
    if (found == group_->by_component.end() || !(found->second->numbering_ == numbering_)) return;
    cable.peer = found->second;
    cable.peer_node = cable.peer->inside_;
    cable.peer_port = static_cast<std::uint16_t>(own.peer_port());
    cable.peer_input_delay = cable.peer->cables_[cable.peer_port].input_delay;
    cable.ticks = latency_of(*own.link());
}

PortPlan MerlinSwitch::plan(int index) {
    if (port(index).link() == nullptr) return {};
    PortPlan plan;
    plan.patience = settings_.switch_config->patience.turns;
    plan.link = {inside_ + 1, index, port(index).bandwidth()};
    plan.link.channels = to_nic(index) ? 1 : numbering_.channels();
    plan.link.kind = to_nic(index) ? LinkKind::host : LinkKind::local;
    plan.link.delivers_at_tail = to_nic(index) && settings_.delivers_at_tail;
    const std::size_t queues = settings_.classes.size() * plan.link.channels;
    plan.input = BufferPlan::fixed(std::vector<int>(queues, port(index).offer().credits));
    plan.own =
        BufferPlan::fixed(std::vector<int>(queues, settings_.ports[index].output_buffer.flits));
    std::vector<int> credits(queues);
    for (int queue = 0; queue < port(index).offer().queues; ++queue) {
        credits[to_nic(index) ? queue : numbering_.queue(queue)] = port(index).peer_credits(queue);
    }
    plan.downstream = BufferPlan::fixed(credits);
    return plan;
}

void MerlinSwitch::setup() {
    if (!std::exchange(group_->has_kernel, true)) make_groups_kernel();
    for (int index = 0; index < port_count(); ++index) connect(index);

    const ArbiterConfig* const arbiter_config =
        settings_.classes.size() > 1 ? settings_.arbiter_config.get() : nullptr;
    context_ = {&kernel(), arbiter_config, settings_.switch_config->flit_bytes, 0, this};
    SwitchContext context{context_,
                          inside_,
                          &settings_.classes,
                          {},
                          std::make_unique<TopologyRouter>(*this),
                          this,
                          settings_.bandwidth};
    for (int index = 0; index < port_count(); ++index) context.ports.push_back(plan(index));
    context.seed = settings_.id;
    context.arbiter_config = settings_.arbiter_config.get();
    auto node = or_fatal(*this, [&] { return settings_.switch_config->build(std::move(context)); });
    node_ = node.get();
    kernel().add(inside_,
                 port_statistics_ ? port_statistics_->timed(std::move(node)) : std::move(node));
    MerlinFacing::setup();
}

void MerlinSwitch::finish() {
    if (group_->held > 0 && end_of_run() == never) {
        warn_once("SST ran out of events while switches held packets, which can never arrive");
    }
    for (int index = 0; index < port_count() && port_statistics_; ++index) {
        if (port(index).link() != nullptr) port_statistics_->finish(index, getCurrentSimCycle());
    }
    for (const auto& of_port : inspectors_) {
        for (Inspector* const inspector : of_port) inspector->finish();
    }
    if (log_ == nullptr) return;
    std::vector<std::string> groups(port_count());
    for (int index = 0; index < port_count(); ++index)
        groups[index] = topology_->getPortLogicalGroup(index);
    or_fatal(*this, [&] { log_->write(settings_, *node_, groups); });
}

}  // namespace lanner
