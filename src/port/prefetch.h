// Brings the memory of ports and allocators into the cache before it is needed. No result depends
// on anything here.
#pragma once

#include "port/allocator.h"
#include "port/output_port.h"
#include "port/port_load.h"

namespace lanner {

/// A `depth` is that of `Node::prepare`.
struct PortPrefetch {
    /// The lines of an output port that every packet needs.
    static constexpr std::size_t busy_lines = 3;

    static void add(Footprint& footprint, const OutputPort& port) {
        footprint.add(reinterpret_cast<const char*>(&port),
                      port.retains_ ? sizeof(port) : busy_lines * cache_line);
        footprint.add(port.queues_.get(), port.queue_count_);
        footprint.add(port.retention_.get());
        footprint.add_derived(port.arbiter_.get());
    }

    static void add(Footprint& footprint, const PortLoad& load) {
        footprint.add(&load);
        footprint.add_all(load.ports_, load.queues_);
    }

    static void add(Footprint& footprint, const PfcInputs& pfc) {
        footprint.add_all(pfc.ports_, pfc.queues_);
    }

    template <class Fabric>
    static void add(Footprint& footprint, const Allocator<Fabric>& allocator) {
        footprint.add_all(allocator.inputs_, allocator.outputs_, allocator.input_pointers_);
        allocator.queues_.add_to(footprint);
    }

    static void for_queue(const OutputPort& port, int queue, int depth) {
        if (depth == 0) prefetch(&port);
        if (depth == 1) prefetch(&port.queues_[queue]);
    }

    static void for_alarm(const OutputPort& port, int depth) {
        if (depth == 0) prefetch(&port, busy_lines);
        if (depth == 0 || !port.has_packets()) return;
        const auto& first = *port.busy_.first();
        if (depth == 1) {
            prefetch(&first);
            prefetch(port.arbiter_.get());
        } else {
            prefetch(first.packets.front());
            if (first.next_busy != nullptr) prefetch(first.next_busy->packets.front());
        }
    }

    /// For a packet that will come to this output a little later, at depths 1 and 2.
    template <class Fabric>
    static void for_departure(const Allocator<Fabric>& allocator, const OutputPort& port,
                              int number, const Packet& packet, int depth) {
        if (depth == 1) {
            prefetch(&allocator.outputs_[number]);
            prefetch(&port, busy_lines);
            return;
        }
        const int queue = port.queue_on_link(packet);
        prefetch(&port.queues_[queue]);
        prefetch(port.arbiter_.get());
        turn_at(allocator, Terminal::of(number, queue));
    }

    template <class Fabric>
    static void input(const Allocator<Fabric>& allocator, int input, int depth) {
        if (depth == 0) prefetch(&allocator.inputs_[input]);
        if (depth == 1) prefetch(allocator.inputs_[input].busy.first());
    }

    template <class Fabric>
    static void output(const Allocator<Fabric>& allocator, int output, int depth) {
        if (depth == 0) prefetch(&allocator.outputs_[output]);
        if (depth == 1) prefetch(allocator.outputs_[output].parked);
    }

    template <class Fabric>
    static void turn_at(const Allocator<Fabric>& allocator, Terminal to) {
        prefetch(&allocator.input_pointers_[allocator.outputs_[to.port].first_queue + to.queue]);
    }
};

}  // namespace lanner
