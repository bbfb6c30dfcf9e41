#pragma once

#include "tests/support/helpers.h"

#include <QTest>

namespace gac::test {

/// Returns the suite factories by name. The suites share one executable to reduce build time, and CTest runs each suite
/// separately.
inline std::map<QString, std::function<std::unique_ptr<QObject>()>>& getSuiteRegistry() {
    static std::map<QString, std::function<std::unique_ptr<QObject>()>> registry;
    return registry;
}

/// Registers `Suite` under its lowercase class name without "Test". For example, MathTest in math_test.cpp is "math".
template <class Suite>
bool registerSuite() {
    const QString name = QString(Suite::staticMetaObject.className()).section("::", -1).chopped(4).toLower();
    return getSuiteRegistry().emplace(name, std::make_unique<Suite>).second;
}

/// Adds one data row for each tuple in `cases`, and names the row after its values.
template <class... Columns>
void addCases(const std::vector<std::tuple<Columns...>>& cases) {
    QTest::addColumn<std::tuple<Columns...>>("columns");
    for (const auto& columns : cases) {
        std::string name;
        const auto appendToCaseName = [&](const auto& column) {
            if constexpr (std::is_arithmetic_v<std::decay_t<decltype(column)>>)
                name += concat(column, ' ');
            else if constexpr (std::is_enum_v<std::decay_t<decltype(column)>>)
                name += concat("code ", int(column), ' ');
            else
                name += formatSettingValue(column) + ' ';
        };
        std::apply([&](const auto&... column) { (appendToCaseName(column), ...); }, columns);
        QTest::newRow(name.c_str()) << columns;
    }
}

/// Returns the tuple that addCases() stored in the current data row.
template <class... Columns>
std::tuple<Columns...> getCurrentCase() {
    QFETCH(const std::tuple<Columns...>, columns);
    return columns;
}

/// Redirects settings, journals and recovery files to a temporary directory. Call this before any other setup.
void isolateUserDirectories();

/// Runs the suite named by `argv[1]`, or all suites if there is no argument. Returns the process exit code.
int runSuites(int argc, char** argv);

} // namespace gac::test

// These specializations make QCOMPARE print the values of a failed comparison.
template <>
inline char* QTest::toString(const std::string& value) {
    return qstrdup(value.c_str());
}
template <>
inline char* QTest::toString(const std::vector<double>& values) {
    return toString(gac::formatSettingValue(values));
}
template <>
inline char* QTest::toString(const gac::StringList& values) {
    return toString(gac::formatSettingValue(values));
}

template <>
inline char* QTest::toString(const gac::DiagnosticCode& code) {
    return toString(int(code));
}

#define VERIFY_NEAR(actual, expected, tolerance)                                                                       \
    do {                                                                                                               \
        const double actualOperand = (actual), expectedOperand = (expected);                                           \
        QVERIFY2(std::abs(actualOperand - expectedOperand) <= (tolerance),                                             \
                 qPrintable(QString(#actual " is %1, expected %2")                                                     \
                                .arg(actualOperand, 0, 'g', 15)                                                        \
                                .arg(expectedOperand, 0, 'g', 15)));                                                   \
    } while (false)

#define VERIFY_CONTAINS(actual, substring)                                                                             \
    do {                                                                                                               \
        const std::string searchedText(actual);                                                                        \
        QVERIFY2(searchedText.find(substring) != std::string::npos, searchedText.substr(0, 500).c_str());              \
    } while (false)
