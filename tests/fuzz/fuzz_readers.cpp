#include "core/io/file/file_registry.h"
#include "tests/fuzz/readers.h"

#include <QTemporaryFile>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer requires this name.
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
    static QTemporaryFile file;
    gac::FileRegistry files;
    if (file.open() && file.resize(0) && file.write(bytes, qint64(size)) >= 0 && file.flush())
        gac::test::runAllParsers(file.filesystemFileName());
    return 0;
}
