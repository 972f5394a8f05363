// Brings the memory on a packet's way through the centre into the cache. No result depends on it.
#pragma once

#include "switch/omnipath/omnipath_switch.h"
#include "switch/prefetch.h"

namespace lanner {

struct OmniPathPrefetch : SwitchPrefetch {
    static void add(Footprint& footprint, const OmniPathSwitch& node) {
        SwitchPrefetch::add(footprint, node);
        footprint.add_all(node.centres_, node.port_channels_);
        for (const CentreBuffer& centre : node.centres_)
            footprint.add(centre.shares_.get(), centre.queues_);
    }

    static void for_event(const OmniPathSwitch& node, const Event& event, int depth) {
        if (event.kind < EventKind::crossbar_input_free) through_centre(node, event, depth);
        SwitchPrefetch::for_event(node, event, depth);
    }

    static void through_centre(const OmniPathSwitch& node, const Event& event, int depth) {
        const auto& allocator = node.allocator_;
        const bool is_inner = node.is_inner(event);
        const bool is_packet = event.kind == EventKind::packet;
        if (is_inner && is_packet && depth > 0) {
            const int port = event.packet->tag;
            PortPrefetch::for_departure(allocator, node.ports_[port], port, *event.packet, depth);
        }
        if ((!is_inner && !is_packet) || depth == 2) return;
        const int source = is_inner ? event.port - node.port_count_ : event.port;
        const CentreBuffer& centre = node.centres_[source / mport_size];
        // Which link the packet takes is not known yet. The ends cover both of the usual two.
        const int first = node.first_link(source / mport_size);
        for (const int link : {first, first + node.links_ - 1}) {
            if (depth == 0) PortPrefetch::output(allocator, link, depth);
            if (is_packet) PortPrefetch::input(allocator, link, depth);
        }
        if (depth == 0) {
            prefetch(&centre);
            return;
        }
        const int queue = node.in_mport(
            source, is_inner ? event.queue : node.lane_major({event.port, event.queue}));
        prefetch(&centre.shares_[queue]);
        if (is_inner) return;
        for (const int link : {first, first + node.links_ - 1})
            PortPrefetch::turn_at(allocator, Terminal::of(link, queue));
    }
};

}  // namespace lanner
