#include "pipeline.hpp"

#include <algorithm>
#include <csignal>
#include <future>
#include <thread>

#include "summary.hpp"

namespace pelwave::cli {

namespace {

std::atomic<int> caught_signal = 0;

/// The first signal leaves time to remove temporary files. A second one ends the program at once.
void catch_interruptions() {
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        const auto note = [](int caught) {
            caught_signal = caught;
            std::signal(caught, SIG_DFL);
        };
        if (std::signal(number, note) == SIG_IGN) std::signal(number, SIG_IGN);
    }
}

int default_jobs() {
    // Each job holds a frame in pinned memory, and more than these outrun any file system.
    return static_cast<int>(std::clamp(std::thread::hardware_concurrency(), 4U, 16U));
}

class Pipeline {
public:
    Pipeline(const Settings& settings, const std::string& input, const Destination& destination,
             const SequenceOptions& options, const Conversion& conversion)
        : settings_(settings),
          destination_(destination),
          conversion_(conversion),
          jobs_(options.jobs.value_or(default_jobs())),
          tally_(settings),
          feed_(list_inputs(input, conversion.extensions), conversion.reading, destination, options, tally_),
          stations_(settings, conversion.encoding, conversion.decoding, jobs_),
          writer_(destination) {}

    void run() {
        catch_interruptions();
        std::vector<std::future<void>> threads(std::min<std::uint64_t>(jobs_, feed_.expected_frames().value_or(jobs_)));
        for (std::size_t thread = 0; thread < threads.size(); ++thread) {
            threads[thread] = std::async(std::launch::async, [this, thread] { work(thread); });
        }
        for (const std::future<void>& thread : threads) watch(thread);
        tally_.clear_progress();
        for (std::future<void>& thread : threads) thread.get();

        const Totals& totals = tally_.totals();
        writer_.finish(totals.failed);
        if (const auto stale = feed_.stale_output(); stale && totals.failed == 0) {
            warn(*stale, "this file is from an earlier run, and would pass for the next frame");
        }
        if (!stations_.opened().empty() && totals.frames > 0) note_hidden_gpu(settings_, stations_.opened()[0].device);
        if (feed_.is_sequence() || totals.failed == 0)
            summarise(settings_, feed_, destination_, totals, stopwatch_.seconds());
        if (totals.failed > 0) throw ReportedFailure();
    }

private:
    void watch(const std::future<void>& thread) {
        for (bool ended = false; !ended;) {
            ended = thread.wait_for(std::chrono::milliseconds(100)) == std::future_status::ready;
            if (caught_signal != 0) {
                tally_.clear_progress();
                writer_.abandon();
                std::signal(caught_signal, SIG_DFL);
                std::raise(caught_signal);
            }
            if (!ended && feed_.is_sequence()) tally_.draw_progress(feed_.expected_frames());
        }
    }

    /// What it throws ends the whole command.
    void work(std::size_t thread) {
        Workbench bench(stations_, thread);
        const Room room = [&](std::size_t bytes) { return bench.input_room(bytes); };
        std::optional<Job> job;
        try {
            while (!stopping_ && (job = feed_.next(room))) {
                if (std::optional<Product> product = convert(*job, bench, room)) write(*job, *product, bench);
                writer_.end_turn(*job);
                job.reset();
            }
        } catch (...) {
            stopping_ = true;
            if (job) writer_.end_turn(*job);
            throw;
        }
    }

    std::optional<Product> convert(const Job& job, Workbench& bench, const Room& room) {
        try {
            return conversion_.convert(feed_.frame_of(job, room), bench);
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::device) throw;
            const bool may_fit_alone = error.kind() == ErrorKind::memory && feed_.is_sequence() && jobs_ > 1;
            tally_.fail(job.name + ": " + error.what() + (may_fit_alone ? "; --jobs 1 needs the least" : ""));
        } catch (const std::bad_alloc&) {
            tally_.fail(job.name + ": the host is out of memory");
        }
        return std::nullopt;
    }

    void write(const Job& job, Product& product, Workbench& bench) {
        constexpr int most_failed_writes = 10;
        try {
            const std::vector<std::string> outputs = writer_.write(job, product);
            tally_.finish(
                {job.turn, outputs, product.picture, product.coded_bytes, bench.station().name, product.psnr});
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::device) throw;
            if (error.kind() == ErrorKind::file && destination_.joins_frames()) throw;
            tally_.fail(error.what());
            // A full disk would fail every frame of a film.
            if (error.kind() != ErrorKind::file || ++failed_writes_ < most_failed_writes) return;
            throw Error(ErrorKind::file,
                        "stopped, since " + std::to_string(most_failed_writes) + " files could not be written");
        }
        for (const std::string& warning : product.input_warnings) tally_.warn(job.name, warning);
        for (const std::string& warning : product.output_warnings) tally_.warn(job.output, warning);
    }

    const Settings& settings_;
    const Destination& destination_;
    const Conversion& conversion_;
    Stopwatch stopwatch_;
    int jobs_;
    Tally tally_;
    Feed feed_;
    Stations stations_;
    Writer writer_;
    std::atomic<bool> stopping_ = false;
    std::atomic<int> failed_writes_ = 0;
};

}  // namespace

void run_pipeline(const Settings& settings, const std::string& input, const Destination& destination,
                  const SequenceOptions& options, const Conversion& conversion) {
    Pipeline(settings, input, destination, options, conversion).run();
}

}  // namespace pelwave::cli
