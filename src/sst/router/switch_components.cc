// The switch models as SST components.
#include <algorithm>
#include <string>

#include "sst/declarations.h"
#include "sst/router/merlin_switch.h"

namespace lanner {
namespace {

const SwitchModel& switch_model(const std::string& name) {
    static const std::vector<SwitchModel> all = models<SwitchModel>();
    return *std::find_if(all.begin(), all.end(),
                         [&](const auto& model) { return name == model.info.name; });
}

}  // namespace

// Registers the switch model `kind` as the component lanner.`kind`.
#define LANNER_SWITCH_COMPONENT(Class, kind, summary)                                             \
    class Class final : public MerlinSwitch {                                                     \
    public:                                                                                       \
        SST_ELI_REGISTER_COMPONENT(Class, "lanner", kind, LANNER_ELI_VERSION, summary,            \
                                   COMPONENT_CATEGORY_NETWORK)                                    \
        LANNER_ELI_PARAMETERS(router_parameters(switch_model(kind)), "arbiter.")                  \
        SST_ELI_DOCUMENT_PORTS({"port%(num_ports)d",                                              \
                                "To a NIC or a router, as the topology says",                     \
                                {}})                                                              \
        LANNER_ELI_STATISTICS(Counted::stalls, LANNER_PACKET_STATISTICS, LANNER_PORT_STATISTICS,  \
                              {"switch_latency",                                                  \
                               "Time that each packet spends in the switch; under lanner swap, "  \
                               "in place of packet_latency",                                      \
                               "ps", 1})                                                          \
        SST_ELI_DOCUMENT_SUBCOMPONENT_SLOTS({"topology", "Routes the packets",                    \
                                             "SST::Merlin::Topology"},                            \
                                            {"inspectors", "Filled from network_inspectors",      \
                                             "SST::Interfaces::SimpleNetwork::NetworkInspector"}) \
        Class(SST::ComponentId_t id, SST::Params& params)                                         \
            : MerlinSwitch(id, switch_model(kind), params) {}                                     \
    }

LANNER_SWITCH_COMPONENT(InfiniBandComponent, "infiniband",
                        "An InfiniBand switch, in place of merlin.hr_router");
LANNER_SWITCH_COMPONENT(OmniPathComponent, "omnipath",
                        "An Omni-Path switch, in place of merlin.hr_router");
LANNER_SWITCH_COMPONENT(EthernetComponent, "ethernet",
                        "An Ethernet switch on Merlin's credits, in place of merlin.hr_router");
LANNER_SWITCH_COMPONENT(TiledComponent, "tiled",
                        "A tiled switch without a stash, in place of merlin.hr_router");
LANNER_SWITCH_COMPONENT(MediaWormComponent, "mediaworm",
                        "A wormhole router, in place of every merlin.hr_router of a network");

}  // namespace lanner
