#include "image/kernel/fusion.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "image/kernel/access.h"
#include "image/kernel/authors_source.hpp"
#include "image/kernel/outline.hpp"
#include "image/kernel/pixel_kernel.hpp"
#include "image/kernel/program_text.hpp"

namespace pelwave::detail {

namespace {

/// Gives the stages' pictures their names in the fused kernel. It needs no source, and so is quick.
struct Wiring {
    explicit Wiring(std::span<const FusedStage> stages) {
        for (const FusedStage& stage : stages) {
            names.emplace_back();
            for (const Operand& operand : stage.job->operands) names.back().push_back(name_for(operand, stage, stages));
        }
    }

    /// Those of the fused kernel, with their names.
    std::vector<std::pair<const Operand*, std::string>> pictures;
    std::vector<Link> links;
    /// By stage and operand.
    std::vector<std::vector<std::string>> names;

private:
    static std::string result_name(std::ptrdiff_t stage) { return fmt::format("pw_result{}", stage); }

    static bool is_same_view(const Operand& first, const Operand& second) {
        const Expression* a = expression_in(first);
        const Expression* b = expression_in(second);
        return a != nullptr && b != nullptr && &a->node() == &b->node() && a->corner() == b->corner() &&
               a->shape() == b->shape();
    }

    std::string name_for(const Operand& operand, const FusedStage& stage, std::span<const FusedStage> stages) {
        if (operand.is_output && &stage != &stages.back())
            return links.emplace_back(Link{result_name(&stage - stages.data()), operand.shape(), ""}).name;
        const Expression* input = expression_in(operand);
        const auto writer =
            input != nullptr ? std::ranges::find(stages, &input->node(), &FusedStage::result) : stages.end();
        if (writer != stages.end()) {
            return links
                .emplace_back(
                    Link{fmt::format("pw_link{}", links.size()), operand.shape(), result_name(writer - stages.begin())})
                .name;
        }
        // A function's parameters need names of their own.
        for (const auto& [known, name] : pictures) {
            if (is_same_view(*known, operand) && std::ranges::count(names.back(), name) == 0) return name;
        }
        return pictures.emplace_back(&operand, fmt::format("pw_picture{}", pictures.size())).second;
    }
};

const PixelKernel& kernel_of(const FusedStage& stage) {
    return stage.job->kernel->kernel;
}

/// The source with names of its own, and without its macros afterwards.
std::string stage_text(const PixelKernel& kernel, const std::string& prefix,
                       const std::map<std::string_view, std::string>& pictures) {
    const std::string text = authors_text(kernel.options(), kernel.source());
    const Outline outline(text);
    std::map<std::size_t, std::string> changes;
    for (std::size_t index = 0; index < outline.tokens.size(); ++index) {
        const std::string_view token = outline.tokens[index];
        if (outline.is_member(index)) continue;
        if (token == "PIXEL_KERNEL") {
            changes[index] = "INLINE";
        } else if (pictures.contains(token) && !outline.is_called(index)) {
            changes[index] = pictures.at(token);
        } else if (outline.constants.contains(token) || (outline.is_called(index) && outline.is_function(token))) {
            changes[index] = prefix + std::string(token);
        }
    }
    std::string result = outline.rewritten(changes);
    for (const std::string_view macro : outline.macros) result += fmt::format("#undef {}\n", macro);
    return result;
}

std::string declaration_of(const Parameter& parameter, const std::string& name) {
    const std::string_view macro = macro_of(parameter.role);
    return macro.empty() ? fmt::format("{} {}", parameter.type, name) : fmt::format("{}({})", macro, name);
}

}  // namespace

bool can_fuse(std::span<const FusedStage> stages) {
    // Compilers take long over more.
    constexpr std::size_t most_stages = 16;
    const auto suits = [&](const FusedStage& stage) {
        return stage.job->kernel && std::ranges::all_of(stage.job->operands, [&](const Operand& operand) {
                   return operand.shape().dimensions == stages[0].job->operands[0].shape().dimensions;
               });
    };
    if (stages.size() > most_stages || !std::ranges::all_of(stages, suits)) return false;
    const std::size_t pictures = Wiring(stages).pictures.size();
    // OpenCL promises a kernel so many bytes of arguments.
    constexpr std::size_t most_argument_bytes = 1024;
    std::size_t bytes = sizeof(PixelJob) + 8 + pictures * (8 + sizeof(PixelAccess));
    std::set<Border> borders;
    for (const FusedStage& stage : stages) {
        const PixelKernel& kernel = kernel_of(stage);
        if (kernel.options().halo > 0) borders.insert(kernel.options().border);
        for (const Parameter& parameter : kernel.signature().parameters) {
            // A vector may need as much padding as it has bytes.
            const std::size_t own =
                parameter.role == Role::value ? size_of(parameter.element) * std::bit_ceil(parameter.length) : 8;
            bytes += parameter.is_picture() ? 0 : own + own / 2;
        }
    }
    return pictures > 0 && bytes <= most_argument_bytes && borders.size() <= 1 &&
           std::ranges::all_of(stages, [](const FusedStage& stage) { return kernel_of(stage).can_share_program(); });
}

Job fused_job(std::span<const FusedStage> stages) {
    const Wiring wiring(stages);
    KernelOptions options{.check_reads = false};
    std::string functions, parameters, body;
    std::vector<Argument> arguments;
    std::vector<std::string_view> names;
    bool keeps_nans = false;
    for (const auto& [operand, name] : wiring.pictures) {
        parameters += fmt::format(", {}({})", operand->is_output ? "OUTPUT" : "INPUT", name);
        arguments.push_back(operand->is_output ? Argument(output_of(operand->picture))
                                               : Argument(input_of(operand->picture)));
    }
    const std::string& model = wiring.pictures[0].second;
    for (const Link& link : wiring.links) body += fmt::format("PW_BEGIN_LINK({}, {});\n", link.name, model);
    for (std::size_t index = 0; index < stages.size(); ++index) {
        const PixelKernel& kernel = kernel_of(stages[index]);
        const std::string prefix = fmt::format("pw_stage{}_", index);
        std::map<std::string_view, std::string> pictures;
        auto picture = wiring.names[index].begin();
        auto other = stages[index].job->kernel->others.begin();
        for (const Link& link : wiring.links) {
            if (!link.writer.empty() && std::ranges::count(wiring.names[index], link.name) > 0)
                body += fmt::format("PW_TAKE_LINK({}, {});\n", link.name, link.writer);
        }
        body += fmt::format("{}{}(at", prefix, pixel_function);
        for (const Parameter& parameter : kernel.signature().parameters) {
            if (parameter.is_picture()) {
                body += fmt::format(", PASS({})", pictures[parameter.name] = *picture++);
                continue;
            }
            const std::string name = fmt::format("pw_argument{}", arguments.size());
            parameters += ", " + declaration_of(parameter, name);
            body += ", " + name;
            arguments.push_back(*other++);
        }
        body += ");\n";
        functions += stage_text(kernel, prefix, pictures);
        names.emplace_back(stages[index].job->name);
        if (kernel.options().halo > 0) options.border = kernel.options().border;
        options.halo = std::max(options.halo, kernel.options().halo);
        options.check_reads |= kernel.options().check_reads;
        keeps_nans |= kernel.keeps_nans();
    }
    const std::string source = fmt::format(
        "{0}#line 1 \"the fused kernel\"\nPIXEL_KERNEL void fused(Position at{1}) {{\nPixelCursor pw_cursor = "
        "{{at}};\n{2}"
        "{3}->cursor->strayed |= pw_cursor.strayed;\n}}\n",
        functions, parameters, body, model);
    PixelKernel kernel(kernel_of(stages[0]).device(), source, options);
    kernel.fuse(wiring.links, fmt::format("{} in one kernel", fmt::join(names, ", ")));
    if (keeps_nans) kernel.keep_nans();
    return kernel.job(arguments);
}

}  // namespace pelwave::detail
