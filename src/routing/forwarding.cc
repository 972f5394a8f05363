// Routing by a forwarding table in each switch, which is computed here or read from a site's file.
#include <algorithm>

#include "core/text.h"
#include "routing/routing.h"
#include "routing/table_survey.h"

namespace lanner {
namespace {

std::vector<NodeId> switches_in(const RoutingContext& network, const char* list) {
    std::vector<NodeId> switches;
    for (const std::string& number : split(network.text(list), ','))
        switches.push_back(static_cast<NodeId>(std::stoul(number)));
    return switches;
}

TreeLevels tree_levels(const NetworkGraph& graph, const RoutingContext& network) {
    return Distances(graph, switches_in(network, "lowest_level")).hops;
}

class ForwardingRouter final : public Router {
public:
    explicit ForwardingRouter(const std::uint16_t* table) : port_of_host_(table) {}

    Hop route(Packet& packet, int /*input*/) override {
        return {port_of_host_[packet.destination]};
    }

private:
    const std::uint16_t* port_of_host_;
};

class Forwarding final : public RoutingConfig {
public:
    using Source = ForwardingTables (*)(const NetworkGraph&, const RoutingContext&);
    enum class OnLoop : std::uint8_t { impossible, refuse, warn };

    Forwarding(const RoutingContext& network, Source source, OnLoop on_loop)
        : network_(network),
          graph_(network.graph()),
          tables_(source(graph_, network)),
          on_loop_(on_loop) {}

    std::unique_ptr<Router> make(NodeId node) const override {
        return std::make_unique<ForwardingRouter>(tables_.of(node));
    }

    std::vector<std::string> check(const LaneMap& lanes, int levels) const override {
        const TableSurvey survey(graph_, tables_, tree_levels(graph_, network_));
        std::vector<std::string> warnings;
        if (survey.has_valley && on_loop_ != OnLoop::impossible) {
            const std::string loop = describe(find_credit_loop(graph_, tables_, lanes, levels));
            if (!loop.empty() && on_loop_ == OnLoop::refuse) {
                throw InputError("routing.kind",
                                 R"(choose "up_down", or set routing.credit_loops to "warn"; )",
                                 loop);
            }
            if (!loop.empty()) warnings.push_back(loop);
        }
        if (5 * survey.idle_links > survey.links) {
            warnings.push_back(
                concat("routing.kind: the forwarding tables leave ", survey.idle_links, " of ",
                       survey.links, " one-way links between switches idle, whatever the traffic; ",
                       R"("ecmp" uses all shortest paths, and "ftree" balances the links )",
                       "between a fat tree's levels"));
        }
        return warnings;
    }

private:
    std::string describe(const std::vector<LaneOfLink>& loop) const {
        if (loop.empty()) return {};
        const auto name = [&](NetworkGraph::End end) {
            return concat(network_.text(concat("switch_name.", end.node)), " port ", end.port);
        };
        const std::size_t named = std::min<std::size_t>(loop.size(), 12);
        std::string text = "these links form a credit loop, which can deadlock:";
        for (std::size_t each = 0; each < named; ++each) {
            const auto& [sender, lane] = loop[each];
            text +=
                concat("\n  ", name(sender), " to ", name(graph_.peer(sender)), ", lane ", lane);
        }
        return named == loop.size() ? text : concat(text, "\n  and ", loop.size() - named, " more");
    }

    RoutingContext network_;
    NetworkGraph graph_;
    ForwardingTables tables_;
    OnLoop on_loop_;
};

Parameter credit_loops() {
    return {"credit_loops", Unit::choice, "refuse", "refuse|warn",
            "What to do if the routes could deadlock."};
}

RoutingModel forwarding_model(ModelInfo info, Forwarding::Source source, bool may_loop = true) {
    return {std::move(info), [=](const Params& params, const RoutingContext& network) {
                auto on_loop = Forwarding::OnLoop::impossible;
                if (may_loop) {
                    on_loop = params.choice("credit_loops") == "warn" ? Forwarding::OnLoop::warn
                                                                      : Forwarding::OnLoop::refuse;
                }
                return std::make_unique<Forwarding>(network, source, on_loop);
            }};
}

ForwardingTables towards_root(const NetworkGraph& graph, const RoutingContext& network) {
    const std::vector<Leaf> leaves = leaves_of(graph);
    const auto fewer_hosts = [](const Leaf& one, const Leaf& other) {
        return one.hosts.size() < other.hosts.size();
    };
    std::vector<NodeId> roots;
    if (network.has("roots")) {
        roots = switches_in(network, "roots");
    } else {
        roots.push_back(std::max_element(leaves.begin(), leaves.end(), fewer_hosts)->node);
    }
    if (Distances(graph, roots).hops[leaves.front().node] == Distances::unreached)
        throw InputError("routing.root", "no working cables lead from it to the hosts");
    return up_down_tables(graph, roots);
}

ForwardingTables given_tables(const NetworkGraph& graph, const RoutingContext& network) {
    ForwardingTables tables(graph);
    for (NodeId node = 0; node < graph.switches(); ++node) {
        HostId host = 0;
        for (const std::string& port : split(network.text(concat("table.", node)), ','))
            tables.set(node, host++, std::stoi(port));
    }
    return tables;
}

}  // namespace

LANNER_MODEL(RoutingModel, min_hop) {
    return forwarding_model(
        {"min_hop",
         "For a fabric from a file: shortest paths, with destinations balanced over ports.",
         {credit_loops()}},
        [](const NetworkGraph& graph, const RoutingContext&) { return min_hop_tables(graph); });
}

LANNER_MODEL(RoutingModel, ftree) {
    return forwarding_model(
        {"ftree",
         "For a fat tree, built in or from a file: each host gets its own way down from the top, "
         "as with OpenSM's ftree.",
         {credit_loops()}},
        [](const NetworkGraph& graph, const RoutingContext& network) {
            return fat_tree_tables(graph, tree_levels(graph, network));
        });
}

LANNER_MODEL(RoutingModel, up_down) {
    return forwarding_model(
        {"up_down",
         "For a fabric from a file: towards a root and then away, which cannot deadlock.",
         {{"root", Unit::text, "", "",
           "The switch towards which packets go up, or several, as in \"spine*\" or \"a,b\". "
           "Unset, the roots of opensm.conf's updn, or else the first switch with the most "
           "hosts."}}},
        towards_root, false);
}

LANNER_MODEL(RoutingModel, tables) {
    return forwarding_model({"tables",
                             "For a fabric from a file: its own forwarding tables.",
                             {{"path", Unit::path, Parameter::required, "",
                               "The output of dump_fts or ibroute, or opensm-lfts.dump."},
                              credit_loops()}},
                            given_tables);
}

}  // namespace lanner
