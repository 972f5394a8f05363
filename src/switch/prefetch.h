// Brings a packet switch's memory into the cache before its steps. No result depends on it.
#pragma once

#include "port/prefetch.h"
#include "switch/crossbar_switch.h"

namespace lanner {

/// For a switch with one crossbar. An architecture with more inside derives its own.
struct SwitchPrefetch {
    template <class Model>
    static void add_model(Footprint& footprint, const Model* model) {
        footprint.add_derived(model);
        if (const auto* const owner = dynamic_cast<const HasFootprint*>(model))
            owner->add_to(footprint);
    }

    static void add_ports(Footprint& footprint, const PacketSwitch& node) {
        footprint.add_all(node.credit_returns_, node.input_points_, node.output_points_);
        for (const OutputPort& port : node.ports_) PortPrefetch::add(footprint, port);
        for (const auto& point : node.points_) add_model(footprint, point.get());
        add_model(footprint, node.router_.get());
        if (node.load_ != nullptr) PortPrefetch::add(footprint, *node.load_);
    }

    template <class Fabric>
    static void add(Footprint& footprint, const CrossbarSwitch<Fabric>& node) {
        add_ports(footprint, node);
        PortPrefetch::add(footprint, node.allocator_);
    }

    /// `depth` is that of `Node::prepare`.
    template <class Fabric>
    static void for_event(const CrossbarSwitch<Fabric>& node, const Event& event, int depth) {
        if (event.kind >= EventKind::crossbar_input_free) {
            if (event.kind >= EventKind::wake_up) return;
            PortPrefetch::input(node.allocator_, event.port, depth);
            PortPrefetch::output(node.allocator_, event.port, depth);
        } else if (event.port >= node.port_count_) {
            return;
        } else if (event.kind <= EventKind::pfc_frame) {
            PortPrefetch::for_queue(node.ports_[event.port], event.queue, depth);
        } else if (event.kind == EventKind::link_alarm) {
            PortPrefetch::for_alarm(node.ports_[event.port], depth);
        } else if (event.kind == EventKind::packet) {
            if (depth == 0) prefetch(&node.credit_returns_[event.port]);
            PortPrefetch::input(node.allocator_, event.port, depth);
        }
    }

    static void for_router(const PacketSwitch& node) { prefetch(node.router_.get(), 2); }
};

/// A switch that tells the kernel which memory it works in.
template <class Switch, class Prefetch = SwitchPrefetch>
class Prefetched final : public Switch {
public:
    using Switch::Switch;

    void add_to(Footprint& footprint) const override {
        footprint.add(this);
        Prefetch::add(footprint, *this);
    }

    [[gnu::flatten]] void prepare(Inbox coming, int depth) const override {
        // A loop for each, so that the compiler knows the depth.
        if (depth == 0) {
            Prefetch::for_router(*this);
            for (const Event& event : coming) Prefetch::for_event(*this, event, 0);
        } else if (depth == 1) {
            for (const Event& event : coming) Prefetch::for_event(*this, event, 1);
        } else {
            for (const Event& event : coming) Prefetch::for_event(*this, event, 2);
        }
    }
};

}  // namespace lanner
