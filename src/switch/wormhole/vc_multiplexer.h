#pragma once

#include <array>
#include <memory>
#include <utility>

#include "arbiter/contest.h"
#include "switch/wormhole/vc_layout.h"

namespace lanner {

/// Lets an arbiter pick among a link's VCs, flit by flit. One that knows only classes picks a
/// class, whose VCs take turns.
class VcMultiplexer {
public:
    /// `cycle` is that of the router, on whose edges the picks fall.
    VcMultiplexer(const ArbiterConfig& arbiter_config, int flit_bytes, Time flit_time, Time cycle,
                  bool keeps_clocks)
        : arbiter_(arbiter_config.make()),
          flit_time_(flit_time),
          cycle_(cycle),
          flit_bytes_(flit_bytes),
          ranks_vcs_(arbiter_config.ranks_vcs()),
          keeps_clocks_(keeps_clocks) {}

    /// `buffers` are indexed by VC.
    template <class Buffer>
    int pick(Mask ready, const Buffer* buffers, const VcLayout& layout, Time now) {
        contest_.begin(now, now - std::exchange(last_pick_, now) - cycle_ >= flit_time_);
        const auto head_of = [&](int vc) {
            const Buffer& buffer = buffers[vc];
            return Contenders::Head{static_cast<std::uint32_t>(flit_bytes_),
                                    1,
                                    flit_time_,
                                    buffer.front_arrival(),
                                    buffer.front_vtick(),
                                    layout.level_of(vc),
                                    keeps_clocks_ || !buffer.is_at_head()};
        };
        if (ranks_vcs_) {
            for (Mask left = ready & ~described_; left != 0; left &= left - 1)
                contest_.describe(lowest_bit(left), head_of(lowest_bit(left)));
            contest_.enter_described(ready);
            const int vc = contest_.decide(*arbiter_);
            described_ = (described_ | ready) & ~bit(vc);
            return vc;
        }
        for (Mask left = ready; left != 0;) {
            const int level = layout.level_of(lowest_bit(left));
            left &= ~layout.of_class(level);
            const int vc = next_bit(ready & layout.of_class(level), last_vc_[level]);
            contest_.enter(level, vc, 0, [&] { return head_of(vc); });
        }
        const int level = contest_.decide(*arbiter_);
        return last_vc_[level] = static_cast<std::uint8_t>(contest_.queue_of(level));
    }

private:
    std::unique_ptr<Arbiter> arbiter_;
    Time flit_time_;
    Time cycle_;
    Time last_pick_ = 0;
    int flit_bytes_;
    bool ranks_vcs_;
    /// On a circuit, a VC's messages are one connection.
    bool keeps_clocks_;
    std::array<std::uint8_t, max_lanes> last_vc_{};
    /// The VCs whose heads in `contest_` are still current.
    Mask described_ = 0;
    Contest<int> contest_{};
};

}  // namespace lanner
