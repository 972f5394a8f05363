#pragma once

#include <utility>
#include <vector>

namespace lanner {

/// What an item needs to be on a `WorkList`.
template <class Item>
struct Listed {
    /// Null unless it is on the list; the last points to itself.
    Item* next_listed = nullptr;
};

/// Items to look at in this step, each at most once, in the order they were added. It is threaded
/// through them, so it costs no cache line of its own.
template <class Item>
class WorkList {
public:
    WorkList() = default;
    WorkList(const WorkList&) = delete;
    WorkList& operator=(const WorkList&) = delete;

    bool empty() const { return first_ == nullptr; }

    bool has_several() const { return !empty() && first_->next_listed != first_; }

    void add(Item& item) {
        if (item.next_listed != nullptr) return;
        *end_ = item.next_listed = &item;
        end_ = &item.next_listed;
    }

    /// What `visit` adds is left for the next time, unless it is still to be visited.
    template <class Visit>
    void drain(Visit&& visit) {
        if (empty()) return;
        end_ = &first_;
        for (Item* item = std::exchange(first_, nullptr);;) {
            Item* const next = std::exchange(item->next_listed, nullptr);
            visit(*item);
            if (std::exchange(item, next) == next) return;
        }
    }

private:
    Item* first_ = nullptr;
    Item** end_ = &first_;
};

template <class Item>
int number_in(const std::vector<Item>& items, const Item& item) {
    return static_cast<int>(&item - items.data());
}

}  // namespace lanner
