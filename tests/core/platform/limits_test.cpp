#include "core/ridge/factor.h"
#include "core/sweep/storage/result_cache.h"
#include "core/sweep/sweep_runner.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

namespace gac::test {

class LimitsTest : public QObject {
    Q_OBJECT

private slots:
    void cgroupLimitIsMinimumOverAncestors() {
        const TemporaryDirectory root;
        root.write("proc/self/cgroup", "0::/slurm/job_7/step_0\n");
        root.write("sys/fs/cgroup/slurm/memory.max", "9000000\n");
        root.write("sys/fs/cgroup/slurm/job_7/memory.max", "4000000\n");
        root.write("sys/fs/cgroup/slurm/job_7/cpu.max", "150000 100000\n");
        root.write("sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n");
        root.write("sys/fs/cgroup/slurm/job_7/step_0/cpu.max", "max 100000\n");
        root.write("sys/fs/cgroup/slurm/job_8/memory.max", "1000\n");
        QCOMPARE(readCgroupLimits(root / "").bytes, 4e6);
        QCOMPARE(readCgroupLimits(root / "").processorCount, 1.5);
    }

    void cgroupV1LimitsAreRead() {
        const TemporaryDirectory root;
        root.write("proc/self/cgroup", "5:pids:/a\n4:memory:/job/step\n2:cpu,cpuacct:/job\n");
        root.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000000\n");
        root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
        root.write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "300000\n");
        root.write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
        QCOMPARE(readCgroupLimits(root / "").bytes, 5e6);
        QCOMPARE(readCgroupLimits(root / "").processorCount, 3.0);
    }

    void reservedMemoryReducesFitBudget() {
        const Experiment experiment = parseExperiment("'model': {'family': 'gaussian'}, 'data': {'n': 1000}");
        QCOMPARE(catchInputError([&] { makeSweepPlan(experiment); }).code, DiagnosticCode::None);
        const MemoryReservation reservation(getFreeBytes() - 1e8);
        const Diagnostic error = catchInputError([&] { makeSweepPlan(experiment); });
        QCOMPARE(error.code, DiagnosticCode::LimitExceeded);
        VERIFY_CONTAINS(error.formatReason(), "data.n_test");
    }

    void resultMemoryLimitAppliesToWholeStudy() {
        const Experiment largeExperiment =
            parseExperiment("'model': {'family': 'knn'}, 'seeds': 1000000, 'measures': ['gac']");
        const auto experimentCount = std::size_t(getAvailableBytes() / 1e7) + 1;
        const Diagnostic error =
            catchInputError([&] { planStudy(std::vector(experimentCount, largeExperiment), getSourceCache()); });
        QCOMPARE(error.code, DiagnosticCode::LimitExceeded);
        VERIFY_CONTAINS(error.message, "the study's results");
    }

    void blockedMemoryReservationIsCancellable() {
        const FitMemoryReservation reservation(0.7 * getFreeBytes());
        std::stop_source stopSource;
        const ThreadPoolScope scope(stopSource.get_token(), 1);
        stopSource.request_stop();
        QVERIFY_THROWS_NO_EXCEPTION(FitMemoryReservation(0.1 * getFreeBytes()));
        QVERIFY_THROWS_EXCEPTION(CancelledError, FitMemoryReservation(0.7 * getFreeBytes()));
    }

    void resultCacheDoesNotRetainDataSource() {
        ResultCache cache;
        auto plan = makeSweepPlan(parseExperiment("'model': {'family': 'knn'}"));
        const std::weak_ptr<const DataSource> source = plan->source;
        runTrials({cache.makePrefilledTable(plan)});
        plan = makeSweepPlan(plan->experiment);
        QVERIFY(source.expired());
        QCOMPARE(SweepResults(cache.makePrefilledTable(plan)).includedPointCount(), 1);
    }

    void rowSpaceBasisSpansRankDeficientMatrix() {
        const Matrix deficient = makeRandomMatrix(30, 4) * makeRandomMatrix(4, 9);
        const Matrix basis = findDeficientRowSpace(deficient).value_or(Matrix(9, 0));
        QCOMPARE(basis.cols(), 4);
        QVERIFY((deficient * basis * basis.transpose()).isApprox(deficient, 1e-12));
    }

    void rowSpaceComputationIsCancellable() {
        std::stop_source stopSource;
        const ThreadPoolScope scope(stopSource.get_token(), 1);
        stopSource.request_stop();
        QVERIFY_THROWS_EXCEPTION(CancelledError, findDeficientRowSpace(makeRandomMatrix(30, 9)));
    }
};

const bool limitsRegistered = registerSuite<LimitsTest>();

} // namespace gac::test

#include "limits_test.moc"
