#include "tests/benchmarks/bench.h"

#include <QTest>
#include <ctime>

namespace gac::test {
namespace {

constexpr double movePeriodMs = 1000.0 / 60;

struct DragMetrics {
    double previewP95Ms = 0, maxStallMs = 0, redrawsPerSecond = HUGE_VAL;
};

/// Drags a slider from its minimum to its maximum. Each mouse move sets a distinct value, so there are no cache hits.
class DragBenchmark {
public:
    DragBenchmark(WindowDriver& driver, QSlider* slider, bool isSweptParameter)
        : driver_(driver), slider_(slider), isSweptParameter_(isSweptParameter) {}

    DragMetrics run() {
        const int moveCount = std::min(60, slider_->maximum());
        QTest::mousePress(slider_, Qt::LeftButton, {}, WindowDriver::getSliderPosition(slider_, 0));
        runEventLoopFor(50);
        InstrumentedApplication::onPainted = [this] { recordPaint(); };
        const double start = getTimeMs();
        double lastIterationTime = start;
        int sentMoveCount = 0;
        runUntil([&] {
            maxStallMs_ = std::max(maxStallMs_, getTimeMs() - std::exchange(lastIterationTime, getTimeMs()));
            if (const double scheduledTime = start + sentMoveCount * movePeriodMs;
                sentMoveCount < moveCount && getTimeMs() >= scheduledTime) {
                WindowDriver::dragMouse(slider_,
                                        WindowDriver::getSliderPosition(slider_, double(++sentMoveCount) / moveCount));
                pendingMoves_.emplace_back(scheduledTime, driver_.experiment());
                redrawCountDuringDrag_ = redrawCount_;
            }
            return sentMoveCount == moveCount && pendingMoves_.empty();
        });
        InstrumentedApplication::onPainted = {};
        QTest::mouseRelease(slider_, Qt::LeftButton);
        std::ranges::sort(latencies_);
        return {latencies_[std::lround(0.95 * double(latencies_.size() - 1))], maxStallMs_,
                1000 * (redrawCountDuringDrag_ + 1) / (moveCount * movePeriodMs)};
    }

private:
    /// Records the latency of each completed entry of `pendingMoves_`. A mouse move is complete when the window shows a
    /// curve for the settings of that move or of a later move.
    void recordPaint() {
        Session& session = driver_.window.session();
        const ExperimentOutcome* outcome = session.findOutcome(0);
        if (!isSweptParameter_ && (!outcome || !outcome->results || outcome->results->includedPointCount() < 2))
            return;
        const auto firstPending = std::find_if(pendingMoves_.rbegin(), pendingMoves_.rend(), [&](const auto& move) {
                                      return isSweptParameter_ || producesSameResults(move.second, outcome->experiment);
                                  }).base();
        for (auto move = pendingMoves_.begin(); move != firstPending; ++move)
            latencies_.push_back(getTimeMs() - move->first);
        redrawCount_ += firstPending != pendingMoves_.begin();
        pendingMoves_.erase(pendingMoves_.begin(), firstPending);
    }

