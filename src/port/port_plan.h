#pragma once

#include "port/buffer.h"
#include "port/link.h"
#include "port/pfc.h"

namespace lanner {

/// What tells an input how far its sender is from running out of credit.
struct CreditSlack {
    /// The sender can start any packet that leaves it with no more than this unreturned, in all
    /// queues together. Zero if it watches its credits for more than that.
    int flits = 0;
    int largest_packet = 0;
    /// Of a head and a credit.
    Time round_trip = 0;
};

/// One port's link and buffers.
struct PortPlan {
    Link link;
    BufferPlan own;
    /// The peer's input buffer, of which the credits are a mirror.
    BufferPlan downstream;
    /// A switch's own input buffer at this port.
    BufferPlan input;
    CreditSlack slack;
    PfcLevels pfc_levels;
    /// The chance that a data packet arrives corrupt.
    double error_rate = 0;
    /// How long the buffer keeps a packet from its start, in case the link must send it again.
    Time retention = 0;
    /// Whether packets leave at once, for a peer that itself sends them over the link as flits.
    bool hands_over = false;
    /// At a switch: whether a packet without rivals may be sent without joining its queue.
    bool lets_pass = false;
    /// Whether it may start packets ahead of time, where only credit could hold them back.
    bool sends_ahead = false;
    /// How many control packets in a row may go ahead of data, beyond those that are queued.
    int patience = 1;
    /// The lanes whose credit several of a NIC's class queues draw on.
    Mask shared_lanes = 0;
    /// The classes in which a NIC's jobs send.
    Mask sent_levels = 0;
};

}  // namespace lanner
