#pragma once

#include <deque>

#include "host/source.h"

namespace lanner {

/// The messages that an application has posted in one class.
class Outbox final : public Source {
public:
    void push(const Message& message) { messages_.push_back(message); }

    Time next_time() const override {
        return messages_.empty() ? never : messages_.front().created;
    }

    Message take() override {
        const Message message = messages_.front();
        messages_.pop_front();
        return message;
    }

private:
    std::deque<Message> messages_;
};

}  // namespace lanner
