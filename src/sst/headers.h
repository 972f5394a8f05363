#pragma once

// SST's configuration must come before any other of its headers.
#include <sst/core/sst_config.h>

#include <sst/core/component.h>
#include <sst/core/interfaces/simpleNetwork.h>
#include <sst/core/link.h>
#include <sst/elements/merlin/router.h>

#include <limits>
#include <tuple>
#include <type_traits>

#include "core/error.h"
#include "core/packet.h"

#define LANNER_ELI_VERSION SST_ELI_ELEMENT_VERSION(1, 0, 0)

namespace lanner {

namespace merlin = SST::Merlin;

using Statistic = SST::Statistics::Statistic<std::uint64_t>;

inline bool is_enabled(const Statistic* statistic) {
    return statistic != nullptr && !statistic->isNullStatistic();
}

inline std::uint32_t bytes_of(merlin::RtrEvent& packet) {
    return static_cast<std::uint32_t>(flits_for(packet.getSizeInBits(), 8));
}

// These only name a type: SST 15 calls Handler2 what later releases call Handler.
template <auto method, class Api, class Object, class Data>
auto handler_type(int /*first*/) -> typename Api::template Handler<Object, method, Data>*;
template <auto method, class Api, class Object, class Data>
auto handler_type(long /*second*/) -> typename Api::template Handler2<Object, method, Data>*;

/// A handler that calls `method`, for events or for another `Api`. It passes `data` on, if given.
template <auto method, class Api = SST::Event, class Object, class... Data>
auto* handler(Object* object, Data... data) {
    using Passed = std::tuple_element_t<0, std::tuple<Data..., void>>;
    using Handler = std::remove_pointer_t<decltype(handler_type<method, Api, Object, Passed>(0))>;
    return new Handler(object, data...);
}

/// The latency that the script gave to this end of a link, in ticks.
inline SST::SimTime_t latency_of(SST::Link& link) {
    // SST tells it only to the subclasses of Link.
    struct Subclass : SST::Link {
        static SST::SimTime_t latency_of(SST::Link& of) { return of.*&Subclass::latency; }
    };
    return Subclass::latency_of(link);
}

/// Runs `action`. Bad input ends the simulation with a message that names the component, and with
/// the exit status that the lanner command has for it.
template <class Action>
decltype(auto) or_fatal(const SST::BaseComponent& component, Action&& action) {
    try {
        return action();
    } catch (const InputError& error) {
        SST::Output::getDefaultObject().fatal(CALL_INFO, 2, "%s: %s\n", component.getName().c_str(),
                                              error.what());
    }
}

/// SST's clock jumps there when it runs out of events.
inline bool is_end_of_time(SST::SimTime_t ticks) {
    return ticks > std::numeric_limits<SST::SimTime_t>::max() / 2;
}

/// For `serialize_order`. Without it, SST would write a checkpoint that lacks the element's state.
inline void refuse_checkpoint(const SST::BaseComponent& component,
                              SST::Core::Serialization::serializer& ser) {
    // The interactive console only looks.
    if (ser.mode() == SST::Core::Serialization::serializer::MAP) return;
    or_fatal(component, [&] {
        // On several threads, SST takes one at the end of time.
        if (is_end_of_time(component.getCurrentSimCycle())) {
            throw InputError("threads",
                             "SST ran out of events before its components had finished; run on "
                             "one thread to see where it is stuck");
        }
        throw InputError("checkpoint",
                         "Lanner's elements cannot be saved; remove SST's checkpoint options");
    });
}

}  // namespace lanner
