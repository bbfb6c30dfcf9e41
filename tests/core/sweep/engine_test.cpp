#include "core/analysis/complexity_match.h"
#include "core/io/file/output_file.h"
#include "core/platform/thread_pool.h"
#include "core/study/preferences.h"
#include "core/sweep/live/live_sweeps.h"
#include "core/sweep/statistics/results_csv.h"
#include "core/sweep/storage/journal.h"
#include "tests/support/suite.h"

#include <latch>

namespace gac::test {

class EngineTest : public QObject {
    Q_OBJECT

    static Experiment makeGaussianExperiment(const StringList& overrides = {}) {
        return parseExperiment(
            "'data': {'n': 30}, 'model': {'family': 'gaussian'}, 'seeds': 8, 'measures': ['gac', 'enp', 'genp_v'],"
            "'sweep': {'parameter': 'model.length_scale', 'from': 0.001, 'to': 100, 'steps': 20, 'spacing': 'log'}",
            overrides);
    }

    static std::optional<TrendDirection> computeTrend(const Experiment& experiment, const Measure* measure) {
        const auto analysis = runSweep(experiment).getTrendAnalysis(measure, 0);
        return analysis ? std::optional(analysis->trend) : std::nullopt;
    }

    static std::shared_ptr<const SweepPlan> makeRidgePlan(std::size_t ridge) {
        return makeSweepPlan(makeGaussianExperiment({concat("model.ridge=", ridge), "seeds=1"}));
    }

    static bool isRidgePlanCached(ResultCache& cache, std::size_t ridge) {
        return cache.makePrefilledTable(makeRidgePlan(ridge))->grid()->isComplete();
    }

    static Experiment makeKnnExperiment() {
        return parseExperiment("'data': {'n': 101}, 'model': {'family': 'knn'}, "
                               "'sweep': {'parameter': 'model.neighbors', 'values': [1, 60]}");
    }

    static void waitUntilIdle(const auto& worker) {
        while (worker.isBusy())
            std::this_thread::yield();
    }

private slots:
    /// Removes the journal directory before each test, because a previous test writes a journal if its sweep exceeds
    /// the journaling time threshold.
    void init() { std::filesystem::remove_all(getJournalDirectory()); }

    void parallelForPropagatesWorkerException() {
        static_assert(!std::is_base_of_v<std::exception, CancelledError>);
        const ThreadPoolScope scope({}, 3);
        const auto callerThreadId = std::this_thread::get_id();
        std::atomic<int> runningCount = 0;
        const auto throwOnWorkerThread = [&](Index) {
            if (std::this_thread::get_id() != callerThreadId)
                throw InputError(DiagnosticCode::InvalidData, "worker thread failure");
            ++runningCount;
            std::this_thread::yield();
            --runningCount;
        };
        const auto runUnboundedLoop = [&](Index) { parallelFor(Index(1) << 60, throwOnWorkerThread); };
        QCOMPARE(catchInputError([&] { parallelFor(2, runUnboundedLoop); }).code, DiagnosticCode::InvalidData);
        QCOMPARE(runningCount.load(), 0);

        std::latch barrier(3); // The next parallelFor() must reuse the two existing worker threads.
        parallelFor(3, [&](Index) { barrier.arrive_and_wait(); });
        QCOMPARE(scope.getStartedWorkerCount(), 2);
    }

    void concurrentLoadsSynchronizePerFile() {
        const TemporaryDirectory directory;
        const std::vector<double> values{1, 2, 2, 5, 4, 1};
        const std::string bytes = makeNpyBytes("<f8", false, "3, 2", viewAsBytes(std::span(values)));
        const Settings blockedSettings{{keys::source, "table"},
                                       {keys::path, directory.write("slow.npy", bytes).string()}};
        const Settings otherSettings =
            blockedSettings.copyWithOverrides({{keys::path, directory.write("quick.npy", bytes).string()}});
        SourceCache cache;
        std::atomic_flag isLoading, isReleased;
        const auto blockUntilReleased = [&](double) {
            isLoading.test_and_set();
            isLoading.notify_all();
            isReleased.wait(false);
        };
        std::shared_ptr<const DataSource> first;
        std::jthread reader([&] { first = cache.openSource(blockedSettings, blockUntilReleased); });
        isLoading.wait(false);
        VERIFY_CONTAINS(cache.openSource(otherSettings)->summary, "quick.npy");
        isReleased.test_and_set();
        isReleased.notify_all();
        const auto second = cache.openSource(blockedSettings);
        reader.join();
        QCOMPARE(second, first);
    }

