#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/event.h"
#include "core/model.h"

namespace lanner {

enum class LinkKind : std::uint8_t { host, local, global };

struct Hop {
    int port;
    /// The channel beneath the packet's lane.
    int channel = 0;
};

/// Routes at one switch.
class Router {
public:
    virtual ~Router() = default;
    /// Called once per packet and switch. The packet still has the channel on which it came.
    virtual Hop route(const Packet& packet, int input) = 0;
};

/// A configured algorithm, for a whole network. It must outlive its routers.
class Routing {
public:
    virtual ~Routing() = default;
    virtual std::unique_ptr<Router> make(NodeId node) const = 0;
    /// The channels that a lane needs on such a link, to be free of deadlock.
    virtual int channels(LinkKind /*kind*/) const { return 1; }
    /// Whether any packet takes that channel out of that port. If none does, it gets no buffer.
    virtual bool uses_channel(NodeId /*node*/, int /*port*/, int /*channel*/) const { return true; }
};

/// The topology's figures, under the names that experiments give them.
class Shape {
public:
    Shape(const Settings& settings, std::uint64_t seed) : settings_(settings), seed_(seed) {}

    std::uint64_t seed() const { return seed_; }
    const std::string& text(const std::string& name) const {
        return settings_.at("topology." + name);
    }
    std::uint32_t operator[](const std::string& name) const {
        return static_cast<std::uint32_t>(std::stoul(text(name)));
    }

private:
    const Settings& settings_;
    std::uint64_t seed_;
};

using RoutingModel = Model<Routing, Shape>;

const std::vector<RoutingModel>& routing_models();

}  // namespace lanner
