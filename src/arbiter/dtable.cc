// The Deficit Table scheduler. Cano-Cano et al., "QoS Provision in Hierarchical and
// non-Hierarchical Switch Architectures", section 4.
#include "arbiter/arbiter.h"
#include "arbiter/weight_table.h"

namespace lanner {
namespace {

struct DTableConfig {
    static constexpr auto by = ArbiterConfig::By::level;
    static constexpr const char* table_key = "table";
    static constexpr std::size_t most_entries = 1024;

    DTableConfig(const Params& params, const TrafficClasses& classes)
        : table(params.weights("table", classes.size(), most_entries)) {}

    Mask served() const { return table.owners(); }

    WeightTable table;
};

class DTable final : public Arbiter {
public:
    explicit DTable(const DTableConfig& config)
        : table_(config.table), position_(table_.size() - 1) {}

    int pick(const Contenders& contenders) override {
        forget_inactive(contenders.after_idle ? 0 : contenders.ready);
        int level = table_[position_].owner;
        while (!in_turn_ || accumulated_weight_ < contenders.heads[level].flits) {
            if (in_turn_) {
                deficit_[level] = accumulated_weight_;
                owed_ |= bit(level);
            }
            position_ = table_.next(position_, contenders.ready);
            level = table_[position_].owner;
            accumulated_weight_ = static_cast<std::uint32_t>(table_[position_].weight) +
                                  (has_bit(owed_, level) ? deficit_[level] : 0);
            owed_ &= ~bit(level);
            in_turn_ = true;
        }
        accumulated_weight_ -= contenders.heads[level].flits;
        return level;
    }

    bool forgets_blocked() const override { return true; }

private:
    /// A level that cannot send loses its deficit, and the rest of its turn.
    void forget_inactive(Mask active) {
        owed_ &= active;
        in_turn_ = in_turn_ && has_bit(active, table_[position_].owner);
    }

    const WeightTable& table_;
    int position_;
    bool in_turn_ = false;
    std::uint32_t accumulated_weight_ = 0;
    /// The deficit counters of levels outside `owed_` count as zero.
    Mask owed_ = 0;
    std::array<std::uint32_t, max_lanes> deficit_{};
};

}  // namespace

LANNER_MODEL(ArbiterModel, dtable) {
    return {
        {"dtable",
         "Deficit Table: weights set each class's share, the spacing of its entries its latency.",
         {{"table", Unit::class_weights, Parameter::required, "0..1000000",
           "Up to 1024 entries of class and weight. A weight counts flits."}}},
        ArbiterModel::construct<SharedConfig<DTable, DTableConfig>>};
}

}  // namespace lanner
