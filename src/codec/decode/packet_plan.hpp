#pragma once

#include "codestream/packet_reader.hpp"
#include "support/recent.hpp"

namespace pelwave::detail {

/// What files with the same parameters share, if the same window is wanted of them. It is thread-safe.
class PacketPlan {
public:
    PacketPlan(const Parameters& parameters, const ParseLimits& limits, const DecodeWindow& window)
        : layout_(parameters, limits, window) {}

    [[nodiscard]] const Layout& layout() const { return layout_; }

    std::unique_ptr<PacketReader> take_reader() {
        if (reuses_readers()) {
            const std::lock_guard lock(mutex_);
            if (!idle_.empty()) {
                std::unique_ptr<PacketReader> reader = std::move(idle_.back());
                idle_.pop_back();
                return reader;
            }
        }
        return std::make_unique<PacketReader>(layout_);
    }

    void give_back(std::unique_ptr<PacketReader> reader) {
        if (!reuses_readers()) return;
        const std::lock_guard lock(mutex_);
        idle_.push_back(std::move(reader));
    }

private:
    /// Long lists cost page faults when they are new. Short ones cost less than the mutex.
    [[nodiscard]] bool reuses_readers() const { return layout_.block_count() >= 1024; }

    Layout layout_;
    std::mutex mutex_;
    std::vector<std::unique_ptr<PacketReader>> idle_;
};

using PacketPlans = Recent<PacketPlan>;

/// The segments that one file's packet headers give for a plan's blocks (Tier-2).
class ParsedPackets {
public:
    ParsedPackets(std::shared_ptr<PacketPlan> plan, const Source& source, Headers& headers, bool partial)
        : plan_(std::move(plan)), reader_(plan_->take_reader()) {
        const auto earlier = std::ssize(headers.warnings);
        coded_ = &reader_->read(source, headers, partial);
        warnings_.assign(headers.warnings.begin() + earlier, headers.warnings.end());
        headers.warnings.resize(earlier);
    }
    ParsedPackets(const ParsedPackets&) = delete;
    ParsedPackets& operator=(const ParsedPackets&) = delete;
    ~ParsedPackets() { plan_->give_back(std::move(reader_)); }

    [[nodiscard]] const std::shared_ptr<PacketPlan>& plan() const { return plan_; }
    [[nodiscard]] const CodedBlocks& coded() const { return *coded_; }
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

private:
    std::shared_ptr<PacketPlan> plan_;
    std::unique_ptr<PacketReader> reader_;
    const CodedBlocks* coded_;
    std::vector<std::string> warnings_;
};

}  // namespace pelwave::detail
