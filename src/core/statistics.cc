#include "core/statistics.h"

#include <utility>

namespace lanner {

TimeSeries::Bin& TimeSeries::reach(Time time) {
    while (static_cast<std::size_t>(time / width_) >= most_bins_) {
        std::vector<Bin> merged((bins_.size() + 1) / 2);
        for (std::size_t index = 0; index < bins_.size(); ++index) {
            Bin& bin = merged[index / 2];
            bin.offered_bytes += bins_[index].offered_bytes;
            bin.accepted_bytes += bins_[index].accepted_bytes;
            bin.messages += bins_[index].messages;
            bin.latency_sum += bins_[index].latency_sum;
        }
        bins_ = std::move(merged);
        width_ *= 2;
    }
    bins_.resize(static_cast<std::size_t>(time / width_) + 1);
    return bins_.back();
}

}  // namespace lanner
