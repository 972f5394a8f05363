#include "workload/mpi/rank.h"

#include <algorithm>
#include <set>

#include "core/error.h"
#include "workload/mpi/collectives.h"

namespace lanner {
namespace {

Wanted addressed(const Call& call, int peer) {
    const Communicator& communicator = *call.on.communicator;
    return {peer == any_source ? any_source : std::int64_t{communicator.members[peer]}, call.tag,
            communicator.context};
}

std::string described(const Wanted& other, bool sends) {
    std::string text = sends ? "for a receive at " : "for a message from ";
    text += other.source == any_source ? "any rank" : concat("rank ", other.source);
    if (other.collective) return text;
    return text + (other.tag == any_tag ? " with any tag" : concat(" with tag ", other.tag));
}

}  // namespace

bool Rank::run(Time now) {
    if (activity_ != nullptr) spent_.*activity_ += now - last_run_;
    last_run_ = now;
    run_calls(now);
    if (awaited_ > 0) return false;
    activity_ = &ProgramTally::Spent::point_to_point;
    // As MPI_Finalize would, it lets the sends and collectives end that nobody waited for.
    if (probing_ || open_sends_ > 0 || !collectives_.empty()) return false;
    activity_ = nullptr;
    if (std::exchange(finished_, true)) return false;
    tally_.finished.push_back({id_, now});
    return true;
}

void Rank::run_calls(Time now) {
    while (awaited_ == 0) {
        if (cpu_.resumes_at() > now) {
            hand_over(open_until(Request::Role::overhead, cpu_.resumes_at()),
                      Request::Holder::call);
            return;
        }
        if (!has_call(now)) return;
        Call& call = calls_[next_call_];
        call_name_ = call.name;
        const double compute =
            static_cast<double>(std::exchange(call.compute, 0)) * rules_.compute_scale;
        if (compute >= 1) {
            if (compute > static_cast<double>(never - now) / 2) {
                throw InputError("compute_scale", "the run would last for weeks; lower it");
            }
            const Time end = now + static_cast<Time>(compute);
            cpu_.compute_until(end);
            hand_over(open_until(Request::Role::compute, end), Request::Holder::call);
        } else if (execute(call, now)) {
            tally_.calls += call.is_first ? 1 : 0;
            ++next_call_;
        } else if (probing_) {
            return;
        }
    }
}

bool Rank::has_call(Time now) {
    while (next_call_ == calls_.size() && program_ != nullptr) {
        calls_.clear();
        next_call_ = 0;
        program_->resume(now, tally_);
        if (!program_->more(calls_)) program_.reset();
    }
    return next_call_ < calls_.size();
}

bool Rank::execute(const Call& call, Time now) {
    switch (call.kind) {
        case Call::Kind::nothing:
            break;
        case Call::Kind::skipped:
            tally_.skipped[call.name] += call.is_first ? 1 : 0;
            break;
        case Call::Kind::send:
            name_or_await(call, send(addressed(call, call.peer), call.bytes, call, now));
            break;
        case Call::Kind::receive:
            name_or_await(call, receive(addressed(call, call.peer), now));
            break;
        case Call::Kind::wait:
        case Call::Kind::cancel:
        case Call::Kind::forget:
        case Call::Kind::flush:
            act_on_request(call, now);
            break;
        case Call::Kind::put:
        case Call::Kind::get:
            name_or_await(call, access_window(call, now));
            break;
        case Call::Kind::probe:
            probing_ = addressed(call, call.peer);
            if (matcher_.holds(*probing_)) probing_.reset();
            return !probing_;
        case Call::Kind::collective:
            name_or_await(call, begin_collective(call, now));
    }
    return true;
}

std::uint32_t Rank::begin_collective(const Call& call, Time now) {
    const std::uint32_t slot = open(Request::Role::collective, {});
    const std::int64_t number = collectives_begun_[call.on.communicator->context]++;
    advance(
        *collectives_.emplace_back(std::make_unique<Progress>(Progress{call, number, now, slot})),
        now);
    return slot;
}

void Rank::advance(Progress& progress, Time now) {
    const Call& call = progress.call;
    // A tag of its own for each round, so these messages need no sequence.
    const auto with = [&](int peer) {
        Wanted other = addressed(call, peer);
        other.tag = progress.number << 30 | progress.round;
        other.collective = true;
        return other;
    };
    const auto await = [&](std::uint32_t slot) {
        requests_[slot].part_of = &progress;
        progress.awaited += requests_[slot].done ? 0 : 1;
        hand_over(slot, Request::Holder::collective);
    };
    for (; progress.awaited == 0; ++progress.round) {
        if (progress.unreduced > 0) {
            const Time reduced = cpu_.reduce(std::exchange(progress.unreduced, 0), now);
            if (reduced > now) {
                await(open_until(Request::Role::overhead, reduced));
                return;
            }
        }
        const auto exchange = exchange_of(call, progress.round, rules_.algorithms.of(call));
        if (!exchange) {
            if (now >= tally_.warmup) {
                tally_.collectives[name_of(call.collective)].add(now - progress.start);
            } else {
                ++tally_.collectives_in_warmup[name_of(call.collective)];
            }
            complete(progress.slot, now);
            collectives_.erase(
                std::find_if(collectives_.begin(), collectives_.end(),
                             [&](const auto& each) { return each.get() == &progress; }));
            return;
        }
        progress.unreduced = exchange->reduced;
        if (exchange->from != Exchange::nobody) await(receive(with(exchange->from), now));
        if (exchange->to != Exchange::nobody)
            await(send(with(exchange->to), exchange->bytes, call, now));
    }
}

std::uint32_t Rank::access_window(const Call& call, Time now) {
    Envelope envelope = envelope_to(addressed(call, call.peer), call.bytes);
    const std::uint32_t slot = envelope.send_slot;
    // A put is the last step of a rendezvous, and a get the last two.
    envelope.kind = Envelope::Kind::data;
    envelope.receive_slot = Envelope::no_slot;
    if (call.kind == Call::Kind::get) {
        envelope.kind = Envelope::Kind::clear_to_send;
        std::swap(envelope.send_slot, envelope.receive_slot);
    }
    context_.transmit(envelope, cpu_.send(envelope.has_payload() ? call.bytes : 0, 0, now), now);
    return slot;
}

std::uint32_t Rank::open(Request::Role role, const Wanted& other) {
    if (free_slots_.empty()) {
        free_slots_.push_back(static_cast<std::uint32_t>(requests_.size()));
        requests_.emplace_back();
    }
    const std::uint32_t slot = free_slots_.back();
    free_slots_.pop_back();
    requests_[slot] = {role, Request::Holder::program, false, other};
    return slot;
}

std::uint32_t Rank::open_until(Request::Role role, Time end) {
    const std::uint32_t slot = open(role, {});
    context_.complete_at(end, id_, slot);
    return slot;
}

void Rank::release(std::uint32_t slot) {
    requests_[slot].role = Request::Role::free;
    free_slots_.push_back(slot);
}

void Rank::hand_over(std::uint32_t slot, Request::Holder holder) {
    requests_[slot].holder = holder;
    if (requests_[slot].done) {
        release(slot);
    } else if (holder == Request::Holder::call) {
        ++awaited_;
        const Request::Role role = requests_[slot].role;
        activity_ = role == Request::Role::compute      ? &ProgramTally::Spent::computing
                    : role == Request::Role::collective ? &ProgramTally::Spent::collectives
                                                        : &ProgramTally::Spent::point_to_point;
    }
}

void Rank::complete(std::uint32_t slot, Time now) {
    Request& request = requests_[slot];
    request.done = true;
    if (request.role == Request::Role::send) --open_sends_;
    if (request.holder == Request::Holder::call) --awaited_;
    if (request.holder != Request::Holder::program) release(slot);
    if (request.holder == Request::Holder::collective && --request.part_of->awaited == 0)
        advance(*request.part_of, now);
}

void Rank::name_or_await(const Call& call, std::uint32_t slot) {
    if (call.mode == Call::Mode::buffered) {
        hand_over(slot, Request::Holder::nobody);
    } else if (call.request == Call::blocking) {
        hand_over(slot, Request::Holder::call);
    } else {
        slot_of_name_.emplace(call.request, slot);
    }
}

void Rank::act_on_request(const Call& call, Time now) {
    do {
        const auto named = slot_of_name_.lower_bound(call.request);
        // A null or inactive request, or one of a call that was skipped.
        if (named == slot_of_name_.end() || named->first != call.request) return;
        const std::uint32_t slot = named->second;
        if (call.kind == Call::Kind::cancel) {
            if (matcher_.cancel(requests_[slot].other.source, slot)) complete(slot, now);
            return;
        }
        slot_of_name_.erase(named);
        hand_over(slot, call.kind == Call::Kind::forget ? Request::Holder::nobody
                                                        : Request::Holder::call);
    } while (call.kind == Call::Kind::flush);
}

Envelope Rank::envelope_to(const Wanted& to, std::int64_t bytes) {
    Envelope envelope;
    envelope.bytes = bytes;
    envelope.tag = to.tag;
    envelope.from = id_;
    envelope.to = static_cast<std::uint32_t>(to.source);
    envelope.context = to.context;
    envelope.collective = to.collective;
    envelope.send_slot = open(Request::Role::send, to);
    ++open_sends_;
    return envelope;
}

std::uint32_t Rank::send(const Wanted& to, std::int64_t bytes, const Call& call, Time now) {
    Envelope envelope = envelope_to(to, bytes);
    if (!to.collective) envelope.sequence = sequences_with(envelope.to, to.context).sent++;
    if (call.is_acknowledged) {
        envelope.receive_slot = Envelope::no_slot;
    } else if (call.mode == Call::Mode::synchronous || bytes > rules_.eager_limit) {
        envelope.kind = Envelope::Kind::request_to_send;
    }
    context_.transmit(envelope, cpu_.send(bytes, copied_bytes(envelope, envelope.to), now), now);
    return envelope.send_slot;
}

std::uint32_t Rank::receive(const Wanted& wanted, Time now) {
    const std::uint32_t slot = open(Request::Role::receive, wanted);
    if (const auto envelope = matcher_.post(wanted, slot)) accept(*envelope, slot, now);
    return slot;
}

void Rank::arrive(const Envelope& envelope, Time now) {
    const bool wants_answer = envelope.has_payload() && envelope.receive_slot == Envelope::no_slot;
    if (wants_answer) {
        Envelope answer = envelope;
        answer.kind = Envelope::Kind::acceptance;
        std::swap(answer.from, answer.to);
        context_.transmit(answer, now, now);
    }
    if (envelope.kind == Envelope::Kind::acceptance) {
        complete(envelope.send_slot, now);
    } else if (envelope.kind == Envelope::Kind::data) {
        if (!wants_answer) take_in(envelope, envelope.receive_slot, now);
    } else if (envelope.kind == Envelope::Kind::clear_to_send) {
        Envelope data = envelope;
        data.kind = Envelope::Kind::data;
        std::swap(data.from, data.to);
        context_.transmit(data, now, now);
    } else if (envelope.collective) {
        offer(envelope, now);
    } else if (std::uint32_t& matched = sequences_with(envelope.from, envelope.context).matched;
               envelope.sequence != matched) {
        early_[{envelope.from, envelope.context, envelope.sequence}] = envelope;
    } else {
        offer(envelope, now);
        while (const auto next = early_.extract({envelope.from, envelope.context, ++matched}))
            offer(next.mapped(), now);
    }
}

void Rank::offer(const Envelope& envelope, Time now) {
    if (const auto slot = matcher_.arrive(envelope)) accept(envelope, *slot, now);
}

void Rank::accept(Envelope envelope, std::uint32_t slot, Time now) {
    if (program_ != nullptr && !envelope.collective)
        program_->received(envelope.context, envelope.tag);
    if (envelope.kind == Envelope::Kind::eager) {
        take_in(envelope, slot, now);
        return;
    }
    envelope.kind = Envelope::Kind::clear_to_send;
    envelope.receive_slot = slot;
    std::swap(envelope.from, envelope.to);
    context_.transmit(envelope, now, now);
}

std::int64_t Rank::copied_bytes(const Envelope& envelope, std::uint32_t peer) const {
    // A copy within the host has a rate of its own.
    const bool is_copied = envelope.kind == Envelope::Kind::eager &&
                           envelope.bytes <= rules_.eager_limit && !context_.is_local(peer);
    return is_copied ? envelope.bytes : 0;
}

void Rank::take_in(const Envelope& envelope, std::uint32_t slot, Time now) {
    const Time taken = cpu_.receive(copied_bytes(envelope, envelope.from), now);
    if (taken > now) {
        context_.complete_at(taken, id_, slot);
    } else {
        complete(slot, now);
    }
}

void Rank::finish(Time end) const {
    if (!cpu_.has_work_at(end)) {
        for (ProgramTally::Blocked& each : why_blocked()) tally_.blocked.push_back(std::move(each));
    }
    for (const auto& each : collectives_)
        tally_.open_collectives[name_of(each->call.collective)].add(end - each->start);
    ProgramTally::Spent& spent = tally_.spent.emplace_back(spent_);
    if (activity_ != nullptr) spent.*activity_ += end - last_run_;
}

std::vector<ProgramTally::Blocked> Rank::why_blocked() const {
    std::vector<ProgramTally::Blocked> waits;
    std::set<std::tuple<std::int64_t, bool, bool>> listed;
    // `where` is empty for a wait that does not hold up the rank's call.
    const auto add = [&](const std::string& where, const Wanted& other, bool sends,
                         bool is_of_collective) {
        // Beyond so many, one wait for any rank stands for the rest.
        constexpr std::size_t most_waits = 64;
        const std::int64_t peer = listed.size() < most_waits ? other.source : -1;
        if (!listed.emplace(peer, is_of_collective, where.empty()).second) return;
        waits.push_back({id_, peer, is_of_collective,
                         where.empty() ? where : concat(where, " ", described(other, sends))});
    };
    const std::string in_call = concat("in ", call_name_);
    if (probing_) add(in_call, *probing_, false, false);
    for (const Request& request : requests_) {
        if (!request.awaits_peer()) continue;
        const bool sends = request.role == Request::Role::send;
        const bool is_of_collective = request.holder == Request::Holder::collective;
        const Request& whole = is_of_collective ? requests_[request.part_of->slot] : request;
        if (whole.holder == Request::Holder::call) {
            add(in_call, request.other, sends, is_of_collective);
        } else if ((sends || is_of_collective) && awaited_ == 0 && !probing_) {
            add("at its end", request.other, sends, is_of_collective);
        } else if (is_of_collective) {
            add("", request.other, sends, true);
        }
    }
    const auto holds_call = [](const ProgramTally::Blocked& wait) { return !wait.reason.empty(); };
    if (std::none_of(waits.begin(), waits.end(), holds_call)) return {};
    // An MPI_Waitall waits for one request after the other.
    for (auto call = calls_.begin() + static_cast<std::ptrdiff_t>(next_call_);
         call != calls_.end() && call->kind == Call::Kind::wait && !call->is_first; ++call) {
        if (slot_of_name_.count(call->request) != 1) continue;
        const Request& request = requests_[slot_of_name_.find(call->request)->second];
        if (request.awaits_peer())
            add(in_call, request.other, request.role == Request::Role::send, false);
    }
    return waits;
}

}  // namespace lanner
