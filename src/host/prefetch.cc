// Brings a host's memory into the cache before its steps. No result depends on it.
#include "port/prefetch.h"

#include "host/host.h"

namespace lanner {
namespace {

/// About the size of a synthetic source.
constexpr std::size_t source_lines = 3;

}  // namespace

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

void Host::prepare(Inbox coming, int depth) const {
    const Event& event = *coming.first;
    PortPrefetch::for_alarm(port_, depth);
    if (event.kind == EventKind::credit) PortPrefetch::for_queue(port_, event.queue, depth);
    if (next_cut_ > event.time) return;
    for (const ClassQueue& queue : queues_) {
        if (depth == 0) {
            prefetch(&queue);
        } else if (queue.cut_at > event.time) {
            continue;
        } else if (depth == 1) {
            prefetch(&queue, sizeof queue / cache_line);
            prefetch(queue.feeds.data());
            PortPrefetch::for_queue(port_, queue.level, depth);
        } else {
            for (const Feed& feed : queue.feeds) prefetch(feed.source.get(), source_lines);
        }
    }
}

}  // namespace lanner
