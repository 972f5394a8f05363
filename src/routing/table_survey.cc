#include "routing/table_survey.h"

#include <algorithm>
#include <set>
#include <utility>

namespace lanner {
namespace {

constexpr HostId no_host = std::numeric_limits<HostId>::max();

/// Which lanes of which links wait for each other.
class LaneDependencies {
public:
    LaneDependencies(const NetworkGraph& graph, const LaneMap& lanes, int classes)
        : graph_(graph),
          lanes_(lanes),
          classes_(classes),
          next_(graph.all_ports() * lanes.lanes()),
          links_(next_.size()),
          entered_for_(graph.all_ports(), no_host) {}

    /// Follows the tables from a switch's input until the path joins one that is known.
    void add_path(const ForwardingTables& tables, NetworkGraph::End input, HostId host) {
        const NodeId last = graph_.attachment(host).node;
        while (input.node != last &&
               std::exchange(entered_for_[graph_.number_of(input)], host) != host) {
            const int output = tables.of(input.node)[host];
            const NetworkGraph::End next = graph_.peer({input.node, output});
            for (int level = 0; next.node != last && level < classes_; ++level) {
                const std::size_t from = number(input, output, level);
                next_[from].insert(number(next, tables.of(next.node)[host], level));
            }
            input = next;
        }
    }

    std::vector<LaneOfLink> find_cycle() {
        enum class State : std::uint8_t { unseen, on_path, cleared };
        std::vector<State> states(next_.size());
        for (std::size_t start = 0; start < next_.size(); ++start) {
            for (std::vector<std::size_t> path = {start}; !path.empty();) {
                std::set<std::size_t>& untried = next_[path.back()];
                states[path.back()] = untried.empty() ? State::cleared : State::on_path;
                if (untried.empty()) {
                    path.pop_back();
                    continue;
                }
                const std::size_t next = untried.extract(untried.begin()).value();
                if (states[next] == State::unseen) path.push_back(next);
                if (states[next] != State::on_path) continue;
                std::vector<LaneOfLink> cycle;
                std::for_each(std::find(path.begin(), path.end(), next), path.end(),
                              [&](std::size_t each) { cycle.push_back(links_[each]); });
                return cycle;
            }
        }
        return {};
    }

private:
    std::size_t number(NetworkGraph::End input, int output, int level) {
        // A level that is spread over several lanes makes the same turns on each.
        const LaneOfLink link{{input.node, output},
                              lanes_.first_lane(input.node, input.port, output, level)};
        const std::size_t number = graph_.number_of(link.sender) * lanes_.lanes() + link.lane;
        links_[number] = link;
        return number;
    }

    const NetworkGraph& graph_;
    const LaneMap& lanes_;
    int classes_;
    std::vector<std::set<std::size_t>> next_;
    std::vector<LaneOfLink> links_;
    /// For each input, the last host for which a path came in by it.
    std::vector<HostId> entered_for_;
};

}  // namespace

TableSurvey::TableSurvey(const NetworkGraph& graph, const ForwardingTables& tables,
                         const TreeLevels& levels) {
    const std::vector<Leaf> leaves = leaves_of(graph);
    const auto goes_up = [&](NodeId from, NodeId to) {
        return std::pair(levels[from], from) < std::pair(levels[to], to);
    };
    std::vector<bool> is_used(graph.all_ports());
    std::vector<HostId> passed_for(graph.switches(), no_host);
    for (HostId host = 0; host < graph.hosts(); ++host) {
        const NodeId last = graph.attachment(host).node;
        passed_for[last] = host;
        for (const Leaf& source : leaves) {
            for (NodeId node = source.node; std::exchange(passed_for[node], host) != host;) {
                const NetworkGraph::End output{node, tables.of(node)[host]};
                is_used[graph.number_of(output)] = true;
                const NodeId next = graph.peer(output).node;
                if (next != last && !goes_up(node, next))
                    has_valley |= goes_up(next, graph.peer({next, tables.of(next)[host]}).node);
                node = next;
            }
        }
    }
    for (NodeId node = 0; node < graph.switches(); ++node) {
        graph.for_each_neighbour(node, [&](int port, NodeId /*peer*/) {
            ++links;
            idle_links += is_used[graph.number_of({node, port})] ? 0 : 1;
        });
    }
}

std::vector<LaneOfLink> find_credit_loop(const NetworkGraph& graph, const ForwardingTables& tables,
                                         const LaneMap& lanes, int classes) {
    std::vector<NetworkGraph::End> entries;
    for (const Leaf& leaf : leaves_of(graph)) {
        for (const HostId host : leaf.hosts) {
            if (host == leaf.hosts.front() || lanes.depends_on_input())
                entries.push_back(graph.attachment(host));
        }
    }
    LaneDependencies dependencies(graph, lanes, classes);
    for (HostId host = 0; host < graph.hosts(); ++host) {
        for (const NetworkGraph::End entry : entries) dependencies.add_path(tables, entry, host);
    }
    return dependencies.find_cycle();
}

}  // namespace lanner
