#include "core/io/file/file_registry.h"
#include "tests/support/suite.h"

int main(int argc, char** argv) {
    gac::test::isolateUserDirectories();
    gac::FileRegistry files;
    const QCoreApplication application(argc, argv);
    return gac::test::runSuites(argc, argv);
}
