#include "tests/support/suite.h"

/// Qt is not instrumented for ThreadSanitizer, so the sanitizer cannot see Qt Test join its watchdog thread.
extern "C" const char* __tsan_default_suppressions() { // NOLINT: sanitizer API name
    return "called_from_lib:libQt6Test.so\nrace:QWaitCondition::~QWaitCondition\n";
}

namespace gac::test {

void isolateUserDirectories() {
    static const QTemporaryDir home;
    // The XDG variables redirect the files that Qt writes.
    for (const char* variable : {"GAC_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"})
        qputenv(variable, home.path().toUtf8());
    qunsetenv("GAC_INSTRUCTION_SET");
}

int runSuites(int argc, char** argv) {
    QStringList arguments(argv, argv + argc);
    const QString requestedSuite = argc > 1 ? arguments.takeAt(1).remove('_') : "";
    int failureCount = !requestedSuite.isEmpty() && !getSuiteRegistry().contains(requestedSuite);
    for (const auto& [name, makeSuite] : getSuiteRegistry())
        if (requestedSuite.isEmpty() || name == requestedSuite)
            failureCount += QTest::qExec(makeSuite().get(), arguments);
    return failureCount > 0;
}

} // namespace gac::test
