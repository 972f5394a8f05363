#pragma once

#include <algorithm>
#include <new>
#include <vector>

#include "kernel/footprint.h"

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

    /// An item with its default values. Assigning `{}` would build it on the stack first.
    Item* make() { return new (take()) Item(); }

    void give(Item* item) {
        item->next = free_;
        free_ = item;
    }

    /// Makes so many more items now.
    void reserve(std::size_t items) {
        for (Item& item : blocks_.emplace_back(items)) give(&item);
    }

    /// The items made so far.
    void add_to(Footprint& footprint) const {
        for (const std::vector<Item>& block : blocks_) footprint.add_all(block);
    }

private:
    [[gnu::noinline]] void grow() {
        // Small at first: a Merlin script has one pool for every switch.
        reserve(std::size_t{8} << std::min<std::size_t>(blocks_.size(), 7));
    }

    Item* free_ = nullptr;
    std::vector<std::vector<Item>> blocks_;
};

}  // namespace lanner
