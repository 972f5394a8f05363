#include "switch/wormhole/wormhole.h"

#include <cmath>

#include "core/text.h"
#include "switch/wormhole/worm_router.h"

namespace lanner {
namespace {

constexpr int usual_vcs(Switching switching) { return switching == Switching::circuits ? 24 : 16; }

Parameters wormhole_parameters(Switching switching) {
    Parameters all = {
        {"flit", Unit::size, "4B", "1B..1KiB", "What a link moves in one cycle of the router."},
        {"latency", Unit::time, "0ns", "0ps..1s",
         "A delay in each router on top of the five cycles of a head's pipeline."},
        {"output_latency", Unit::time, "0ns", "0ps..1s",
         "The part of latency that is spent after the router's pipeline."},
        {"vcs", Unit::integer, "", "1..32",
         switching == Switching::circuits
             ? "A class's virtual channels on each link. Unset, an equal part of 24."
             : "A class's virtual channels on each link. Unset, an equal part of 16.",
         true},
        {"buffer_flits", Unit::integer, "20", "1..65536",
         "The buffer of each virtual channel, at inputs and at outputs, in flits."},
        {"crossbar", Unit::choice, "multiplexed", "multiplexed|full",
         "A crossbar port for each link, with the arbiter before it; or one for each VC, with the "
         "arbiter at the outputs."},
        {"nic_multiplexer", Unit::choice, "arbiter", "arbiter|fifo",
         "Whether a NIC interleaves the flits of its VCs by the experiment's arbiter, or sends "
         "those of the oldest message that can move."},
        {"input_buffer", Unit::size, "64KiB", "1B..1GiB",
         "For the whole messages in a NIC's queues for its VCs, split among the classes."},
    };
    if (switching == Switching::worms) {
        all.push_back({"vc_choice", Unit::choice, "free", "free|drawn",
                       "Between routers, whether a worm takes any free VC, or waits for one that "
                       "was drawn for its stream or message."});
    }
    return all;
}

template <Switching switching>
SwitchModel wormhole_model(const char* name, const char* summary) {
    return {
        {name, summary, wormhole_parameters(switching)},
        [](const Params& params, const TrafficClasses& classes) -> std::unique_ptr<SwitchConfig> {
            return std::make_unique<Wormhole>(params, classes, switching);
        }};
}

}  // namespace

Wormhole::Wormhole(const Params& params, const TrafficClasses& classes, Switching how)
    : SwitchConfig(params, LaneMap::one_each(classes.size()), how),
      vcs(classes.size(), std::max(1, usual_vcs(how) / static_cast<int>(classes.size()))),
      buffer_flits(static_cast<int>(params.integer("buffer_flits"))),
      has_full_crossbar(params.choice("crossbar") == "full"),
      draws_every_vc(how == Switching::worms && params.choice("vc_choice") == "drawn") {
    if (params.choice("nic_multiplexer") == "fifo")
        nic_multiplexer = configure(models<ArbiterModel>(), {{"kind", "fifo"}}, "", classes);
    if (!params.has("vcs")) return;
    const auto given = params.per_class("vcs", classes.size());
    vcs.assign(given.begin(), given.end());
}

std::unique_ptr<Node> Wormhole::build(SwitchContext context) const {
    return std::make_unique<WormRouter>(*this, context);
}

std::vector<std::string> Wormhole::check(const LinkDemands& links) const {
    // A flit's credit also waits for the routers' own cycles.
    constexpr int cycles = 2;
    const auto needed = static_cast<std::int64_t>(std::ceil(links.round_trip_flits)) + cycles;
    std::vector<std::string> warnings;
    if (links.round_trip_flits > 0 && buffer_flits < needed) {
        warnings.push_back(concat("switch.buffer_flits: a VC has credit for ", buffer_flits,
                                  " flits, and a round trip between routers takes ", needed,
                                  ", so worms cannot run at the link's rate and arbiters may miss "
                                  "their shares; raise it"));
    }
    if (*std::min_element(vcs.begin(), vcs.end()) < links.channels) {
        warnings.push_back(concat("switch.vcs: counts as ", links.channels,
                                  " between routers, as the routing needs so many"));
    }
    return warnings;
}

LANNER_MODEL(SwitchModel, mediaworm) {
    return wormhole_model<Switching::worms>(
        "mediaworm", "A pipelined wormhole router that interleaves the flits of its VCs.");
}

LANNER_MODEL(SwitchModel, pcs) {
    return wormhole_model<Switching::circuits>(
        "pcs", "Pipelined circuit switching: each video stream reserves a VC on every link.");
}

}  // namespace lanner
