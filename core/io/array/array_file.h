#pragma once

#include "core/io/file/input_file.h"
#include "core/math/block_source.h"

namespace gac {

/// Whether reading NaN or infinity throws an InputError (Reject) or returns the value (Allow).
enum class NonFinitePolicy { Reject, Allow };

// The functions below expose an array as a matrix: the first axis indexes the rows, and the other axes are flattened
// into columns. The elements are read from disk on demand by BlockSource::readBlock().

std::shared_ptr<const BlockSource> openNpy(const Path& path, NonFinitePolicy nonFinite);

/// Opens the array `arrayName` of an NPZ file, after decompressing it to a temporary file.
std::shared_ptr<const BlockSource> openNpz(const Path& path, const std::string& arrayName, NonFinitePolicy nonFinite);

struct NamedArray {
    std::string name;
    std::shared_ptr<const BlockSource> values;
};

/// Opens the arrays `names` of an NPZ file. Throws an InputError if their row counts differ.
std::vector<NamedArray> openNpzArrays(const Path& path, const StringList& names, NonFinitePolicy nonFinite);

/// Opens `temporaryFile` as a row-major matrix of doubles. `name` identifies the matrix in error messages.
std::shared_ptr<const BlockSource> openTemporaryArray(std::unique_ptr<TemporaryFile> temporaryFile, Index rowCount,
                                                      Index columnCount, std::string name);

struct ArrayInfo {
    std::string name;
    double rowCount, elementCount; ///< The counts that the NPY header declares, without validation.
};

// listNpzArrays() and listNpzArrayNames() read only the NPY headers, and omit scalars and empty arrays.
std::vector<ArrayInfo> listNpzArrays(const Path& path);
StringList listNpzArrayNames(const Path& path);

} // namespace gac
