#include "core/io/file/zip_file.h"

#include "core/base/format.h"
#include "core/platform/thread_pool.h"

#include <zip.h>

namespace gac {

ZipFile::ZipFile(const Path& path)
    : ByteStream(path.string()), path_(path),
      archive_(zip_open(InputFile(path).seekablePath().string().c_str(), ZIP_RDONLY, nullptr), zip_discard),
      member_(nullptr, zip_fclose) {
    if (!archive_)
        throwInputError(DiagnosticCode::MalformedFile,
                        "the zip archive is corrupt: it must end with a valid central directory, but none can be read");
}

StringList ZipFile::listMembers() const {
    StringList names;
    for (zip_int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index)
        if (const char* name = zip_get_name(archive_.get(), zip_uint64_t(index), 0))
            names.emplace_back(name);
    return names;
}

bool ZipFile::hasMember(const std::string& member) const {
    return zip_name_locate(archive_.get(), member.c_str(), 0) >= 0;
}

void ZipFile::openMember(const std::string& member) {
    setName(concat(path_, ", ", member));
    member_.reset(zip_fopen(archive_.get(), member.c_str(), 0));
    if (!member_)
        throwInputError(DiagnosticCode::MalformedFile,
                        formatText("the zip archive is corrupt or unsupported: the member {} cannot be opened: {}",
                                   quoteText(member), zip_strerror(archive_.get())));
}

std::size_t ZipFile::readInto(std::span<char> buffer) {
    std::size_t totalByteCount = 0;
    // Read until zip_fread() returns 0, because libzip verifies the checksum only at the end of the member.
    while (member_ && totalByteCount < buffer.size()) {
        throwIfCancelled();
        const zip_int64_t byteCount =
            zip_fread(member_.get(), buffer.data() + totalByteCount, buffer.size() - totalByteCount);
        if (byteCount < 0)
            throwInputError(DiagnosticCode::MalformedFile,
                            formatText("the member of the zip archive cannot be decompressed: {}",
                                       zip_file_strerror(member_.get())));
        if (byteCount == 0)
            member_.reset();
        totalByteCount += std::size_t(byteCount);
    }
    return totalByteCount;
}

} // namespace gac
