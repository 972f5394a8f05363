// Lists a tiled switch's memory for the kernel's sweeps. No result depends on it.
#pragma once

#include "switch/prefetch.h"
#include "switch/tiled/tiled_switch.h"

namespace lanner {

struct TiledPrefetch {
    static void add(Footprint& footprint, const TiledSwitch& node) {
        SwitchPrefetch::add_ports(footprint, node);
        footprint.add_all(node.queues_, node.inputs_, node.muxes_);
        const Tiles& tiles = node.tiles_;
        footprint.add_all(tiles.port_in_slot_, tiles.positions_, tiles.crosspoints_,
                          tiles.tile_inputs_, tiles.row_held_, tiles.channels_,
                          tiles.column_queues_, tiles.column_buffers_, tiles.waiting_rows_,
                          tiles.output_entries_);
    }

    static void for_router(const TiledSwitch& /*node*/) {}
    static void for_event(const TiledSwitch& /*node*/, const Event& /*event*/, int /*depth*/) {}
};

}  // namespace lanner
