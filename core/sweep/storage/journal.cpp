#include "core/sweep/storage/journal.h"

#include "core/io/file/output_file.h"
#include "core/platform/thread_pool.h"
#include "core/study/preferences.h"

#include <fstream>
#include <nlohmann/json.hpp>
#include <regex>

namespace gac {
namespace {

using namespace std::chrono_literals;

const Path finishedExtension = ".finished";
constexpr double maxFinishedBytes = 200e6; // The size limit for all journals of finished sweeps.

/// Returns whether both the name and the header of `entry` have the journal format. The check protects unrelated files,
/// because GAC_HOME can point to any user directory.
bool isJournalFile(const std::filesystem::directory_entry& entry) {
    static const std::regex namePattern(R"([0-9a-f]{1,16}(-\d+-of-\d+)?(\.finished)?)");
    static const std::regex headerPattern(R"([0-9a-f]{16}(/[-\w]*)?\r?\n[0-9a-f]+ \[\d+,)");
    std::error_code error;
    if (entry.is_symlink(error) || !entry.is_regular_file(error) ||
        !std::regex_match(entry.path().filename().string(), namePattern))
        return false;
    std::string header(100, '\0');
    std::ifstream(entry.path(), std::ios::binary).read(header.data(), std::ssize(header));
    return std::regex_search(header, headerPattern, std::regex_constants::match_continuous);
}

/// Removes journals that are unused for 30 days, unfinished journals beyond the newest 100 that are older than 72
/// hours, and the oldest finished journals whose cumulative size exceeds `remainingBytes`. Returns the size in bytes of
/// the removed finished journals.
double pruneJournals(double remainingBytes) {
    constexpr std::size_t maxUnfinishedFileCount = 100;
    std::error_code ignoredError;
    std::multimap<std::filesystem::file_time_type, Path, std::greater<>> newestFirst;
    for (const auto& entry : std::filesystem::directory_iterator(getJournalDirectory(), ignoredError))
        if (isJournalFile(entry))
            newestFirst.emplace(entry.last_write_time(ignoredError), entry.path());
    std::size_t unfinishedCount = 0;
    double freedBytes = 0;
    for (const auto& [time, path] : newestFirst) {
        const auto age = std::filesystem::file_time_type::clock::now() - time;
        const bool isFinished = path.extension() == finishedExtension;
        const double bytes = isFinished ? double(std::filesystem::file_size(path, ignoredError)) : 0;
        const bool exceedsLimit =
            isFinished ? bytes > remainingBytes : ++unfinishedCount > maxUnfinishedFileCount && age > 72h;
        if (age <= 30 * 24h && !exceedsLimit)
            remainingBytes -= bytes;
        else if (std::filesystem::remove(path, ignoredError))
            freedBytes += bytes;
    }
    return freedBytes;
}

Path getFinishedPath(Path journalPath) {
    return journalPath.replace_extension(finishedExtension);
}

nlohmann::json serializeDiagnostic(const Diagnostic& diagnostic) {
    nlohmann::json fixes = nlohmann::json::array();
    for (const QuickFix& fix : diagnostic.quickFixes) {
        const auto operand = std::visit([](const auto& value) { return nlohmann::json(value); }, fix.operand);
        fixes.push_back({fix.label, fix.key, operand, fix.operation, fix.minValue});
    }
    return {diagnostic.code, diagnostic.message, diagnostic.hint, diagnostic.key, fixes};
}

/// Parses the output of serializeDiagnostic(). Shards of formats 1 and 2 store only the message. The quick fix of a
/// measure result never has a list operand.
Diagnostic parseDiagnostic(const nlohmann::json& json) {
    if (json.is_string())
        return {DiagnosticCode::Unclassified, json};
    Diagnostic diagnostic{json.at(0), json.at(1), json.at(2), json.at(3)};
    for (const nlohmann::json& fix : json.at(4)) {
        const nlohmann::json& item = fix.at(2);
        const SettingValue operand = item.is_number()    ? SettingValue(item.get<double>())
                                     : item.is_boolean() ? SettingValue(item.get<bool>())
                                                         : SettingValue(item.get<std::string>());
        diagnostic.quickFixes.push_back({fix.at(0), fix.at(1), operand, fix.at(3), fix.at(4)});
    }
    return diagnostic;
}

std::string makeChecksumSalt(const ResultTable& table) {
    return getBuildId() + formatHex(table.plan().computeHash());
}

} // namespace

std::string computeChecksum(std::string_view row, std::string_view salt) {
    return formatHex(computeStableHash(row, computeStableHash(salt)));
}

std::string serializeTrial(const ResultTable& table, TrialIndex trial) {
    nlohmann::json record{trial.pointIndex, trial.seedIndex};
    for (const MeasureResult& result : table.at(trial))
        record.push_back(result.diagnostic()
                             ? nlohmann::json::array({result.value(), serializeDiagnostic(result.diagnostic())})
                             : nlohmann::json(result.value()));
    return record.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<TrialIndex> restoreTrial(ResultTable& table, std::string_view record) {
    try {
        const auto items = nlohmann::json::parse(record);
        const TrialIndex trial{items.at(0).get<int>(), items.at(1).get<int>()};
        if (trial.pointIndex < 0 || trial.pointIndex >= table.plan().pointCount() || trial.seedIndex < 0 ||
            trial.seedIndex >= table.seedCount() || items.size() != 2 + table.plan().experiment.measures.size())
            return std::nullopt;
        std::vector<MeasureResult> results;
        for (auto item = items.begin() + 2; item != items.end(); ++item) {
            if (item->is_array())
                results.emplace_back(item->at(0).is_null() ? notANumber : item->at(0).get<double>(),
                                     parseDiagnostic(item->at(1)));
            else
                results.emplace_back(item->get<double>());
        }
        if (!table.isTrialDone(trial))
            table.storeResults(trial, results);
        return trial;
    } catch (const nlohmann::json::exception&) {
        return std::nullopt;
    }
}

Journal::Journal(const ResultTables& tables, const std::string& fileSuffix) {
    for (const auto& table : tables) {
        Path path = getJournalDirectory() / (formatHex(table->plan().computeHash()) + fileSuffix);
        if (std::error_code ignoredError; std::filesystem::exists(getFinishedPath(path), ignoredError)) {
            path = getFinishedPath(path);
            std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now(), ignoredError);
            if (table->grid()->isComplete())
                continue;
        }
        tables_.push_back(table);
        restoreTrials(*table, files_.emplace_back(path));
    }
}

void Journal::restoreTrials(ResultTable& table, JournalFile& file) {
    std::ifstream in(file.path);
    std::string line;
    if (!std::getline(in, line) || line != getBuildId())
        return;
    file.savedFlags.resize(table.size());
    const std::string salt = makeChecksumSalt(table);
    while (std::getline(in, line)) {
        throwIfCancelled();
        const std::string_view record = std::string_view(line).substr(line.find(' ') + 1);
        const bool hasValidChecksum = line.starts_with(computeChecksum(record, salt) + ' ');
        if (const auto trial = hasValidChecksum ? restoreTrial(table, record) : std::nullopt) {
            restoredTrialCount_ += !file.savedFlags[table.getFlatIndex(*trial)];
            file.savedFlags[table.getFlatIndex(*trial)] = true;
        } else {
            corruptRecordCount_ += !line.empty();
        }
    }
}

bool Journal::isDirectoryWritable() {
    std::error_code ignoredError;
    std::filesystem::create_directories(getJournalDirectory(), ignoredError);
    try {
        checkWritable(getJournalDirectory() / "trial");
        return true;
    } catch (const InputError&) {
        return false;
    }
}

void Journal::saveTrialsIfDue() {
    if (std::chrono::steady_clock::now() - lastSaveTime_ >= 1s)
        saveTrials();
}

bool Journal::saveTrials() {
    const std::scoped_lock lock(saveMutex_);
    lastSaveTime_ = std::chrono::steady_clock::now();
    for (std::size_t tableIndex = 0; tableIndex < tables_.size(); ++tableIndex) {
        const ResultTable& table = *tables_[tableIndex];
        JournalFile& file = files_[tableIndex];
        std::vector<bool> savedFlags = file.savedFlags;
        savedFlags.resize(table.size());
        const std::string salt = makeChecksumSalt(table);
        std::string lines;
        table.forEachTrial([&](TrialIndex trial) {
            if (table.isTrialDone(trial) && !savedFlags[table.getFlatIndex(trial)] &&
                std::ranges::none_of(table.at(trial), &Diagnostic::isTransient, &MeasureResult::diagnostic)) {
                savedFlags[table.getFlatIndex(trial)] = true;
                const std::string record = serializeTrial(table, trial);
                // The leading newline terminates a previous record that was truncated.
                lines += concat('\n', computeChecksum(record, salt), ' ', record);
            }
        });
        if (lines.empty())
            continue;
        const bool isNewFile = file.savedFlags.empty();
        if (std::error_code ignoredError; isNewFile) {
            std::filesystem::create_directories(file.path.parent_path(), ignoredError);
            pruneJournals(maxFinishedBytes);
        }
        std::ofstream out(file.path, isNewFile ? std::ios::trunc : std::ios::app);
        if (out << (isNewFile ? getBuildId() : "") << lines << std::flush)
            file.savedFlags = std::move(savedFlags);
    }
    const auto hasSavedTrials = [](const JournalFile& file) {
        return std::ranges::find(file.savedFlags, true) != file.savedFlags.end();
    };
    return std::ranges::any_of(files_, hasSavedTrials);
}

void Journal::finish(std::chrono::milliseconds minDurationToKeep) {
    const bool isLongRunning = std::chrono::steady_clock::now() - startTime_ >= minDurationToKeep;
    if (isLongRunning || restoredTrialCount_ > 0)
        saveTrials();
    std::error_code ignoredError;
    for (const JournalFile& file : files_) {
        if (isLongRunning || restoredTrialCount_ > 0)
            std::filesystem::rename(file.path, getFinishedPath(file.path), ignoredError);
        else
            std::filesystem::remove(file.path, ignoredError);
    }
    if (isLongRunning)
        pruneJournals(maxFinishedBytes);
}

double Journal::removeFinishedJournals() {
    return pruneJournals(0);
}

} // namespace gac
