#include "core/io/file/output_file.h"

#include "core/base/error.h"
#include "core/base/format.h"
#include "core/io/file/file_registry.h"
#include "core/io/table/cell_parsing.h"
#include "core/platform/system.h"

#include <QDir>
#include <QSaveFile>

namespace gac {
namespace {

namespace fs = std::filesystem;

/// Follows the symbolic links in `path`, even if the target does not exist. Resolution stops at a file descriptor path
/// such as /dev/fd/1.
Path resolveOutputPath(const Path& path) {
    constexpr int maxSymlinkDepth = 40;
    if (path == "-")
        return standardOutputPath;
    std::error_code error;
    const QString descriptorDirectory = QDir("/dev/fd").canonicalPath();
    Path resolvedPath = makeAbsolutePath(path);
    for (int symlinkDepth = 0; symlinkDepth < maxSymlinkDepth; ++symlinkDepth) {
        const QString directory = QDir(resolvedPath.parent_path()).canonicalPath();
        if (directory.isEmpty())
            break;
        if (directory == descriptorDirectory)
            return "/dev/fd" / resolvedPath.filename();
        resolvedPath = Path(directory.toStdString()) / resolvedPath.filename();
        if (!fs::is_symlink(resolvedPath, error))
            break;
        resolvedPath = resolvedPath.parent_path() / fs::read_symlink(resolvedPath, error);
    }
    return resolvedPath;
}

/// Returns the open file descriptor that `path` refers to, if any. Reopening the descriptor by path would lose the
/// append mode of a shell's `>>`.
std::optional<int> findFileDescriptor(const Path& path) {
    const Path resolvedPath = resolveOutputPath(path);
    const auto number =
        resolvedPath.parent_path() == "/dev/fd" ? parseNumber(resolvedPath.filename().string()) : std::nullopt;
    return number && *number >= 0 && *number < 1e9 ? std::optional(int(*number)) : std::nullopt;
}

bool isStream(const Path& path) {
    std::error_code errorCode;
    return findFileDescriptor(path) || fs::is_other(path, errorCode);
}

void checkNotInputFile(const Path& path, FileRole role) {
    if (const auto input = FileRegistry::getCurrentRegistry().findProtectedInput(resolveOutputPath(path), role))
        throw InputError(DiagnosticCode::OutputOverwritesInput,
                         formatText("writing {} would overwrite the input {}; choose another output path",
                                    path == "-" ? "to standard output" : path.string(), *input));
}

/// Throws an InputError unless `path` is valid UTF-8. Qt replaces invalid bytes in a file name, and would write to a
/// different file.
void requireUtf8Name(const Path& path) {
    std::error_code error;
    for (const std::string& name : {makeAbsolutePath(path).string(), fs::weakly_canonical(path, error).string(),
                                    fs::read_symlink(path, error).string()})
        if (path != "-" && sanitizeUtf8(name) != name)
            throw InputError(
                DiagnosticCode::UnwritableOutput,
                formatText("{} cannot be written because its path is not valid UTF-8; choose another output path",
                           sanitizeUtf8(name)));
}

std::string formatWriteError(const Path& path, const QFileDevice& file) {
    return formatText("{} could not be written: {}", path.string(), file.errorString().toStdString());
}

void writeStream(const Path& path, const QByteArray& data) {
    QFile stream(path);
    const std::optional<int> descriptor = findFileDescriptor(path);
    const bool isOpen = descriptor ? stream.open(*descriptor, QIODevice::WriteOnly) : stream.open(QIODevice::WriteOnly);
    if (!isOpen || stream.write(data) != data.size() || !stream.flush())
        throw std::runtime_error(formatWriteError(path, stream));
}

void replaceFile(const Path& path, const QByteArray& data) {
    // The file is unbuffered because QSaveFile::commit() in Qt 6.4 ignores a failure to flush the write buffer.
    QSaveFile file(QString::fromStdString(resolveOutputPath(path).string()));
    bool succeeded = file.open(QIODevice::WriteOnly | QIODevice::Unbuffered);
    // A partial write() sets no error; the next write() reports it.
    while (succeeded && file.pos() < data.size())
        succeeded = file.write(data.constData() + file.pos(), data.size() - file.pos()) > 0;
    if (!succeeded || !file.commit())
        throw std::runtime_error(formatWriteError(path, file));
}

} // namespace

void writeFile(const Path& path, std::string_view bytes, FileRole role) {
    requireUtf8Name(path);
    checkNotInputFile(path, role);
    const QByteArray data = QByteArray::fromRawData(bytes.data(), qsizetype(bytes.size()));
    if (isStream(path))
        return writeStream(path, data);
    replaceFile(path, data);
    if (role == FileRole::Study)
        FileRegistry::getCurrentRegistry().registerInput(path, role);
}

void checkWritable(const Path& path, FileRole role) {
    requireUtf8Name(path);
    checkNotInputFile(path, role);
    if (isStream(path))
        return;
    QSaveFile probeFile(QString::fromStdString(resolveOutputPath(path).string()));
    if (!probeFile.open(QIODevice::WriteOnly))
        throw InputError(DiagnosticCode::UnwritableOutput, formatWriteError(path, probeFile));
}

bool isSameOutput(const Path& a, const Path& b) {
    const Path first = resolveOutputPath(a), second = resolveOutputPath(b);
    // QDir compares paths case-insensitively on a case-insensitive file system.
    const bool hasSameName = QDir(first) == QDir(second);
    return first != "/dev/null" && (hasSameName || isSameFile(first, second));
}

Path getStudyDirectory(const Path& studyPath) {
    return isStream(studyPath) ? fs::current_path() : makeAbsolutePath(studyPath).parent_path();
}

} // namespace gac
