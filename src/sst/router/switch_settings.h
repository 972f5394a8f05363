#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sst/router/router_keys.h"

namespace lanner {

/// A switch as a Merlin script sets it up: under hr_router's names, or the model's own.
class SwitchSettings {
public:
    /// For each VC.
    struct Buffer {
        int flits;
        /// The parameter that sets it.
        std::string key;
    };

    struct Port {
        double bandwidth;
        /// What its group's latencies add to those of the switch's quickest ports.
        Time input_delay;
        Time output_delay;
        Buffer input_buffer;
        Buffer output_buffer;
    };

    /// Reads what a topology needs to be loaded.
    SwitchSettings(const SwitchModel& model, RouterKeys keys);
    /// Reads the rest, which may differ between the topology's groups of ports.
    void configure_ports(const merlin::Topology& topology, int vcs);

    Params params() const { return {settings_, "", declared_}; }
    /// The entries of the router's vn_remap for one endpoint; none without a map.
    std::vector<int> vn_remap_of(int endpoint) const;
    std::vector<std::string> inspectors() const;
    std::string arbiter_kind() const;
    /// Whether the model seeds random choices with its node's number, which in a shared kernel
    /// would depend on how SST divides the network.
    bool draws_by_node() const;

    int id;
    int port_count;
    TrafficClasses classes;
    std::vector<std::string> warnings;

    std::vector<Port> ports;
    /// That of the fastest port.
    double bandwidth = 0;
    bool delivers_at_tail = false;
    std::unique_ptr<SwitchConfig> switch_config;
    std::unique_ptr<ArbiterConfig> arbiter_config;

private:
    bool is_given(const std::string& key) const { return settings_.count(key) != 0; }
    bool declares(const std::string& name) const;
    /// `name:group` if that is set, else `name`.
    std::string key_for(const char* name, const std::string& group) const;
    /// The value of such a key, which is declared as `name` is; zero if it is optional and unset.
    double value_of(const char* name, const std::string& group) const;

    void check_groups(const std::vector<std::string>& groups);
    void translate_crossbar();
    void translate_flit();
    void translate_worm_buffers(int vcs);
    void translate(Time input_latency, Time output_latency, int vcs);
    void check_model();
    void check_arbiter();
    Buffer buffer(const char* per_vc, const std::string& group, const BufferPolicy& own,
                  int vcs) const;

    const SwitchModel& model_;
    Parameters declared_;
    Settings settings_;
    std::vector<std::int64_t> vn_remap_;
};

}  // namespace lanner
