#include "engine/netlist.h"

#include <fstream>

#include "core/plugin.h"
#include "core/text.h"

namespace lanner {

Netlist::Netlist(const std::string& path) : path_(path) {
    std::ifstream file(path);
    std::string word;
    std::string version;
    if (!(file >> word >> version) || word != "lanner")
        throw InputError(path, "is not a readable netlist");
    if (version != LANNER_VERSION) {
        throw InputError(path, "was written by Lanner ", version,
                         " but is read by " LANNER_VERSION
                         "; install the package and the element library from the same release");
    }
    while (file >> word && word != "end") read_line(word, file);
    if (word != "end") throw InputError(path, "is cut short");
}

void Netlist::read_line(const std::string& word, std::istream& file) {
    if (word == "cable") {
        Plug one;
        Plug other;
        file >> one.peer >> one.peer_port >> other.peer >> other.peer_port >> one.type;
        other.type = one.type;
        plugs_.at(first_plug_.at(one.peer) + one.peer_port) = other;
        plugs_.at(first_plug_.at(other.peer) + other.peer_port) = one;
    } else if (word == "switch") {
        int ports = 0;
        file >> ports >> regions_.emplace_back();
        add_node(ports);
    } else if (word == "plugin") {
        std::string library;
        std::getline(file.ignore(), library);
        load_plugin(library);
    } else if (word == "hosts") {
        int hosts = 0;
        for (file >> hosts; hosts > 0; --hosts) add_node(1);
    } else if (word == "type") {
        int kind = 0;
        CableType& type = types_.emplace_back();
        file >> kind >> type.latency >> type.bandwidth >> type.error_rate;
        type.kind = static_cast<LinkKind>(kind);
    } else {
        std::string key;
        std::getline(file.ignore(), key, '\t');
        std::getline(file, settings_[key]);
    }
}

void Netlist::add_node(int ports) {
    plugs_.resize(plugs_.size() + ports);
    first_plug_.push_back(plugs_.size());
}

std::vector<std::uint32_t> Netlist::groups_of_hosts() const {
    const std::vector<std::string> of_switch = split(text("topology.group_of_switch"), ',');
    const bool is_tree = text("topology.kind") == "fat_tree" || text("topology.kind") == "clos";
    std::vector<std::uint32_t> groups;
    for (NodeId host = switches(); host < nodes(); ++host) {
        const NodeId leaf = plug(host, 0).peer;
        groups.push_back(is_tree ? leaf : static_cast<std::uint32_t>(std::stoul(of_switch[leaf])));
    }
    return groups;
}

NetworkGraph Netlist::graph() const {
    NetworkGraph graph;
    const std::vector<std::string> groups = split(text("topology.group_of_switch"), ',');
    for (NodeId node = 0; node < switches(); ++node)
        graph.add_switch(ports(node), static_cast<std::uint32_t>(std::stoul(groups.at(node))));
    for (NodeId node = 0; node < nodes(); ++node) {
        for (int port = 0; port < ports(node); ++port) {
            const Plug& end = plug(node, port);
            if (is_host(node)) {
                graph.add_host({end.peer, end.peer_port});
            } else if (end.connected() && !is_host(end.peer)) {
                graph.connect({node, port}, {end.peer, end.peer_port});
            }
        }
    }
    return graph;
}

std::vector<std::string> Netlist::list(const std::string& key) const {
    std::vector<std::string> values;
    while (true) {
        const auto value = settings_.find(concat(key, ".", values.size()));
        if (value == settings_.end()) return values;
        values.push_back(value->second);
    }
}

}  // namespace lanner
