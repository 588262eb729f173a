#pragma once

#include <functional>

#include <pelwave/y4m.hpp>

#include "../commands.hpp"

namespace pelwave::cli {

/// The luma of a Y4M clip, or of pictures in files or in a pipe.
class LumaFrames {
public:
    /// Throws if a single input is neither.
    explicit LumaFrames(const std::string& name);

    [[nodiscard]] const InputList& inputs() const { return inputs_; }
    [[nodiscard]] VideoTags tags() const { return y4m_ ? y4m_->tags() : VideoTags(); }

    /// A frame lasts until `use` returns.
    void read(const Device& device, const std::function<void(const Input&)>& use);

private:
    void open_stream();
    void read_y4m(Y4mReader& reader, const Device& device, const std::function<void(const Input&)>& use);
    void read_pictures(const Device& device, const std::function<void(const Input&)>& use);

    InputList inputs_;
    std::shared_ptr<InputStream> stream_;
    std::optional<Y4mReader> y4m_;
};

}  // namespace pelwave::cli