    WindowDriver& driver_;
    QSlider* slider_;
    bool isSweptParameter_;
    std::vector<std::pair<double, Experiment>> pendingMoves_;
    std::vector<double> latencies_;
    double maxStallMs_ = 0;
    int redrawCount_ = 0, redrawCountDuringDrag_ = 0;
};

double measureTimeUntilPainted(const std::function<void()>& action, const std::function<bool()>& condition) {
    bool done = false;
    InstrumentedApplication::onPainted = [&] { done = done || condition(); };
    const double start = getTimeMs();
    action();
    runUntil([&] { return done; });
    InstrumentedApplication::onPainted = {};
    return getTimeMs() - start;
}

void benchmarkLatencies(WindowDriver& driver) {
    Session& session = driver.window.session();
    const auto waitUntilIdle = [&] { runUntil([&] { return !session.isBusy(); }); };
    std::printf("launch to first plot: %.0f ms\n",
                measureProcess({QApplication::applicationFilePath().toStdString(), "first-plot"}).elapsedMs);
    waitUntilIdle();
    driver.typeText("data.noise:value", "0.7");
    waitUntilIdle();
    runEventLoopFor(500); // Wait 500 ms for the axis animation to finish.
    const auto undoEdit = [&] { driver.window.document().undoStack().undo(); };
    std::printf("undo to cached settings: %.0f ms\n", measureTimeUntilPainted(undoEdit, [&] {
                    return session.hasCurrentOutcome(0) && session.findOutcome(0)->results->isComplete();
                }));

    driver.findWidget<QSlider>("data.noise")->setFocus(); // A focused text field would repaint its blinking caret.
    runEventLoopFor(1500);
    QEventLoop idleLoop;
    QTimer::singleShot(2000, &idleLoop, &QEventLoop::quit);
    const std::clock_t startClock = std::clock();
    idleLoop.exec();
    std::printf("idle for 2 s: %.1f ms of processor time\n",
                1000.0 * double(std::clock() - startClock) / CLOCKS_PER_SEC);

    const Study study = driver.window.document().study();
    double maxStopLatency = 0;
    for (const ModelFamily* family : getFamilies()) {
        driver.selectItem("Model family", QString::fromStdString(family->label));
        driver.typeText("data.n:value", "1500");
        runEventLoopFor(500);
        runUntil([&] { return driver.isWidgetVisible("Stop or resume") || !session.isBusy(); });
        const double start = getTimeMs();
        if (session.isBusy()) // The button is hidden if the sweep has already finished.
            driver.clickButton("Stop or resume");
        waitUntilIdle();
        maxStopLatency = std::max(maxStopLatency, getTimeMs() - start);
        driver.window.document().openLesson({study});
    }
    std::printf("maximum stop latency over all families at 1,500 rows: %.0f ms\n", maxStopLatency);
}

} // namespace

void benchmarkDrags() {
    WindowDriver driver({1600, 1000});
    Document& document = driver.window.document();
    const Study initialStudy = document.study();
    driver.expandSection("More data settings");
    benchmarkLatencies(driver);

    DragMetrics worst;
    std::printf("%-17s%-22s%16s%10s%15s\n", "family", "slider", "preview_p95_ms", "stall_ms", "redraws_per_s");
    for (const ModelFamily* family : getFamilies()) {
        document.openLesson({initialStudy});
        driver.waitUntilIdle();
        driver.selectItem("Model family", QString::fromStdString(family->label));
        driver.expandSection("More model settings");
        const Study defaults = document.study();
        for (const Parameter* parameter : getDeclaredParameters(defaults.activeExperiment().settings)) {
            if (!parameter->isNumeric() || !parameter->appliesTo(applyDefaults(defaults.activeExperiment().settings)))
                continue;
            document.openLesson({defaults});
            runUntil([&] { return driver.window.session().hasCurrentOutcome(0); });
            const bool isSweptParameter = isKeySwept(driver.experiment(), parameter->key);
            const DragMetrics metrics =
                DragBenchmark(driver, driver.findWidget<QSlider>(QString::fromStdString(parameter->key)),
                              isSweptParameter)
                    .run();
            std::printf("%-17s%-22s%16.0f%10.0f%15.0f%s\n", family->key.c_str(), concat(parameter->key).c_str(),
                        metrics.previewP95Ms, metrics.maxStallMs, metrics.redrawsPerSecond,
                        isSweptParameter ? "  (swept)" : "");
            if (!family->capabilities.hasHistory)
                worst = {std::max(worst.previewP95Ms, metrics.previewP95Ms),
                         std::max(worst.maxStallMs, metrics.maxStallMs),
                         std::min(worst.redrawsPerSecond, metrics.redrawsPerSecond)};
        }
    }
    std::printf("worst: preview_p95_ms=%.0f stall_ms=%.0f redraws_per_s=%.0f\n", worst.previewP95Ms, worst.maxStallMs,
                worst.redrawsPerSecond);
}

} // namespace gac::test