    void cacheEvictsLeastRecentlyUsedPlanAtByteLimit() {
        ResultCache cache(9000); // The cache holds two plans, because each plan uses 3,860 bytes.
        for (const std::size_t ridge : {1, 2, 1, 3})
            runTrials({cache.makePrefilledTable(makeRidgePlan(ridge))});
        QVERIFY(isRidgePlanCached(cache, 1));
        QVERIFY(!isRidgePlanCached(cache, 2));
    }

    void cacheEvictsOldestPlanAtEntryLimit() {
        ResultCache cache;
        runTrials({cache.makePrefilledTable(makeRidgePlan(0))});
        for (std::size_t ridge = 1; ridge <= ResultCache::maxEntryCount; ++ridge)
            cache.makePrefilledTable(makeRidgePlan(ridge));
        QVERIFY(!isRidgePlanCached(cache, 0));
    }

    void dragRunsLatestTaskAfterPreview() {
        LatestTaskWorker worker(1);
        std::latch started(1), submitted(1);
        std::string executionLog;
        const auto runFirstTask = [&] {
            started.count_down();
            submitted.wait();
            throwIfCancelled();
            executionLog += "preview ";
            worker.endDragProtection();
            throwIfCancelled();
            executionLog += "refinement ";
        };
        worker.submitTask(runFirstTask, EditMode::Drag);
        started.wait();
        worker.submitTask([&] { executionLog += "overwritten "; }, EditMode::Drag);
        worker.submitTask([&] { executionLog += "latest"; }, EditMode::Drag);
        submitted.count_down();
        waitUntilIdle(worker);
        QCOMPARE(executionLog, "preview latest");
    }

    void interactiveResultsMatchBatchResults() {
        AppContext context;
        LiveSweeps live(context, 3);
        for (int sampleCount = 10; sampleCount <= 60; ++sampleCount) {
            live.submitRequest({makeGaussianExperiment({concat("data.n=", sampleCount)})},
                               sampleCount % 7 == 0 ? EditMode::Discrete : EditMode::Drag);
            const auto snapshot = live.getSnapshot();
            for (const ExperimentOutcome& outcome :
                 snapshot->outcomes) // Each outcome must match the settings in the same `snapshot`.
                QVERIFY(producesSameResults(outcome.results->plan().experiment, outcome.experiment));
            std::this_thread::sleep_for(std::chrono::microseconds(sampleCount % 5 * 400));
        }
        waitUntilIdle(live);
        QCOMPARE(formatRawCsv(getResultTables({live.getSnapshot()->outcomes.at(0).results})),
                 formatRawCsv({&runSweep(makeGaussianExperiment({"data.n=60"})).table()}));
    }

    void cancelStopsRunningSweep() {
        AppContext context;
        LiveSweeps live(context, 2);
        const auto request =
            live.submitRequest({parseExperiment("'model': {'family': 'mlp', 'epochs': 1e8}")}, EditMode::Discrete);
        while (live.getSnapshot()->requestId != request)
            std::this_thread::yield();
        live.cancel();
        waitUntilIdle(live);
        QVERIFY(!live.getSnapshot()->outcomes.at(0).results->isComplete());
    }

    void failedExperimentDoesNotAffectOthers() {
        AppContext context;
        LiveSweeps live(context, 2);
        live.submitRequest(
            {parseExperiment("'model': {'family': 'knn'}, 'data': {'source': 'table', 'path': '/no/such.csv'}"),
             makeGaussianExperiment()},
            EditMode::Discrete);
        waitUntilIdle(live);
        QCOMPARE(live.getSnapshot()->outcomes.at(0).missingFile, "/no/such.csv");
        QVERIFY(live.getSnapshot()->outcomes.at(1).results->isComplete());
    }

    void cacheReturnsOnlyMatchingResults() {
        ResultCache cache;
        runTrials({cache.makePrefilledTable(makeSweepPlan(makeGaussianExperiment()))});
        const Experiment subset = makeGaussianExperiment({"measures=enp", "seed=2", "seeds=6"});
        QCOMPARE(formatRawCsv({cache.makePrefilledTable(makeSweepPlan(subset)).get()}),
                 formatRawCsv({&runSweep(subset).table()}));
        for (const char* assignment : {"model.ridge=1", "seed=8", "measures=vne"})
            QCOMPARE(SweepResults(cache.makePrefilledTable(makeSweepPlan(makeGaussianExperiment({assignment}))))
                         .includedPointCount(),
                     0);
    }

    void partialResultsUseUniformSeedCount() {
        const auto table = std::make_shared<ResultTable>(makeSweepPlan(makeGaussianExperiment()));
        runTrials({table}, [](std::size_t, TrialIndex trial) { return trial.seedIndex < 3 || trial.pointIndex < 5; });
        QCOMPARE(SweepResults(table).getSummary(0, &gacMeasure).count, 3);
    }

