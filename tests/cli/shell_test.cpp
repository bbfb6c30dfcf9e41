// Tests that require bash, pipes, symbolic links or signals. This file is not built on Windows.

#include "tests/support/suite.h"

#include <QProcess>
#include <QRegularExpression>

namespace gac::test {

class ShellTest : public QObject {
    Q_OBJECT

    /// Runs `script` in `directory` with $0 set to the program. Returns an empty string on success, and otherwise the
    /// standard error followed by the script.
    static QString runScript(const QString& script, const TemporaryDirectory& directory) {
        QProcess shell;
        shell.setWorkingDirectory((directory / "").c_str());
        shell.start("bash", {"-ec", script, GAC_PROGRAM});
        return shell.waitForFinished(-1) && shell.exitCode() == 0 ? "" : shell.readAllStandardError() + script;
    }

private slots:
    /// Each script runs in a directory that contains the table t.csv and the study s.json, and must not modify either
    /// file.
    void scriptSucceedsWithoutModifyingInputs_data() {
        QTest::addColumn<QString>("script");
        const auto addScript = [](const char* name, const char* script) { QTest::newRow(name) << script; };
        addScript("merge output is the data file", "for i in 1 2; do gac sweep s.json --shard $i/2 --raw p$i; done; "
                                                   "expect_input_error merge p1 p2 --csv t.csv");
        addScript("merge output is a shard",
                  "gac sweep s.json --shard 1/1 --raw p; expect_input_error merge p --raw p");
        addScript("CSV output is the study file", "expect_input_error sweep s.json --csv s.json");
        addScript("study output is the data file", "expect_input_error sweep s.json --save-study t.csv");
        addScript("study output is the input image",
                  "gac sweep s.json --plot f.pdf; cp f.pdf copy; expect_input_error sweep "
                  "f.pdf --save-study f.pdf; cmp f.pdf copy");
        addScript(
            "saving one step preserves the other steps",
            "echo \"{\\\"steps\\\": [$(cat s.json), $(cat s.json), $(cat s.json)]}\" > l.json; "
            "gac sweep l.json --step 2 --set model.ridge=9 --save-study l.json; cmp <(gac sweep l.json --step 3) <(gac "
            "sweep s.json); "
            "cmp <(gac sweep l.json --step 2) <(gac sweep s.json --set model.ridge=9)");
        addScript(
            "table input without a study",
            "seq 40 | awk '{print $1 / 7 \",\" $1 * $1 % 11 / 3}' > u.csv; gac sweep u.csv | grep model.features");
        addScript("output is a symlink to the data file",
                  "ln -s t.csv link; expect_input_error sweep s.json --raw link");
        addScript("stdout is redirected to the data file", "expect_input_error sweep s.json >> t.csv");
        addScript("output is the gradient file", "expect_input_error measure --gradients t.csv --csv ./t.csv");
        addScript("two outputs resolve to one file",
                  "ln -s new link; expect_input_error sweep s.json --csv new --raw link");
        addScript("two outputs use stdout", "expect_input_error sweep s.json --csv - --raw /dev/stdout");
        addScript("stdout appends to a file",
                  "echo before > log; gac sweep s.json --raw /dev/stdout >> log; grep before log; grep gac log");
        addScript("table input from a pipe",
                  "cmp <(gac sweep s.json) <(gzip < t.csv | gac sweep s.json --set data.path=/dev/stdin)");
        addScript("study input from a pipe",
                  "cmp <(gac sweep s.json) <(gac sweep s.json --save-study /dev/stdout | gac sweep /dev/stdin)");
        addScript("gradient input from a pipe",
                  "gac measure --gradients <(cat t.csv) --set data.header_line=1 | grep ,5,");
        addScript("saved study contains the inferred layout",
                  "gac sweep s.json --save-study n; grep '\"separator\": \"comma\"' n; cmp <(gac sweep n) "
                  "<(gac sweep s.json)");
        addScript("data summary is printed",
                  "gac sweep s.json 2>&1 | grep '^Read t.csv: 5 rows, 1 feature, target \"y\", regression'");
        addScript("unsupported instruction set", "GAC_INSTRUCTION_SET=x86 expect_input_error list families");
        addScript("supported instruction set",
                  "GAC_INSTRUCTION_SET=$(gac --version | cut -d ' ' -f 4) gac list families");
#ifdef Q_OS_LINUX // macOS has no non-UTF-8 file names, no timeout command and no address space limit.
        addScript("non-UTF-8 directory name",
                  "mkdir $'\\xe9'; cp s.json t.csv $'\\xe9'; cd $'\\xe9'; gac sweep s.json");
        addScript("non-UTF-8 output name", "expect_input_error sweep s.json --csv $'\\xe9.csv'; [ $(ls | wc -l) = 2 ]");
        addScript("interrupt without a writable journal",
                  "export GAC_HOME=$PWD/t.csv; timeout -s INT 1 $0 sweep --preset network "
                  "--set seeds=9999 2>&1 | grep 'no completed trials were saved'");
#ifndef __SANITIZE_ADDRESS__
        addScript("address space limit",
                  "ulimit -v 1000000; expect_input_error sweep --preset figure2 --set data.n=5000");
#endif
#endif
    }

    void scriptSucceedsWithoutModifyingInputs() {
        QFETCH(QString, script);
        const TemporaryDirectory directory;
        const std::string
            table = "x,y\n1.5,2\n2,4.5\n4,1\n7,3\n9,8\n",
            study = "{\"model\": {\"family\": \"laplace\"}, \"data\": {\"source\": \"table\", \"path\": \"t.csv\"}}";
        directory.write("t.csv", table);
        directory.write("s.json", study);
        const QString functions =
            "gac() { \"$0\" \"$@\"; }; expect_input_error() { gac \"$@\" && exit 1 || [ $? = 2 ]; }; ";
        QCOMPARE(runScript(functions + script, directory), "");
        QCOMPARE(readFile(directory / "t.csv"), table);
        QCOMPARE(readFile(directory / "s.json"), study);
    }

    /// Runs the `sh` code blocks of each manual page in a separate temporary directory. A code block whose info string
    /// has a file name is written to that file instead.
    void documentedCommandsSucceed() {
        const QRegularExpression blockPattern("^```(\\w+) ?(\\S*)\\n(.*?)^```",
                                              QRegularExpression::MultilineOption |
                                                  QRegularExpression::DotMatchesEverythingOption);
        int scriptCount = 0;
        for (const auto& page : std::filesystem::directory_iterator(sourceDirectory / "docs")) {
            const TemporaryDirectory directory;
            for (const auto& match :
                 blockPattern.globalMatch(page.is_regular_file() ? QString::fromStdString(readFile(page)) : "")) {
                if (match.capturedLength(2) > 0)
                    directory.write(match.captured(2).toStdString(), match.captured(3).toStdString());
                if (match.captured(1) != "sh" || match.capturedLength(2) > 0)
                    continue;
                QCOMPARE(runScript("PATH=\"$(dirname \"$0\"):$PATH\"\n" + match.captured(3), directory), "");
                ++scriptCount;
            }
        }
        QCOMPARE_GE(scriptCount, 5);
    }
};

const bool shellRegistered = registerSuite<ShellTest>();

} // namespace gac::test

#include "shell_test.moc"
