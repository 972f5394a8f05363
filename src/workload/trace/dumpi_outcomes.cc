#include "workload/trace/dumpi_outcomes.h"

#include <algorithm>
#include <string_view>

namespace lanner {
namespace {

constexpr std::int64_t null_request = 1;

/// Calls that are skipped, but return a request as their last number.
bool makes_other_request(const DumpiRecord& record) {
    return record.function == Mpi::grequest_start ||
           (record.function > Mpi::type_create_subarray &&
            std::string_view(record.name()).rfind("MPI_File_i", 0) == 0);
}

}  // namespace

void DumpiOutcomes::take(const DumpiRecord& record, const std::vector<Call>& calls) {
    if (record.function >= Mpi::send_init && record.function <= Mpi::recv_init)
        persistent_.insert(record.numbers.back());
    std::size_t ended = 0;
    const auto next_status = [&]() -> std::optional<DumpiStatus> {
        if (ended == record.statuses.size()) return {};
        return record.statuses[ended++];
    };
    for (std::size_t at = 0; at < calls.size(); ++at) {
        const Call& call = calls[at];
        const Question question{
            {record.offset, at}, call.kind, call.on.communicator, call.peer, call.tag, {}, {}};
        shows_mpich = shows_mpich || (call.kind == Call::Kind::nothing && call.peer == -1);
        if (call.kind == Call::Kind::wait || call.kind == Call::Kind::forget ||
            call.kind == Call::Kind::cancel) {
            const auto status = next_status();
            const auto found = open_.lower_bound(call.request);
            if (found == open_.end() || found->first != call.request) {
                if (call.request > null_request && persistent_.count(call.request) == 0)
                    ++waits_on_nothing;
            } else if (call.kind == Call::Kind::cancel) {
                found->second.cancel = question.place;
            } else {
                end(open_.extract(found).mapped(), status);
            }
            if (call.kind == Call::Kind::forget) persistent_.erase(call.request);
        } else if (call.kind >= Call::Kind::put) {
            continue;
        } else if (makes_other_request(record)) {
            open_.emplace(record.numbers.back(), question);
        } else if (call.request != Call::blocking) {
            open_.emplace(call.request, question);
            if (record.function == Mpi::start || record.function == Mpi::startall)
                persistent_.insert(call.request);
        } else if (call.kind == Call::Kind::receive || call.kind == Call::Kind::probe) {
            end(question, next_status());
        }
    }
}

void DumpiOutcomes::end(Question question, const std::optional<DumpiStatus>& status) {
    if (question.kind == Call::Kind::nothing || question.kind == Call::Kind::skipped) return;
    if (!question.is_wildcard() && !question.cancel) return;
    question.status = status;
    // A source that the communicator lacks would be no use.
    if (status && status->source >= question.on->size()) question.status.reset();
    const bool is_from_nobody = status && !status->is_cancelled && status->source == -1;
    shows_mpich = shows_mpich || (is_from_nobody && question.peer == any_source);
    questions_.push_back(question);
}

void DumpiOutcomes::strike(const Question& question, MessageBalance& balance,
                           TraceNotes::OfRank& notes) const {
    notes.outcomes[question.place] = {};
    const Communicator& on = *question.on;
    if (question.kind == Call::Kind::receive) ++balance.surplus(on.context, rank_);
    if (question.kind == Call::Kind::send) --balance.surplus(on.context, on.members[question.peer]);
}

void DumpiOutcomes::settle_by_statuses(MessageBalance& balance, TraceNotes::OfRank& notes) {
    for (auto& [name, question] : open_) {
        question.has_ended = false;
        if (question.kind == Call::Kind::receive) questions_.push_back(question);
    }
    const auto is_settled = [&](const Question& question) {
        const bool is_send = question.kind == Call::Kind::send;
        if (question.cancel && (question.status || is_send)) notes.outcomes[*question.cancel] = {};
        if (!question.status) return is_send;
        const bool had_no_effect = (question.cancel && question.status->is_cancelled) ||
                                   (question.peer == any_source && question.status->source < 0);
        if (had_no_effect) strike(question, balance, notes);
        return had_no_effect || is_send || !question.is_wildcard();
    };
    questions_.erase(std::remove_if(questions_.begin(), questions_.end(), is_settled),
                     questions_.end());
}

void DumpiOutcomes::settle_the_rest(bool minus_one_may_be_nobody, MessageBalance& balance,
                                    TraceNotes::OfRank& notes) {
    std::map<std::uint32_t, Doubts> by_context;
    for (const Question& question : questions_) {
        Doubts& doubts = by_context[question.on->context];
        if (!question.status && (question.cancel || !question.has_ended)) {
            doubts.cancelled.push_back(&question);
        } else if (!question.status && minus_one_may_be_nobody && question.peer == any_source) {
            doubts.from_minus_one.push_back(&question);
        } else {
            doubts.matched.push_back(&question);
        }
    }
    for (auto& [context, doubts] : by_context) {
        settle_by_count(balance.surplus(context, rank_), doubts, balance, notes);
        // A wildcard that is matched afresh may take the message that another got, which must then
        // be free to take a different one.
        std::set<std::int64_t> afresh;
        for (const Question* const each : doubts.matched) {
            if (each->status || each->kind == Call::Kind::probe || each->peer != any_source)
                continue;
            afresh.insert(each->tag);
            ++left_open;
        }
        for (const Question* const each : doubts.matched) {
            if (!each->status || each->status->source < 0 || afresh.count(any_tag) != 0) continue;
            const bool is_contested = afresh.count(each->status->tag) != 0;
            notes.outcomes[each->place] = {true, is_contested ? each->peer : each->status->source,
                                           each->status->tag};
        }
    }
}

void DumpiOutcomes::settle_by_count(std::int64_t surplus, Doubts& doubts, MessageBalance& balance,
                                    TraceNotes::OfRank& notes) {
    const auto receives = [](const std::vector<const Question*>& list) {
        return std::count_if(list.begin(), list.end(), [](const Question* each) {
            return each->kind == Call::Kind::receive;
        });
    };
    const std::int64_t nulls = receives(doubts.from_minus_one);
    const std::int64_t cancels = receives(doubts.cancelled);
    // So many of these receives got no message.
    std::int64_t empty = -surplus;
    if (nulls > 0 && empty >= nulls) {
        for (const Question* const each : doubts.from_minus_one) strike(*each, balance, notes);
        empty -= nulls;
    } else {
        doubts.matched.insert(doubts.matched.end(), doubts.from_minus_one.begin(),
                              doubts.from_minus_one.end());
    }
    for (const Question* const each : doubts.cancelled) {
        if (empty >= cancels) {
            strike(*each, balance, notes);
            continue;
        }
        if (each->is_wildcard()) doubts.matched.push_back(each);
        if (empty > 0) ++left_open;
        if (empty <= 0 && each->cancel) notes.outcomes[*each->cancel] = {};
    }
    // The cancels that the replay decides afresh account for the rest.
    if (empty > 0 && empty < cancels)
        balance.surplus(doubts.cancelled.front()->on->context, rank_) += empty;
}

}  // namespace lanner
