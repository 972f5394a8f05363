#include "port/lane_map.h"

#include <algorithm>
#include <utility>

namespace lanner {
namespace {

bool covers(const std::vector<std::uint32_t>& list, std::uint32_t number) {
    return list.empty() || std::binary_search(list.begin(), list.end(), number);
}

int lanes_in(const LaneMap::Table& table) {
    int count = 0;
    for (const auto& lanes : table) {
        count = std::max(count, *std::max_element(lanes.begin(), lanes.end()) + 1);
    }
    return count;
}

}  // namespace

LaneMap::LaneMap(Table table, std::vector<PortTable> exceptions)
    : table_(std::move(table)), exceptions_(std::move(exceptions)), lanes_(lanes_in(table_)) {
    for (const PortTable& exception : exceptions_)
        lanes_ = std::max(lanes_, lanes_in(exception.table));
    for (const auto& lanes : table_)
        only_lane_.push_back(lanes.size() == 1 && exceptions_.empty() ? lanes.front() : several);
}

LaneMap LaneMap::one_each(std::size_t levels) {
    LaneMap map({});
    for (std::size_t level = 0; level < levels; ++level)
        map.add_level(static_cast<std::uint8_t>(level));
    return map;
}

void LaneMap::add_level(std::uint8_t lane) {
    table_.push_back({lane});
    only_lane_.push_back(lane);
    for (PortTable& exception : exceptions_) exception.table.push_back({lane});
    lanes_ = std::max(lanes_, lane + 1);
}

std::uint8_t LaneMap::pick_lane(std::uint32_t node, int input, int output,
                                const Packet& packet) const {
    const auto& lanes = table_at(node, input, output)[packet.level];
    if (lanes.size() == 1) return lanes.front();
    return lanes[hash_of(node, packet.source, packet.destination) % lanes.size()];
}

const LaneMap::Table& LaneMap::table_at(std::uint32_t node, int input, int output) const {
    for (auto rule = exceptions_.rbegin(); rule != exceptions_.rend(); ++rule) {
        if (covers(rule->switches, node) && covers(rule->inputs, input) &&
            covers(rule->outputs, output)) {
            return rule->table;
        }
    }
    return table_;
}

std::vector<Mask> LaneMap::lanes_out_of(std::uint32_t node, int inputs, int output) const {
    std::vector<Mask> lanes_of_level(table_.size());
    for (int input = 0; input < (exceptions_.empty() ? 1 : inputs); ++input) {
        const Table& table = table_at(node, input, output);
        for (std::size_t level = 0; level < table.size(); ++level) {
            for (const int lane : table[level]) lanes_of_level[level] |= bit(lane);
        }
    }
    return lanes_of_level;
}

std::vector<QueueNeed> LaneMap::needs(
    const std::vector<Mask>& lanes_of_level, const TrafficClasses& classes, int channels,
    const std::function<bool(int channel, int level)>& uses) const {
    std::vector<QueueNeed> needs(static_cast<std::size_t>(lanes_) * channels);
    for (std::size_t queue = 0; queue < needs.size(); ++queue) {
        for (std::size_t level = 0; level < classes.size(); ++level) {
            const TrafficClass& carried = classes[level];
            if (has_bit(lanes_of_level[level], static_cast<int>(queue) / channels) &&
                carried.largest_packet >= needs[queue].largest_packet_bytes &&
                (!uses || uses(static_cast<int>(queue) % channels, static_cast<int>(level)))) {
                needs[queue] = {true, carried.largest_packet, carried.name};
            }
        }
    }
    return needs;
}

}  // namespace lanner
