// InfiniBand's virtual lane arbitration: two weighted tables and a limit on the high one.
#include "arbiter/arbiter.h"
#include "arbiter/weight_table.h"

namespace lanner {
namespace {

constexpr int data_lanes = 15;
constexpr std::size_t most_entries = 64;
constexpr std::int64_t weight_unit = 64;
constexpr std::int64_t limit_unit = 4096;
constexpr std::int64_t no_limit = 255;

/// Lengths count in words of four bytes.
std::int64_t charge(const Contenders::Head& head) { return (head.bytes + 3) & ~3U; }

struct VlArbConfig {
    static constexpr auto by = ArbiterConfig::By::lane;
    static constexpr const char* table_key = "low";

    VlArbConfig(const Params& params, const TrafficClasses& /*classes*/)
        : high(params.weights("high", data_lanes, most_entries)),
          low(params.weights("low", data_lanes, most_entries)),
          high_limit(params.integer("high_limit")),
          carry_deficit(params.flag("carry_deficit")) {}

    Mask served() const { return high.owners() | low.owners(); }

    WeightTable high;
    WeightTable low;
    std::int64_t high_limit;
    bool carry_deficit;
};

/// One table's pointer and remaining weight, which rest while the other table runs.
class TablePointer {
public:
    explicit TablePointer(const WeightTable& table) : table_(table), position_(table.size() - 1) {}

    bool has_work(const Contenders& contenders) const {
        return (contenders.ready & table_.owners()) != 0;
    }

    int pick(const Contenders& contenders, bool carry_deficit) {
        int lane = table_[position_].owner;
        while (remaining_ <= 0 || !has_bit(contenders.ready, lane)) {
            if (carry_deficit && remaining_ < 0) overrun_[lane] = static_cast<int>(-remaining_);
            position_ = table_.next(position_, contenders.ready);
            lane = table_[position_].owner;
            remaining_ = table_[position_].weight * weight_unit - std::exchange(overrun_[lane], 0);
        }
        remaining_ -= charge(contenders.heads[lane]);
        return lane;
    }

private:
    const WeightTable& table_;
    int position_;
    std::int64_t remaining_ = 0;
    std::array<int, data_lanes> overrun_{};
};

class VlArbiter final : public Arbiter {
public:
    explicit VlArbiter(const VlArbConfig& config)
        : config_(config), high_(config.high), low_(config.low), high_counter_(full_counter()) {}

    int pick(const Contenders& contenders) override {
        if (high_counter_ < 0 || !high_.has_work(contenders)) {
            high_counter_ = full_counter();
            if (low_.has_work(contenders)) return low_.pick(contenders, config_.carry_deficit);
        }
        const int lane = high_.pick(contenders, config_.carry_deficit);
        if (config_.high_limit != no_limit) high_counter_ -= charge(contenders.heads[lane]);
        return lane;
    }

    bool may_starve() const override { return config_.high_limit == no_limit; }

private:
    std::int64_t full_counter() const { return config_.high_limit * limit_unit; }

    const VlArbConfig& config_;
    TablePointer high_;
    TablePointer low_;
    std::int64_t high_counter_;
};

}  // namespace

LANNER_MODEL(ArbiterModel, vlarb) {
    return {
        {"vlarb",
         "InfiniBand VL arbitration, with high and low tables. The defaults are OpenSM's.",
         {{"high", Unit::lane_weights, "0:4", "0..255",
           "The high-priority table: up to 64 entries of lane:weight. A weight counts 64 bytes."},
          {"low", Unit::lane_weights,
           "1:4,2:4,3:4,4:4,5:4,6:4,7:4,8:4,9:4,10:4,11:4,12:4,13:4,14:4", "0..255",
           "The low-priority table: up to 64 entries of lane:weight. A weight counts 64 bytes."},
          {"high_limit", Unit::integer, "0", "0..255",
           "Units of 4 KiB that the high table may send before the low one gets a packet. 0 allows "
           "one packet; 255 sets no bound."},
          {"carry_deficit", Unit::flag, "false", "",
           "Take what a turn's last packet overran from the lane's next turn."}}},
        ArbiterModel::construct<SharedConfig<VlArbiter, VlArbConfig>>};
}

}  // namespace lanner
