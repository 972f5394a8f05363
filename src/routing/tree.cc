// Up to a common ancestor, then down. Switches are numbered level by level from the leaves;
// the first `arity` ports lead down and the rest up.
#include "core/divisor.h"
#include "core/random.h"
#include "routing/routing.h"

namespace lanner {
namespace {

class Tree final : public RoutingConfig {
public:
    Tree(const Params& params, const RoutingContext& shape)
        : arity(shape["arity"]),
          per_level(shape["hosts"] / arity),
          random_up(params.choice("up") == "random"),
          seed(shape.seed()) {}

    std::unique_ptr<Router> make(NodeId node) const override;

    std::uint32_t arity;
    std::uint32_t per_level;
    bool random_up;
    std::uint64_t seed;
};

class TreeRouter final : public Router {
public:
    TreeRouter(const Tree& tree, NodeId node)
        : arity_(tree.arity),
          random_up_(tree.random_up),
          random_(tree.seed, node, Purpose::routing) {
        for (auto level = node / tree.per_level; level > 0; --level)
            hosts_per_port_ = Divisor(hosts_per_port_ * arity_);
        subtree_ = node % tree.per_level / hosts_per_port_;
    }

    Hop route(Packet& packet, int /*input*/) override {
        const std::uint32_t branch = packet.destination / hosts_per_port_;
        const std::uint32_t digit = branch % arity_;
        if (branch / arity_ == subtree_) return {static_cast<int>(digit)};
        return {static_cast<int>(arity_ + (random_up_ ? random_.below(arity_) : digit))};
    }

private:
    Divisor arity_;
    Divisor hosts_per_port_{1};
    std::uint32_t subtree_ = 0;
    bool random_up_;
    Random random_;
};

std::unique_ptr<Router> Tree::make(NodeId node) const {
    return std::make_unique<TreeRouter>(*this, node);
}

}  // namespace

LANNER_MODEL(RoutingModel, tree) {
    return {{"tree",
             "For a fat tree: up to a common ancestor, then down.",
             {{"up", Unit::choice, "deterministic", "deterministic|random",
               "The way up: by the destination's digits (d-mod-k), or drawn for each packet."}}},
            RoutingModel::construct<Tree>};
}

}  // namespace lanner
