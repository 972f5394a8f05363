#pragma once

#include <cstdint>
#include <vector>

namespace lanner {

/// Ports to look at in this step, each at most once, in the order they were added.
class WorkList {
public:
    explicit WorkList(std::size_t ports) : entries_(ports + 1) {}

    bool empty() const { return count_ == 0; }

    void add(int port) {
        entries_[count_].port = static_cast<std::uint16_t>(port);
        count_ += entries_[port].listed ? 0 : 1;
        entries_[port].listed = true;
    }

    /// `visit` must not add.
    template <class Visit>
    void drain(Visit&& visit) {
        for (std::size_t at = 0; at < count_; ++at) {
            const int port = entries_[at].port;
            entries_[port].listed = false;
            visit(port);
        }
        count_ = 0;
    }

private:
    /// Two arrays in one: `port` by position in the list, `listed` by port.
    struct Entry {
        std::uint16_t port = 0;
        bool listed = false;
    };

    std::vector<Entry> entries_;
    std::size_t count_ = 0;
};

}  // namespace lanner