    void journalRestoresOnlyIntactMatchingTrials() {
        const auto makeEmptyTables = [](const StringList& overrides) {
            return ResultTables{std::make_shared<ResultTable>(makeSweepPlan(makeGaussianExperiment(overrides)))};
        };
        const ResultTables first = makeEmptyTables({"model.ridge=0"}), second = makeEmptyTables({"model.ridge=0"});
        Journal journal(first);
        QVERIFY(!journal.saveTrials());
        runTrials(first, [](std::size_t, TrialIndex trial) { return trial.seedIndex < 2; });
        QVERIFY(journal.saveTrials());
        QCOMPARE(Journal(second).restoredTrialCount(), 40U);
        QCOMPARE(formatRawCsv(getTablePointers(second)), formatRawCsv(getTablePointers(first)));
        QCOMPARE(Journal(makeEmptyTables({"model.ridge=0", "data.noise=2"})).restoredTrialCount(), 0U);

        const Path file = std::filesystem::directory_iterator(getJournalDirectory())->path();
        const std::string original = readFile(file);
        writeFile(file, original.substr(0, original.size() - 3));
        QCOMPARE(Journal(makeEmptyTables({"model.ridge=0"})).restoredTrialCount(), 39U);
        std::string corrupted = original;
        corrupted[corrupted.find("0.9") + 2] = '8';
        writeFile(file, corrupted);
        QCOMPARE(Journal(makeEmptyTables({"model.ridge=0"})).restoredTrialCount(), 39U);
        QCOMPARE(Journal(makeEmptyTables({"model.ridge=0"})).corruptRecordCount(), 1U);
        writeFile(file, "another build" + original);
        QCOMPARE(Journal(makeEmptyTables({"model.ridge=0"})).restoredTrialCount(), 0U);
        journal.finish(std::chrono::hours(1));
        QVERIFY(std::filesystem::is_empty(getJournalDirectory()));
    }

    void longSweepJournalPersistsUntilCleared() {
        const auto makeEmptyTables = [](const char* seed) {
            return ResultTables{std::make_shared<ResultTable>(makeSweepPlan(makeGaussianExperiment({seed})))};
        };
        const ResultTables finished = makeEmptyTables("seed=1"), interrupted = makeEmptyTables("seed=2"),
                           repeated = makeEmptyTables("seed=1");
        Journal journal(finished), unfinished(interrupted);
        runTrials(finished);
        journal.finish({});
        runTrials(interrupted, [](std::size_t, TrialIndex trial) { return trial.seedIndex == 0; });
        unfinished.saveTrials();

        Journal{repeated}.finish();
        QCOMPARE(formatRawCsv(getTablePointers(repeated)), formatRawCsv(getTablePointers(finished)));
        Journal{repeated}.finish(); // `repeated` is already complete, so no trial is restored.
        QCOMPARE(Journal(makeEmptyTables("seed=1")).restoredTrialCount(), finished[0]->size());

        QCOMPARE_GT(Journal::removeFinishedJournals(), 0);
        QCOMPARE(Journal(makeEmptyTables("seed=1")).restoredTrialCount(), 0U);
        QCOMPARE(Journal(makeEmptyTables("seed=2")).restoredTrialCount(), 20U);
        std::filesystem::remove_all(getJournalDirectory());
    }

    void oldestJournalIsEvictedAtSizeLimit() {
        std::filesystem::create_directories(getJournalDirectory());
        for (const int ageInHours : {1, 2, 3}) {
            const Path file = getJournalDirectory() / concat(ageInHours, ".finished");
            writeFile(file, "0123456789abcdef/x86-64\nf00d [0,0,1]");
            std::filesystem::resize_file(file, 90'000'000);
            std::filesystem::last_write_time(file,
                                             std::filesystem::last_write_time(file) - std::chrono::hours(ageInHours));
        }
        Journal(ResultTables()).finish({});
        QVERIFY(std::filesystem::exists(getJournalDirectory() / "2.finished"));
        QVERIFY(!std::filesystem::exists(getJournalDirectory() / "3.finished"));
        std::filesystem::remove_all(getJournalDirectory());
    }

    void journalCleanupPreservesUnrelatedFiles() {
        std::filesystem::create_directories(getJournalDirectory());
        const StringList fileNames{"model_best.pt", "epoch.finished", "1000", "beef.finished"};
        for (const std::string& name : fileNames) {
            const Path file = getJournalDirectory() / name;
            writeFile(file, "weights");
            std::filesystem::last_write_time(file, std::filesystem::last_write_time(file) - std::chrono::days(90));
        }
        Journal(ResultTables()).finish({});
        QCOMPARE(Journal::removeFinishedJournals(), 0);
        for (const std::string& name : fileNames)
            QCOMPARE(readFile(getJournalDirectory() / name), "weights");
        std::filesystem::remove_all(getJournalDirectory());
    }

