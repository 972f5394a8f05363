#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "core/bits.h"
#include "core/error.h"
#include "core/traffic_class.h"

namespace lanner {

/// Which VCs of a link belong to which class, and beneath that to which routing channel.
class VcLayout {
public:
    VcLayout(const std::vector<int>& vcs_of_class, int channels) : channels_(channels) {
        for (std::size_t level = 0; level < vcs_of_class.size(); ++level) {
            const int vcs = vcs_of_class[level];
            of_class_.push_back(0);
            for (int channel = 0; channel < channels; ++channel) {
                const int count = std::max(1, (vcs + channels - 1 - channel) / channels);
                if (size_ + count > max_lanes) {
                    throw InputError("switch.vcs", "a link can have ", max_lanes,
                                     " VCs, and each class needs one for each of ", channels,
                                     " routing channels; lower it, or use fewer classes");
                }
                groups_.push_back({size_, count});
                for (int nth = 0; nth < count; ++nth, ++size_) {
                    level_of_[size_] = static_cast<std::uint8_t>(level);
                    of_class_.back() |= bit(size_);
                }
            }
        }
    }

    int size() const { return size_; }
    int level_of(int vc) const { return level_of_[vc]; }
    Mask of_class(int level) const { return of_class_[level]; }

    Mask all_of(int level, int channel) const {
        const Group& group = groups_[level * channels_ + channel];
        return static_cast<Mask>(((std::uint64_t{1} << group.count) - 1) << group.first);
    }

    /// The one that `number` draws from those.
    int one_of(int level, int channel, std::uint64_t number) const {
        const Group& group = groups_[level * channels_ + channel];
        return group.first + static_cast<int>(number % group.count);
    }

private:
    struct Group {
        int first;
        int count;
    };

    int channels_;
    int size_ = 0;
    std::vector<Group> groups_;
    std::vector<Mask> of_class_;
    std::array<std::uint8_t, max_lanes> level_of_{};
};

}  // namespace lanner
