#include "port/pfc.h"

#include <algorithm>
#include <cmath>

namespace lanner {
namespace {

std::optional<std::int64_t> if_given(const Params& params, const char* name) {
    return params.has(name) ? std::optional(params.integer(name)) : std::nullopt;
}

/// What can still arrive once a queue has reached its threshold. The pause frame waits for a
/// packet the other way, is sent, and travels; the sender then finishes the packet it has begun.
std::int64_t headroom_for(const Link& inbound, std::int64_t packet, int flit_bytes) {
    const std::int64_t frame = flits_for(pfc_frame_bytes, flit_bytes);
    // Two picoseconds more cover the rounding of both frames' times.
    const Time loop = 2 * inbound.latency + inbound.pipeline + 2;
    const auto under_way =
        static_cast<std::int64_t>(std::ceil(flits_in(loop, inbound, flit_bytes)));
    return std::max(packet, frame) + frame + under_way + packet;
}

}  // namespace

Parameters PfcPolicy::parameters() {
    return {
        {"headroom", Unit::size, "", "1B..1GiB",
         "What each input queue keeps free for packets that are under way when it pauses. Unset, "
         "what its cable needs."},
        {"pause_threshold", Unit::size, "", "1B..1GiB",
         "An input queue that holds this much pauses its sender. Unset, its size less the "
         "headroom."},
        {"resume_threshold", Unit::size, "", "0B..1GiB",
         "A paused sender resumes once its input queue holds this much or less. Unset, two packets "
         "below pause_threshold."},
    };
}

PfcPolicy::PfcPolicy(const Params& params)
    : prefix_(params.key("")),
      headroom_(if_given(params, "headroom")),
      pause_(if_given(params, "pause_threshold")),
      resume_(if_given(params, "resume_threshold")) {}

PfcLevels PfcPolicy::levels(int capacity, const std::string& capacity_key, const Link& inbound,
                            int largest_packet, int flit_bytes) const {
    const std::int64_t packet = flits_for(largest_packet, flit_bytes);
    const std::int64_t needed = headroom_for(inbound, packet, flit_bytes);
    const std::int64_t headroom = headroom_ ? *headroom_ / flit_bytes : needed;
    const auto cable = [&] { return concat("a cable of ", inbound.latency / 1000.0, "ns"); };
    if (headroom < needed) {
        throw InputError(prefix_ + "headroom", headroom_.value_or(0), "B would lose packets on ",
                         cable(), "; raise it to ", needed * flit_bytes, "B, or remove it");
    }
    const std::int64_t most = capacity - headroom;
    const std::int64_t pause = pause_ ? flits_for(*pause_, flit_bytes) : most;
    if (most < 1 || pause > most) {
        throw InputError(most < 1 ? capacity_key : prefix_ + "pause_threshold", "a queue of ",
                         std::int64_t{capacity} * flit_bytes, "B has too little headroom for ",
                         cable(), ", which needs ", headroom * flit_bytes, "B; ",
                         most < 1 ? "raise it" : concat("lower it to ", most * flit_bytes, "B"));
    }
    const std::int64_t resume =
        resume_ ? *resume_ / flit_bytes : std::max<std::int64_t>(0, pause - 2 * packet);
    if (resume >= pause) {
        throw InputError(prefix_ + "resume_threshold", "is not below the ", pause * flit_bytes,
                         "B at which a queue pauses; lower it");
    }
    return {capacity, static_cast<int>(pause), static_cast<int>(resume)};
}

}  // namespace lanner
