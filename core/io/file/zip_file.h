#pragma once

#include "core/io/file/input_file.h"

struct zip;
struct zip_file;

namespace gac {

/// A zip archive, such as an NPZ file or an .xlsx workbook. The ByteStream interface reads the open member.
class ZipFile : public ByteStream {
public:
    /// Opens the archive at `path`. Throws an InputError if the archive is corrupt.
    explicit ZipFile(const Path& path);

    StringList listMembers() const;
    bool hasMember(const std::string& member) const;
    /// Opens `member` for reading, and closes the previously open member. Throws an InputError if `member` is absent or
    /// cannot be decompressed.
    void openMember(const std::string& member);
    std::size_t readInto(std::span<char> buffer) override;

private:
    Path path_;
    std::unique_ptr<zip, void (*)(zip*)> archive_;
    std::unique_ptr<zip_file, int (*)(zip_file*)> member_;
};

} // namespace gac
