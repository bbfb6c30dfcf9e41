#include "core/io/file/input_file.h"

#include "core/base/error.h"
#include "core/base/format.h"
#include "core/io/file/file_registry.h"
#include "core/platform/thread_pool.h"

#include <QDateTime>
#include <QDir>
#include <QFileInfo>
#include <QTemporaryFile>
#include <zlib.h>

namespace gac {
namespace {

namespace fs = std::filesystem;

std::string formatErrno() {
    return std::generic_category().message(errno);
}

std::mutex temporaryPathsMutex;
std::set<Path> temporaryPaths;

[[noreturn]] void throwTemporaryFileError(const QTemporaryFile& file) {
    throw std::runtime_error(formatText("a temporary file could not be written in {}: {}",
                                        QDir::tempPath().toStdString(), file.errorString().toStdString()));
}

/// Returns the root of `path` verbatim. root_path() would drop one slash of //server/share.
Path::string_type getPathRoot(const Path& path) {
    return path.native().substr(0, path.native().size() - path.relative_path().native().size());
}

} // namespace

// Reads in chunks, so that the allocation is bounded by the actual file size even if `maxByteCount` comes from a
// corrupt header.
std::string ByteStream::read(std::size_t maxByteCount) {
    std::string bytes;
    for (std::size_t readByteCount = 0; readByteCount < maxByteCount;) {
        bytes.resize(readByteCount + std::min<std::size_t>(maxByteCount - readByteCount, 1 << 20));
        readByteCount += readInto(std::span(bytes).subspan(readByteCount));
        if (readByteCount < bytes.size()) {
            bytes.resize(readByteCount);
            break;
        }
    }
    return bytes;
}

void ByteStream::throwInputError(DiagnosticCode code, const std::string& message) const {
    throw InputError(code, formatText("{}: {}", name_, message));
}

InputFile::InputFile(const Path& path, FileRole role)
    : ByteStream(path.string()), seekablePath_(path), file_(nullptr, gzclose) {
    std::error_code error;
    const auto status = fs::status(path, error);
    if (status.type() == fs::file_type::not_found)
        throw MissingFileError(path);
    if (fs::is_fifo(status))
        seekablePath_ = FileRegistry::getCurrentRegistry().copyPipeToFile(path);
    else if (!error && !fs::is_regular_file(status))
        throwInputError(DiagnosticCode::UnreadableFile,
                        fs::is_directory(status) ? "expected a file, got a directory"
                                                 : "expected a regular file or a pipe, got a device or socket");
    file_.reset(gzopen(seekablePath_.string().c_str(), "rb"));
    if (!file_)
        throwInputError(DiagnosticCode::UnreadableFile,
                        formatText("the file must be readable, but opening it failed: {}", formatErrno()));
    FileRegistry::getCurrentRegistry().registerInput(path, role);
    gzbuffer(file_.get(), 1 << 17);
    fileSize_ = double(fs::file_size(seekablePath_, error));
}

std::size_t InputFile::readInto(std::span<char> buffer) {
    throwIfCancelled();
    const std::size_t byteCount = gzfread(buffer.data(), 1, buffer.size(), file_.get());
    int code = Z_OK;
    gzerror(file_.get(), &code);
    if (code == Z_ERRNO)
        throwInputError(DiagnosticCode::UnreadableFile,
                        formatText("reading {} bytes of the file failed: {}", buffer.size(), formatErrno()));
    if (code != Z_OK)
        throwInputError(DiagnosticCode::MalformedFile,
                        formatText("the gzip data is {}: {}", code == Z_BUF_ERROR ? "truncated" : "corrupt",
                                   code == Z_BUF_ERROR ? "the file ends before the gzip trailer" : zError(code)));
    return byteCount;
}

bool InputFile::isCompressed() const {
    return gzdirect(file_.get()) == 0;
}

double InputFile::getReadFraction() const {
    return fileSize_ > 0 ? double(gzoffset(file_.get())) / fileSize_ : 1;
}

TemporaryFile::TemporaryFile() : file_(std::make_unique<QTemporaryFile>()) {
    const std::scoped_lock lock(temporaryPathsMutex);
    if (!file_->open())
        throwTemporaryFileError(*file_);
    temporaryPaths.insert(file_->fileName().toStdString());
}

TemporaryFile::~TemporaryFile() {
    const std::scoped_lock lock(temporaryPathsMutex);
    temporaryPaths.erase(file_->fileName().toStdString());
}

void TemporaryFile::removeAllFiles() {
    const std::scoped_lock lock(temporaryPathsMutex);
    for (const Path& path : temporaryPaths)
        QFile::remove(path);
}

void TemporaryFile::append(std::string_view bytes) {
    if (file_->write(bytes.data(), qint64(bytes.size())) != qint64(bytes.size()))
        throwTemporaryFileError(*file_);
}

Path TemporaryFile::flushAndGetPath() {
    if (!file_->flush())
        throwTemporaryFileError(*file_);
    return file_->fileName().toStdString();
}

std::string getFileStamp(const Path& path) {
    std::error_code timeError, sizeError;
    const auto time = fs::last_write_time(path, timeError).time_since_epoch().count();
    // Also query Qt, because MinGW's last_write_time() has a resolution of only 1 s.
    const qint64 milliseconds = QFileInfo(path).lastModified().toMSecsSinceEpoch();
    return timeError ? "" : concat(fs::file_size(path, sizeError), ' ', std::int64_t(time), ' ', milliseconds);
}

Path makeAbsolutePath(const Path& path, const Path& baseDirectory) {
    const auto isAbsolute = [](const Path& candidate) {
        return candidate.is_absolute() || getPathRoot(candidate).size() > 1;
    };
    const Path combinedPath = isAbsolute(path) ? path : baseDirectory / path;
    return isAbsolute(combinedPath) ? combinedPath : fs::current_path() / combinedPath;
}

Path normalizePath(const Path& path) {
    Path result = getPathRoot(path);
    for (const Path& component : path.relative_path()) {
        std::error_code errorCode;
        if (component == ".." && fs::is_symlink(result, errorCode))
            if (const Path target = fs::canonical(result, errorCode); !errorCode)
                result = target;
        if (component == ".." && result.has_filename() && result.filename() != "..")
            result = result.parent_path();
        else if (component != ".")
            result /= component;
    }
    return result.make_preferred();
}

Path makeRelativePath(const Path& baseDirectory, const Path& file) {
    const Path absoluteFile = normalizePath(makeAbsolutePath(file));
    Path lexicalPath = absoluteFile.lexically_proximate(normalizePath(baseDirectory));
    if (normalizePath(makeAbsolutePath(lexicalPath, baseDirectory)) == absoluteFile)
        return lexicalPath;
    std::error_code errorCode;
    const Path canonicalDirectory = fs::canonical(baseDirectory, errorCode);
    const Path canonicalFile = fs::weakly_canonical(absoluteFile.parent_path(), errorCode) / absoluteFile.filename();
    return canonicalFile.is_absolute() ? canonicalFile.lexically_proximate(canonicalDirectory) : absoluteFile;
}

} // namespace gac
