#pragma once

#include <algorithm>
#include <vector>

namespace lanner {

/// Recycles items through their `next` member, the last freed first, as it is still in cache.
template <class Item>
class Pool {
public:
    /// An item with whatever its last user left in it.
    Item* take() {
        if (free_ == nullptr) grow();
        Item* const item = free_;
        free_ = item->next;
        return item;
    }

    void give(Item* item) {
        item->next = free_;
        free_ = item;
    }

private:
    [[gnu::noinline]] void grow() {
        // Small at first: a Merlin script has one pool for every switch.
        blocks_.emplace_back(std::size_t{8} << std::min<std::size_t>(blocks_.size(), 7));
        for (Item& item : blocks_.back()) give(&item);
    }

    Item* free_ = nullptr;
    std::vector<std::vector<Item>> blocks_;
};

}  // namespace lanner
