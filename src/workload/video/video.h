#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/random.h"
#include "workload/job.h"

namespace lanner {

/// CBR and VBR streams, as in section 4.2 of Yum et al., "Investigating QoS Support for Traffic
/// Mixes with the MediaWorm Router".
class Video final : public Job {
public:
    /// Numbered by sender, then by slot. Its ends are positions in `hosts`.
    struct Stream {
        std::uint32_t target = 0;
        bool is_admitted = false;
        /// Its VC at the target; unset where the stream draws that itself.
        std::optional<std::uint8_t> vc;
    };

    Video(const Params& params, const JobContext& context);

    bool finite() const override { return false; }
    std::int64_t largest_message() const override { return message_payload + header_bytes; }
    std::vector<int> levels() const override { return {level}; }
    bool sends(std::uint32_t /*position*/) const override { return targets() > 0; }
    bool is_video() const override { return true; }
    void install(std::uint32_t position, const HostContext& context) const override;
    std::vector<std::string> check() const override;

    /// The size of a frame that is so many standard deviations from the mean.
    std::int64_t frame_at(double deviations) const;
    /// With its messages' headers.
    std::int64_t flits_of_frame(std::int64_t bytes) const;
    std::uint32_t draw_target(std::uint32_t sender, Random& random) const;

    std::vector<HostId> hosts;
    std::uint64_t seed;
    int level;
    /// The VCs for circuits on each link; zero where the network needs none.
    int circuits;
    int flit_bytes;
    int header_bytes;
    std::int64_t message_payload;
    double frame_bytes;
    double frame_deviation;
    Time frame_interval;
    std::int64_t most_attempts;
    /// The streams that each host sends, and the most of these.
    std::vector<std::uint32_t> streams_of;
    std::uint32_t slots_per_host = 0;
    std::vector<Stream> streams;
    /// A stream whose probe fails draws another target, so each host must keep to its own limit.
    std::vector<double> most_circuits_to;

private:
    /// How many hosts a sender draws from.
    std::uint32_t targets() const {
        return static_cast<std::uint32_t>(hosts.size()) - (includes_self_ ? 0 : 1);
    }
    /// The mean of `figure(bytes)` over the frames' sizes.
    template <class Figure>
    double mean_over_frames(Figure&& figure) const;
    /// `loads_of_one` has the share of each host's link that one stream takes.
    void count_streams(const Params& params, const std::vector<double>& loads_of_one);
    void draw_streams(const Params& params, const std::vector<double>& loads_of_one,
                      std::uint32_t vcs);

    int packet_header_;
    bool includes_self_;
    /// Whether `most_incoming` was set below `slots_per_host`.
    bool is_limit_raised_ = false;
};

}  // namespace lanner