    void outOfMemoryResultIsNotJournaled() {
        const auto makeEmptyTables = [] {
            return ResultTables{std::make_shared<ResultTable>(makeSweepPlan(makeGaussianExperiment({"measures=gac"})))};
        };
        const ResultTables table = makeEmptyTables();
        Journal journal(table);
        table[0]->storeResults({0, 0}, std::array{MeasureResult(0.5)});
        table[0]->storeResults(
            {1, 0}, std::array{MeasureResult(notANumber, {DiagnosticCode::InsufficientMemory, "out of memory"})});
        QVERIFY(journal.saveTrials());
        QCOMPARE(Journal(makeEmptyTables()).restoredTrialCount(), 1U);
        std::filesystem::remove_all(getJournalDirectory());
    }

    void runUnlessCancelledRethrowsTaskException() {
        const std::stop_source stopSource;
        const ThreadPoolScope scope(stopSource.get_token(), 1);
        const auto throwTaskError = [] { throw InputError(DiagnosticCode::InvalidData, "task failure"); };
        QCOMPARE(catchInputError([&] { runCancellable(throwTaskError); }).code, DiagnosticCode::InvalidData);
    }

    void gacMatchingFailsAtDiscontinuity() {
        const Experiment tree =
            parseExperiment("'data': {'n': 100}, 'model': {'family': 'tree'}, 'sweep': {'parameter': "
                            "'model.max_leaves', 'values': [1, 50]}");
        const ComplexityMatch match = matchComplexity(tree, 0.2, getSourceCache());
        QVERIFY(!match.isFound);
        const ComplexityMatch::Jump jump = match.jump.value_or(ComplexityMatch::Jump{});

        QVERIFY(jump.gacBefore < 0.15 && jump.gacAfter > 0.25);
    }

    void memoryLimitErrorSuggestsSampleSize() {
        const Diagnostic error = catchInputError([] { makeSweepPlan(makeGaussianExperiment({"data.n=3000000"})); });
        QCOMPARE(error.code, DiagnosticCode::LimitExceeded);
        VERIFY_CONTAINS(error.message, "data.n and data.n_test");
    }

    void gacOnlySweepDoesNotExceedMemoryLimit() {
        QCOMPARE(catchErrorMessage([] { makeSweepPlan(makeGaussianExperiment({"data.n=3000000", "measures=gac"})); }),
                 "");
    }

    void oversizedSweepIsRejected() {
        const Diagnostic error =
            catchInputError([] { makeSweepPlan(makeGaussianExperiment({"seeds=1000000", "sweep.steps=1000"})); });
        QCOMPARE(error.code, DiagnosticCode::LimitExceeded);
        VERIFY_CONTAINS(error.message, "size limit");
    }

    void trendIsDetectedInNoisySweep() {
        QCOMPARE(computeTrend(makeGaussianExperiment(), &gacMeasure), TrendDirection::Decreasing);
        QCOMPARE(computeTrend(makeGaussianExperiment({"sweep.from=100", "sweep.to=0.001"}), &gacMeasure),
                 TrendDirection::Decreasing);
        QCOMPARE(computeTrend(makeGaussianExperiment({"seeds=30"}), getMeasure("genp_v")),
                 TrendDirection::NonMonotonic);
        QCOMPARE(computeTrend(makeGaussianExperiment({"sweep.parameter=model.ridge"}), &gacMeasure),
                 TrendDirection::Flat);
        QCOMPARE(
            computeTrend(makeGaussianExperiment({"sweep.parameter=data.n", "sweep.from=10", "seeds=20"}), &gacMeasure),
            TrendDirection::Flat);
    }

    void theoreticalTrendDescriptionStatesValidityConditions() {
        VERIFY_CONTAINS(describeTheoreticalTrend(*makeSweepPlan(makeGaussianExperiment())), "proved for every dataset");
    }

    void matchedLengthScaleAgreesWithClosedForm() {
        const ComplexityMatch match = matchComplexity(
            makeGaussianExperiment({"data.n=200", "seeds=60", "sweep.to=0.1", "sweep.steps=3"}), 0.5, getSourceCache());
        QVERIFY(match.isFound);
        VERIFY_NEAR(match.complexity, 0.5, 1e-6);
        VERIFY_NEAR(match.value, std::sqrt(4.0 / 3), 0.03);
    }

    void gacMatchingFindsNearestIntegerHyperparameter() {
        QCOMPARE(matchComplexity(makeKnnExperiment(), 0.798, getSourceCache()).value, 21.0);
    }

    void gacMatchingFailsForUnreachableTarget() {
        QVERIFY(!matchComplexity(makeKnnExperiment(), 0.1, getSourceCache()).isFound);
    }
};

const bool engineRegistered = registerSuite<EngineTest>();

} // namespace gac::test

#include "engine_test.moc"
