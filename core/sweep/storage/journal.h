#pragma once

#include "core/io/file/input_file.h"
#include "core/sweep/result_table.h"

#include <chrono>

namespace gac {

/// Saves the finished trials of a sweep to disk, so that a later run resumes instead of recomputing them.
/// Each file is named by the hash of its SweepPlan, and is ignored by a build with a different getBuildId().
/// Trials with a transient failure, such as insufficient memory, are not saved.
class Journal {
public:
    /// Restores into `tables` the trials that an earlier run saved. `fileSuffix` distinguishes concurrent shards.
    explicit Journal(const ResultTables& tables, const std::string& fileSuffix = "");

    std::size_t restoredTrialCount() const { return restoredTrialCount_; }
    /// Returns the number of journal records that failed validation. Their trials are recomputed.
    std::size_t corruptRecordCount() const { return corruptRecordCount_; }

    /// Returns whether the journal directory is writable, after creating it if necessary.
    static bool isDirectoryWritable();

    /// Calls saveTrials() at most once per second, so a sweep that takes less than a second writes no file. Write
    /// failures are ignored, because the results remain in memory.
    void saveTrialsIfDue();

    /// Appends the unsaved trials, and returns whether the journal contains any trial to resume from. Thread-safe.
    bool saveTrials();

    /// Finalizes the journal after the sweep. If the sweep took at least `minDurationToKeep` or was resumed, its files
    /// are retained, up to a total of 200 MB for the newest finished sweeps. Otherwise they are removed.
    void finish(std::chrono::milliseconds minDurationToKeep = std::chrono::seconds(2));

    /// Removes the journals of finished sweeps and returns their size in bytes. Journals of interrupted sweeps are
    /// removed only if they exceed the age or count limit of pruneJournals().
    static double removeFinishedJournals();

private:
    struct JournalFile {
        Path path;
        /// Whether each trial is saved. Empty until the file's header is known to match getBuildId().
        std::vector<bool> savedFlags;
    };

    void restoreTrials(ResultTable& table, JournalFile& file);

    std::mutex saveMutex_;
    ResultTables tables_;
    std::vector<JournalFile> files_;
    std::size_t restoredTrialCount_ = 0, corruptRecordCount_ = 0;
    std::chrono::steady_clock::time_point startTime_ = std::chrono::steady_clock::now(), lastSaveTime_ = startTime_;
};

/// Returns the index and results of `trial` as one line of JSON that restoreTrial() parses losslessly.
std::string serializeTrial(const ResultTable& table, TrialIndex trial);

/// Parses `record` and stores its results in `table`, unless the trial is already done. Returns the trial's index, or
/// nullopt if `record` is corrupt or does not match the dimensions of `table`.
std::optional<TrialIndex> restoreTrial(ResultTable& table, std::string_view record);

/// Returns the checksum of `row`. `salt` identifies the sweep and build, so a row from a different sweep or build also
/// fails verification.
std::string computeChecksum(std::string_view row, std::string_view salt);

// core/build_identity.cmake generates the definitions of the following two functions.

/// Returns a hash of the sources, compiler and compiler options, followed by a slash and the instruction set.
const char* getBuildId();

/// Returns the instruction set of this build, such as "x86-64-v3" or "aarch64".
std::string_view getInstructionSet();

} // namespace gac
