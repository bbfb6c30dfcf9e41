#include "tests/benchmarks/bench.h"
#include "tests/support/suite.h"

namespace gac::test {

void runUntil(const std::function<bool()>& condition) {
    QTimer wakeTimer;
    wakeTimer.setTimerType(Qt::PreciseTimer);
    wakeTimer.start(1);
    while (!condition())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

void runEventLoopFor(double milliseconds) {
    runUntil([end = getTimeMs() + milliseconds] { return getTimeMs() >= end; });
}

// `arguments` runs under GNU time, because a child forked directly from this process would inherit its peak RSS.
ResourceUsage measureProcess(StringList arguments) {
    QStringList timeArguments{"-f", "\n%M"};
    std::ranges::transform(arguments, std::back_inserter(timeArguments), QString::fromStdString);
    QProcess process;
    process.setStandardOutputFile(QProcess::nullDevice());
    const double start = getTimeMs();
    process.start("time", timeArguments);
    if (!process.waitForFinished(-1) || process.exitCode() != 0)
        qFatal("%s failed: %s", qPrintable(timeArguments.join(' ')), process.readAllStandardError().constData());
    return {getTimeMs() - start, process.readAllStandardError().trimmed().split('\n').back().toDouble() / 1000};
}

} // namespace gac::test

int main(int argc, char** argv) {
    using namespace gac::test;
    isolateUserDirectories();
    gac::AppContext context;
    const InstrumentedApplication application(argc, argv);
    std::setlocale(LC_NUMERIC, "C");
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    const std::string benchmarkName = argc > 1 ? argv[1] : "breadth";
    if (benchmarkName == "first-plot") { // The drag benchmark runs this mode and times the whole process.
        gac::MainWindow window(context);
        InstrumentedApplication::onPainted = [&] {
            if (window.session().getFigureSnapshot(1).isCurrent)
                std::_Exit(0);
        };
        window.show();
        return QApplication::exec();
    }
    const std::map<std::string, void (*)()> benchmarks{
        {"breadth", benchmarkAllFeatures}, {"drag", benchmarkDrags}, {"scale", benchmarkLargeInputs}};
    if (!benchmarks.contains(benchmarkName))
        qFatal("the benchmark name must be breadth, drag or scale, got %s", benchmarkName.c_str());
    benchmarks.at(benchmarkName)();
}
