#pragma once

#include "core/io/file/input_file.h"

namespace gac {

struct ImageSet {
    Index height = 0, width = 0, channels = 1;
    std::string pixels; ///< One byte per value, ordered by image, channel, row and column.
    std::vector<std::uint8_t> labels;
    Diagnostics warnings; ///< Warnings about files that are missing from the dataset.
};

// A dataset directory may have the layout of torchvision, Keras or Kaggle, with the files at a depth of at most 3.

/// Reads an IDX dataset. `imagesPath` is an IDX file, Keras's mnist.npz, or a directory with the standard MNIST file
/// names. If `labelsPath` is empty, it is derived from the path of the image file.
ImageSet readIdx(const Path& imagesPath, Path labelsPath);

/// Reads one CIFAR-10 batch in binary or Python format, or all training batches if `path` is a directory.
ImageSet readCifar(const Path& path);

/// Returns the image files in `directory` that readIdx() selects from. The result may be empty.
std::vector<Path> findIdxImageFiles(const Path& directory);
/// Returns whether the dataset that readIdx() would read at `path` is Fashion-MNIST, based on its first 10 labels.
bool isFashionMnist(const Path& path);

bool isCifarBatch(const Path& file);

/// Searches `directory` breadth-first, and returns the files that satisfy `predicate` at the smallest depth with a
/// match, sorted by path.
std::vector<Path> findMatchingFiles(const Path& directory, const std::function<bool(const Path&)>& predicate);

} // namespace gac
