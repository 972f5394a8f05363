// lanner-engine on a kernel that runs nodes in a random order and wakes them for nothing, with
// every credit sent by itself, no packet ahead of time, every packet queued in the tiles and at the
// outputs, and clusters where the engine has none. No result may change.
#include <utility>

#include "core/random.h"
#include "engine/command.h"
#include "engine/districts.h"

namespace lanner {
namespace {

class ShuffledKernel final : public Kernel {
public:
    explicit ShuffledKernel(const NetworkConfig& network)
        // Narrow slots, a short wheel and small districts also take events by other paths than in
        // the real engine.
        : Kernel(network.kernel_nodes(), std::max<Time>(1, network.lookahead() / 3), 0,
                 districts_of(network, 0, never, 1)),
          lookahead_(network.lookahead()) {
        // Most runs fetch their memory as large networks do: by sweeps, or event by event.
        const auto seed = network.netlist.integer("seed");
        if (seed % 3 != 0) cached_lines_ = seed % 3 == 1 ? 0 : 400;
    }

private:
    void reorder(NodeId* first, NodeId* last) override {
        for (auto left = last - first; left > 1; --left)
            std::swap(first[left - 1], first[random_.below(left)]);
        // Beside an event that is already pending, where a needless step could do most harm.
        const Time pending = std::max(next_time(), window_end());
        const NodeId node = first != last && random_.below(2) == 0 ? *first : random_.below(size());
        if (pending == never || !owns(node) || random_.below(2) == 0) return;
        send(Event::of(EventKind::wake_up,
                       pending + lookahead_ * random_.below(3) + random_.below(2), node));
    }

    Time lookahead_;
    Random random_{0, 0, Purpose::routing};
};

}  // namespace
}  // namespace lanner

int main(int argc, char** argv) {
    return lanner::run_command({argv + 1, argv + argc}, [](lanner::NetworkConfig& network) {
        network.saves_credits = network.runs_ahead = false;
        network.switch_config->skips_idle_queues = false;
        if (network.netlist.integer("seed") % 2 == 0 || network.clusters_hosts)
            network.clusters_hosts = !network.clusters_hosts;
        return std::make_unique<lanner::ShuffledKernel>(network);
    });
}
