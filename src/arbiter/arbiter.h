// The interface of an arbiter, which decides who sends next on a link.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/bits.h"
#include "core/model.h"
#include "core/time.h"
#include "core/traffic_class.h"

namespace lanner {

/// The lanes or classes that could send now: each has a packet, and credit for all of it.
struct Contenders {
    /// The packet that a contender would send.
    struct Head {
        static Head of_packet(std::uint32_t bytes, int flits, Time time, int level, Time arrived,
                              Time vtick = 0) {
            return {bytes, static_cast<std::uint32_t>(flits), time, arrived, vtick, level, false};
        }

        std::uint32_t bytes;
        std::uint32_t flits;
        /// How long it would hold the link.
        Time time;
        /// When it came to this output's buffer, so after any wait at the switch's input; or when
        /// it was created in this NIC. In hr_router, this is `now`.
        Time arrived;
        /// Virtual Clock's Vtick: the time that its message asks for between flits, or zero.
        Time vtick;
        /// The position of its class.
        int level;
        /// In a wormhole router: whether it belongs to the same message as the contender's last.
        bool continues;
    };

    /// In picoseconds, as the heads' times are. In hr_router, all of these count flit times.
    Time now;
    /// A bit for each contender. At least one is set.
    Mask ready;
    /// Whether the link was idle just before this pick. An ACK or a notification keeps it busy.
    bool after_idle;
    /// By contender, and valid for the members of `ready` only.
    std::array<Head, max_lanes> heads;
};

struct Stalls;

/// Decides who sends next on one link. Each switch output and each NIC has its own.
class Arbiter {
public:
    virtual ~Arbiter() = default;
    /// Returns a member of `ready`, whose head packet is then sent.
    virtual int pick(const Contenders& contenders) = 0;
    /// For an arbiter that colours packets: where each pick leaves the classes that lost.
    virtual const Stalls* stalls() const { return nullptr; }
    /// Whether it may pass over a ready contender for ever.
    virtual bool may_starve() const { return false; }
    /// Overridden in place of `may_starve` where only the classes of these levels may starve.
    virtual Mask starvable_levels() const { return may_starve() ? ~Mask{0} : 0; }
    /// Whether a contender that misses a pick for want of credit loses what it has saved up.
    virtual bool forgets_blocked() const { return false; }
};

/// An arbiter's settings, which all links share. It must outlive its arbiters.
class ArbiterConfig {
public:
    static constexpr const char* section = "arbiter";
    static constexpr const char* default_kind = "round_robin";

    /// Whether the contenders are lanes, or classes by their service level.
    enum class By : std::uint8_t { lane, level };

    ArbiterConfig(By by, bool ranks_vcs)
        : weighs_classes(!ranks_vcs), by_(by), ranks_vcs_(ranks_vcs) {}
    virtual ~ArbiterConfig() = default;

    By by() const { return by_; }
    /// Whether a wormhole router may let each of its virtual channels contend by itself.
    bool ranks_vcs() const { return ranks_vcs_; }
    virtual std::unique_ptr<Arbiter> make() const = 0;

    /// Refuses a class that would wait for ever in the given lane.
    void require_service(const TrafficClasses& classes, int level, int lane) const;

    /// Whether it is meant to give classes shares of a link, which some switches cannot keep.
    bool weighs_classes;

protected:
    /// Declares that only these contenders are served, and the key that says so.
    void serve_only(Mask served, std::string key) {
        served_ = served;
        table_key_ = std::move(key);
    }

private:
    By by_;
    bool ranks_vcs_;
    Mask served_ = ~Mask{0};
    std::string table_key_;
};

/// The base of the settings of an arbiter whose contenders are classes, and that serves them all.
/// Other settings define these three themselves: who contends, who is served, and by which key.
struct ForAllClasses {
    static constexpr auto by = ArbiterConfig::By::level;
    static constexpr const char* table_key = "";
    static Mask served() { return ~Mask{0}; }
};

/// Reads `Config` once from the parameters and the classes, and constructs a `PerLink` from it for
/// each link.
template <class PerLink, class Config, bool of_vcs = false>
class SharedConfig : public ArbiterConfig {
public:
    SharedConfig(const Params& params, const TrafficClasses& classes)
        : ArbiterConfig(Config::by, of_vcs), config_(params, classes) {
        serve_only(config_.served(), params.key(Config::table_key));
    }

    std::unique_ptr<Arbiter> make() const override { return std::make_unique<PerLink>(config_); }

private:
    Config config_;
};

/// For an arbiter without parameters.
template <class PerLink, ArbiterConfig::By by_what, bool of_vcs = false>
class Plain : public ArbiterConfig {
public:
    Plain(const Params& /*params*/, const TrafficClasses& /*classes*/)
        : ArbiterConfig(by_what, of_vcs) {}

    std::unique_ptr<Arbiter> make() const override { return std::make_unique<PerLink>(); }
};

using ArbiterModel = Model<ArbiterConfig, TrafficClasses>;

}  // namespace lanner
