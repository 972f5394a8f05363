#pragma once

#include "core/event.h"
#include "sst/headers.h"

namespace lanner {

/// The first word of a wormhole router's handshake with another, or with a NIC to which it
/// delivers at the tail.
class WormGreeting final : public merlin::RtrInitEvent {
    ImplementSerializable(lanner::WormGreeting)
};

/// A flit or a flit's credit, between two wormhole routers.
class WormEvent final : public merlin::BaseRtrEvent {
public:
    WormEvent() = default;
    WormEvent(EventKind of_kind, int on_vc, merlin::internal_router_event* with_head)
        : BaseRtrEvent(INTERNAL), kind(static_cast<int>(of_kind)), vc(on_vc), head(with_head) {}
    WormEvent(const WormEvent&) = delete;
    WormEvent& operator=(const WormEvent&) = delete;
    ~WormEvent() override { delete head; }

    void serialize_order(SST::Core::Serialization::serializer& ser) override {
        BaseRtrEvent::serialize_order(ser);
        SST_SER(kind);
        SST_SER(vc);
        SST_SER(head);
    }

    int kind = 0;
    int vc = 0;
    /// Null unless it is a head flit.
    merlin::internal_router_event* head = nullptr;

    ImplementSerializable(lanner::WormEvent)
};

}  // namespace lanner
