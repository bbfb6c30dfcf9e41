#pragma once

#include "core/base/types.h"

namespace gac {

// XMP is a metadata format that PDF, SVG and PNG all support. It is plain XML, so it can be located by scanning the
// file's bytes.

/// The program and the study that produced an image.
struct ImageProvenance {
    std::string program; ///< The name and version of the program.
    std::string study;   ///< The serialized study, or empty if the image does not embed a study.
};

std::string serializeXmp(const ImageProvenance& provenance);
/// Returns the provenance embedded in `fileBytes`, or std::nullopt if there is no GAC Explorer metadata.
std::optional<ImageProvenance> extractProvenance(std::string_view fileBytes);

/// Returns `png` with `xmp` in an uncompressed iTXt chunk. The XMP specification requires this encoding, which Qt
/// cannot write.
std::string embedXmpInPng(std::string png, std::string_view xmp);

} // namespace gac
