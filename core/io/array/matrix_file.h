#pragma once

#include "core/io/file/input_file.h"
#include "core/math/block_source.h"
#include "core/params/settings.h"

namespace gac {

/// A matrix of finite numbers from an NPY, NPZ or delimited text file. Text is first converted to a temporary binary
/// file.
struct MatrixFile {
    std::shared_ptr<const BlockSource> values;
    Diagnostics warnings; ///< The inferred layout of a text file, skipped lines, excluded columns and unused keys.
};

/// Opens the matrix at `path`. `settings` may contain the keys of getLayoutParameters().
MatrixFile openMatrix(const Path& path, const Settings& settings = {});

} // namespace gac
