#pragma once

#include "core/base/diagnostic.h"

class QTemporaryFile;
struct gzFile_s;

namespace gac {

/// The role of a file, which determines whether an output may overwrite it (see output_file.h).
enum class FileRole { Data, Study, Result };

/// A sequential byte stream. Read errors are thrown as an InputError that includes the stream's name.
class ByteStream {
public:
    explicit ByteStream(std::string name) : name_(std::move(name)) {}
    virtual ~ByteStream() = default;

    /// Reads into `buffer` and returns the byte count, which is less than the buffer size only at the end of the
    /// stream.
    virtual std::size_t readInto(std::span<char> buffer) = 0;
    /// Reads up to `maxByteCount` bytes. The result is shorter only at the end of the stream.
    std::string read(std::size_t maxByteCount);

    const std::string& name() const { return name_; }
    /// Returns the fraction of the stream that has been read, for progress reporting.
    virtual double getReadFraction() const { return 0; }
    /// Throws an InputError with `code` and `message`. The message is prefixed by the stream's name.
    [[noreturn]] void throwInputError(DiagnosticCode code, const std::string& message) const;

protected:
    void setName(std::string name) { name_ = std::move(name); }

private:
    std::string name_;
};

/// Reads a file or a pipe, decompressing gzip data. The constructor registers `path` in the current FileRegistry, so
/// that outputs cannot overwrite it.
class InputFile : public ByteStream {
public:
    explicit InputFile(const Path& path, FileRole role = FileRole::Data);

    std::size_t readInto(std::span<char> buffer) override;

    /// Returns a path that supports random access: the file itself, or a temporary copy of the pipe's contents.
    const Path& seekablePath() const { return seekablePath_; }
    bool isCompressed() const;
    double getReadFraction() const override;

private:
    Path seekablePath_;
    std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
    double fileSize_ = 0;
};

/// A temporary file that provides random access to piped, compressed or converted data. The destructor deletes the
/// file.
class TemporaryFile {
public:
    TemporaryFile();
    ~TemporaryFile();

    void append(std::string_view bytes);
    Path flushAndGetPath();

    /// Deletes the file of every TemporaryFile instance. Call this before exiting without stack unwinding.
    static void removeAllFiles();

private:
    std::unique_ptr<QTemporaryFile> file_;
};

/// Returns the size and modification time of `path` as a string for change detection, or an empty string if `path` does
/// not exist.
std::string getFileStamp(const Path& path);

/// Resolves `path` against `baseDirectory`, or against the working directory if `baseDirectory` is empty. Unlike
/// MinGW's std::filesystem, this function treats //server/share as absolute.
Path makeAbsolutePath(const Path& path, const Path& baseDirectory = {});

/// Returns `path` without "." and ".." components. As in the operating system, ".." after a symbolic link refers to the
/// parent of the link's target.
Path normalizePath(const Path& path);

/// Returns the path of `file` relative to `baseDirectory`, such that normalizePath(baseDirectory / result) refers to
/// `file`.
Path makeRelativePath(const Path& baseDirectory, const Path& file);

} // namespace gac
