#pragma once

#include <cstdint>
#include <istream>
#include <string>
#include <vector>

#include "core/params.h"
#include "routing/routing.h"

namespace lanner {

/// An experiment as the Python package hands it over: flat settings, nodes and cables.
/// The format is private; `python/lanner/_launch/netlist.py` writes it.
class Netlist {
public:
    struct CableType {
        LinkKind kind;
        Time latency;
        double bandwidth;
        double error_rate;
    };

    /// What a port is plugged into.
    struct Plug {
        static constexpr std::int16_t unplugged = -1;

        NodeId peer = 0;
        std::uint16_t peer_port = 0;
        std::int16_t type = unplugged;

        bool connected() const { return type != unplugged; }
    };

    /// Also loads the plug-ins that the file names.
    explicit Netlist(const std::string& path);

    const std::string& path() const { return path_; }
    const Settings& settings() const { return settings_; }
    const std::string& text(const std::string& key) const { return settings_.at(key); }
    std::int64_t integer(const std::string& key) const { return std::stoll(text(key)); }
    /// The values of `key`.0, `key`.1 and so on.
    std::vector<std::string> list(const std::string& key) const;

    NodeId switches() const { return static_cast<NodeId>(regions_.size()); }
    NodeId nodes() const { return static_cast<NodeId>(first_plug_.size() - 1); }
    bool is_host(NodeId node) const { return node >= switches(); }
    int ports(NodeId node) const {
        return static_cast<int>(first_plug_[node + 1] - first_plug_[node]);
    }
    std::size_t plugs() const { return plugs_.size(); }
    std::size_t plug_number(NodeId node, int port) const { return first_plug_[node] + port; }
    const Plug& plug(NodeId node, int port) const { return plugs_[plug_number(node, port)]; }
    const CableType& cable(const Plug& plug) const { return types_[plug.type]; }
    const std::vector<CableType>& cable_types() const { return types_; }

    NetworkGraph graph() const;
    /// For adversarial traffic. In a tree, or a network without groups, each switch is a group.
    std::vector<std::uint32_t> groups_of_hosts() const;

    /// A host is in its switch's region, and any node after the hosts in the first.
    int region(NodeId node) const {
        if (node >= nodes()) return 0;
        return regions_[is_host(node) ? plug(node, 0).peer : node];
    }

private:
    void read_line(const std::string& word, std::istream& file);
    void add_node(int ports);

    std::string path_;
    Settings settings_;
    std::vector<CableType> types_;
    std::vector<int> regions_;
    std::vector<std::size_t> first_plug_ = {0};
    std::vector<Plug> plugs_;
};

}  // namespace lanner
