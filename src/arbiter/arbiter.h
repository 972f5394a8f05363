#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/bits.h"
#include "core/model.h"
#include "core/traffic_class.h"

namespace lanner {

/// The lanes or classes that could send now: each has a packet, and credit for all of it.
struct Contenders {
    struct Head {
        std::uint32_t bytes;
        std::uint32_t flits;
    };

    /// Never empty.
    Mask ready;
    /// Whether the link has stood idle since the last pick.
    bool after_idle;
    /// Set for the members of `ready` only.
    std::array<Head, max_lanes> heads;
};

/// Decides who sends next on one link.
class Arbiter {
public:
    virtual ~Arbiter() = default;
    /// A member of `ready`, whose head packet is then sent.
    virtual int pick(const Contenders& contenders) = 0;
};

/// A configured discipline. It holds what all links share, and must outlive its arbiters.
class Discipline {
public:
    /// Whether the contenders are lanes or service levels.
    enum class By : std::uint8_t { lane, level };

    explicit Discipline(By by) : by_(by) {}
    virtual ~Discipline() = default;

    By by() const { return by_; }
    virtual std::unique_ptr<Arbiter> make() const = 0;

    /// Refuses a class that would wait for ever in the given lane.
    void require_service(const TrafficClasses& classes, int level, int lane) const;

protected:
    /// Declares that only these contenders are served, and the key that says so.
    void serve_only(Mask served, std::string key) {
        served_ = served;
        table_key_ = std::move(key);
    }

private:
    By by_;
    Mask served_ = ~Mask{0};
    std::string table_key_;
};

/// A discipline whose arbiters are `PerLink`, each constructed from one shared `Config`.
template <class PerLink, class Config>
class SharedConfig : public Discipline {
public:
    SharedConfig(const Params& params, const TrafficClasses& classes)
        : Discipline(Config::by), config_(params, classes) {
        serve_only(config_.served(), params.key(Config::table_key));
    }

    std::unique_ptr<Arbiter> make() const override { return std::make_unique<PerLink>(config_); }

private:
    Config config_;
};

/// A discipline without parameters.
template <class PerLink, Discipline::By by_what>
class Plain : public Discipline {
public:
    Plain(const Params& /*params*/, const TrafficClasses& /*classes*/) : Discipline(by_what) {}

    std::unique_ptr<Arbiter> make() const override { return std::make_unique<PerLink>(); }
};

using ArbiterModel = Model<Discipline, TrafficClasses>;

/// The first is the default.
const std::vector<ArbiterModel>& arbiter_models();

}  // namespace lanner
