// Lists a host's memory for the kernel's sweeps. No result depends on it.
#include "port/prefetch.h"

#include "host/host.h"

namespace lanner {

void Host::add_to(Footprint& footprint) const {
    const auto* const first = reinterpret_cast<const char*>(this);
    footprint.add(first, reinterpret_cast<const char*>(&port_) - first);
    footprint.add(&reassembly_);
    footprint.add_all(queues_);
    PortPrefetch::add(footprint, port_);
    for (const ClassQueue& queue : queues_) {
        footprint.add_all(queue.feeds);
        footprint.add(queue.by_destination.get());
        for (const Feed& feed : queue.feeds) footprint.add_derived(feed.source.get());
    }
}

}  // namespace lanner
