#include "switch/switch.h"

#include <utility>

namespace lanner {
namespace {

BufferPolicy buffer_policy(const Params& params, const std::string& name) {
    BufferPolicy policy{params.key(name), params.key(""), params.integer_or(name, 0),
                        params.choice("buffer_sharing") == "dynamic"};
    for (const char* const bound : {"lane_min", "lane_max"}) {
        if (params.has(bound) && !policy.dynamic) {
            params.refuse(
                bound,
                "applies to shared buffers only; remove it, or set buffer_sharing to \"dynamic\"");
        }
    }
    policy.reserve = params.number("lane_reserve");
    policy.reserves_flit = params.choice("least_reserve") == "flit";
    policy.lane_min = params.integer_or("lane_min", 0);
    policy.lane_max = params.integer_or("lane_max", 0);
    if (policy.lane_max != 0 && policy.lane_max < policy.lane_min) {
        params.refuse("lane_max", "is below lane_min; raise it to ", policy.lane_min, "B or more");
    }
    return policy;
}

}  // namespace

Parameters SwitchConfig::parameters_and(const Parameters& own,
                                        const std::map<std::string, const char*>& defaults) {
    Parameters all = {
        {"flit", Unit::size, "64B", "1B..1KiB",
         "The unit of link time and of credits. Packets are padded to whole flits."},
        {"latency", Unit::time, "100ns", "0ps..1s",
         "From head in to head out on an idle switch, all stages together."},
        {"crossbar_latency", Unit::time, "0ns", "0ps..1s",
         "The part of latency spent between allocation and the output buffer."},
        {"output_latency", Unit::time, "0ns", "0ps..1s",
         "The part of latency spent after the arbiter. The rest goes to input buffering, routing "
         "and allocation."},
        {"speedup", Unit::number, "2", "0.1..4096",
         "The crossbar's rate, as a multiple of the switch's fastest link."},
        {"patience", Unit::integer, "32", "1..250",
         "How many turns at an output a packet may lose to others before the output waits for it."},
        {"backlog_patience", Unit::integer, "2", "1..250",
         "Replaces patience, if lower, while the packet's queue at that output holds four packets "
         "or more."},
        {"credit_return", Unit::choice, "tail", "tail|head",
         "Whether a packet's credit goes back when its tail leaves the input buffer or, as in "
         "Merlin, its head."},
        {"input_buffer", Unit::size, "112KiB", "1B..1GiB",
         "The buffer of each input port, for all its lanes."},
        {"output_buffer", Unit::size, "112KiB", "1B..1GiB",
         "The buffer of each output port, for all its lanes."},
        {"buffer_sharing", Unit::choice, "dynamic", "dynamic|static",
         "Whether lanes share a buffer between lane_min and lane_max, or split it equally."},
        {"lane_min", Unit::size, "", "1B..1GiB",
         "What a port's shared buffer reserves for each lane. Unset, each queue has its largest "
         "packet and an equal part of lane_reserve."},
        {"lane_reserve", Unit::number, "0.5", "0..1",
         "Without lane_min: the share of a shared buffer, beyond least_reserve, that is reserved "
         "equally among its queues."},
        {"least_reserve", Unit::choice, "packet", "packet|flit",
         "Without lane_min, what a port's shared buffer keeps for each queue at least. With a "
         "flit, as in a DAMQ, an empty queue still takes one packet, which overdraws the buffer."},
        {"lane_max", Unit::size, "", "1B..1GiB",
         "The most that a lane may take of a port's shared buffer. Unset, all that is not "
         "reserved."},
        {"pool_share.host", Unit::number, "1", "0..1",
         "At a port to a host: the most that one queue may take of the part of a shared buffer "
         "that none has reserved."},
        {"pool_share.local", Unit::number, "1", "0..1",
         "At a port on a local link: the most that one queue may take of the part of a shared "
         "buffer that none has reserved."},
        {"pool_share.global", Unit::number, "1", "0..1",
         "At a port on a global link: the most that one queue may take of the part of a shared "
         "buffer that none has reserved."},
        {"ecn_threshold", Unit::number, "0.5", "0..1",
         "For nic.ecn.react and for the stash: an input is congested when it holds over this share "
         "of what ecn_basis names."},
        {"ecn_basis", Unit::choice, "queue", "queue|buffer",
         "Whether ecn_threshold is a share of the most that one queue may hold, or of the whole "
         "input buffer."},
    };
    for (Parameter& parameter : all) {
        const auto other = defaults.find(parameter.name);
        if (other != defaults.end()) parameter.fallback = other->second;
    }
    return joined({all, own});
}

SwitchConfig::SwitchConfig(const Params& params, LaneMap lane_map, Switching how)
    : switching(how),
      flit_bytes(static_cast<int>(params.integer("flit"))),
      input_latency(params.integer("latency")),
      output_latency(params.integer("output_latency")),
      lanes(std::move(lane_map)) {
    if (moves_flits()) {
        input_buffer = output_buffer = {params.key("input_buffer"), params.key(""),
                                        params.integer("input_buffer")};
    } else {
        crossbar_latency = params.integer("crossbar_latency");
        speedup = params.number("speedup");
        patience = {static_cast<std::uint8_t>(params.integer("patience")),
                    static_cast<std::uint8_t>(params.integer("backlog_patience"))};
        congested_input = {params.number("ecn_threshold"), params.choice("ecn_basis") == "buffer"};
        pool_shares_ = {params.number("pool_share.host"), params.number("pool_share.local"),
                        params.number("pool_share.global")};
        credit_at_head = params.choice("credit_return") == "head";
        input_buffer = buffer_policy(params, "input_buffer");
        output_buffer = buffer_policy(params, "output_buffer");
    }
    input_latency -= crossbar_latency + output_latency;
    if (input_latency < 0) {
        params.refuse("latency", "includes crossbar_latency and output_latency, so raise it to ",
                      crossbar_latency + output_latency, "ps or more");
    }
}

std::string SwitchConfig::why_outputs_stay_empty() const {
    if (speedup > 1) return {};
    return "a crossbar without speed-up delivers no faster than the fastest link sends; raise "
           "speedup above 1";
}

}  // namespace lanner
