#include "core/sweep/storage/shards.h"

#include "core/base/format.h"
#include "core/io/table/record_splitter.h"
#include "core/study/json/study_file.h"
#include "core/sweep/statistics/results_csv.h"
#include "core/sweep/storage/journal.h"

#include <cassert>

namespace gac {
namespace {

// In each row, "shard" is "I/N", and "record" is the experiment index followed by the serialized trial. The first row
// also stores the sweep and build identifiers in "origin" and the study in "study". A shard without trials has one row
// for this metadata. The last column is the row's checksum, except in shards of format 1.
constexpr std::string_view checksumColumn = "checksum";
constexpr std::array<std::string_view, 4> extraColumns{"shard", "record", "origin", "study"};

std::string computeSweepId(const ResultTables& tables) {
    std::string planIds;
    for (const auto& table : tables)
        planIds += formatHex(table->plan().computeHash()) + table->plan().experiment.name;
    return formatHex(computeStableHash(planIds));
}

std::string formatProvenance(const std::string& sweepId, const std::string& buildId) {
    return formatText("sweep {} build {}", sweepId, buildId);
}

struct ShardFile {
    Path path;
    Shard shard;
    std::string sweepId, buildId, study;
    std::vector<std::pair<std::size_t, std::string>> records;
    bool hasChecksums = false;

    [[noreturn]] void throwInputError(DiagnosticCode code, const std::string& message) const {
        throw InputError(code, formatText("{}: {}", path, message));
    }
};

ShardFile readShard(const Path& path) {
    ShardFile file{.path = path};
    const std::string invalidShardMessage = "file is not the --raw output of a sweep with --shard";
    std::size_t columnCount = 0;
    const auto getExtraCells = [&](const TextRecord& record) {
        return record.cells.first(columnCount - file.hasChecksums).last(extraColumns.size());
    };
    TextFile(path).forEachRecord("", {}, [&](const TextRecord& record) {
        if (columnCount == 0) {
            columnCount = record.cells.size();
            file.hasChecksums = record.cells.back() == checksumColumn;
            if (columnCount <= extraColumns.size() || !std::ranges::equal(getExtraCells(record), extraColumns))
                file.throwInputError(
                    DiagnosticCode::UnsupportedFormat,
                    formatText("{}: expected a header with the columns shard, record, origin and study, got {}",
                               invalidShardMessage, quoteText(record.text)));
            return;
        }
        if (record.cells.size() != columnCount)
            file.throwInputError(DiagnosticCode::MalformedFile,
                                 formatText("line {} is truncated or corrupt: expected {} columns, got {}", record.line,
                                            columnCount, record.cells.size()));
        const auto extraFields = getExtraCells(record);
        if (file.study.empty()) {
            const StringList provenance = splitString(extraFields[2], ' ');
            const std::optional<Shard> shard = parseShard(extraFields[0]);
            if (!shard)
                file.throwInputError(DiagnosticCode::MalformedFile,
                                     formatText("{}: column \"shard\" on line {} must be I/N with 1 <= I <= N, got {}",
                                                invalidShardMessage, record.line, quoteText(extraFields[0])));
            if (provenance.size() != 4)
                file.throwInputError(DiagnosticCode::MalformedFile,
                                     formatText("the first row is missing or corrupt: column \"origin\" on line {} "
                                                "must be \"sweep ID build ID\", got {}",
                                                record.line, quoteText(extraFields[2])));
            file = {path, *shard, provenance[1], provenance[3], std::string(extraFields[3]), {}, file.hasChecksums};
        }
        const std::string_view row = record.text.substr(0, record.text.rfind(','));
        if (file.hasChecksums &&
            record.cells.back() != computeChecksum(row, formatProvenance(file.sweepId, file.buildId)))
            file.throwInputError(
                DiagnosticCode::MalformedFile,
                formatText(
                    "checksum mismatch: line {} is corrupt or is from a different sweep or build; expected {}, got {}",
                    record.line, quoteText(computeChecksum(row, formatProvenance(file.sweepId, file.buildId))),
                    quoteText(record.cells.back())));
        if (extraFields[0] != concat(file.shard.index, '/', file.shard.count))
            file.throwInputError(DiagnosticCode::MalformedFile,
                                 formatText("line {} is from a different shard: expected {}/{}, got {}", record.line,
                                            file.shard.index, file.shard.count, quoteText(extraFields[0])));
        if (const std::size_t spaceIndex = extraFields[1].find(' '); spaceIndex != std::string_view::npos) {
            const double tableIndex = parseNumber(extraFields[1].substr(0, spaceIndex)).value_or(-1);
            file.records.emplace_back(tableIndex >= 0 && tableIndex < 1e9 ? std::size_t(tableIndex) : SIZE_MAX,
                                      extraFields[1].substr(spaceIndex));
        }
    });
    if (file.study.empty())
        file.throwInputError(
            DiagnosticCode::UnsupportedFormat,
            formatText("{}: expected a row with a value in column \"study\", got none", invalidShardMessage));
    return file;
}

void validateShardSet(const std::vector<ShardFile>& files) {
    // The reference is a file of the largest compatible group, so that the error names the inconsistent file even if it
    // is listed first.
    const auto countCompatibleShards = [&](const ShardFile& file) {
        return std::ranges::count_if(files, [&](const ShardFile& other) {
            return other.sweepId == file.sweepId && other.buildId == file.buildId &&
                   other.shard.count == file.shard.count;
        });
    };
    const ShardFile& referenceFile = *std::ranges::max_element(files, {}, countCompatibleShards);
    std::map<int, const ShardFile*> filesByIndex;
    for (const ShardFile& file : files) {
        const StringList buildParts = splitString(file.buildId, '/'),
                         referenceBuildParts = splitString(referenceFile.buildId, '/');
        if (file.sweepId == referenceFile.sweepId && buildParts.size() == 2 && referenceBuildParts.size() == 2 &&
            buildParts[1] != referenceBuildParts[1])
            file.throwInputError(DiagnosticCode::IncompatibleShards,
                                 formatText("shard was computed with instruction set {}, but {} with {}; they must "
                                            "match, so recompute it with GAC_INSTRUCTION_SET={}",
                                            buildParts[1], referenceFile.path, referenceBuildParts[1],
                                            referenceBuildParts[1]));
        if (file.sweepId != referenceFile.sweepId || file.buildId != referenceFile.buildId)
            file.throwInputError(DiagnosticCode::IncompatibleShards,
                                 formatText("shard is from a different {} than {}: expected {}, got {}",
                                            file.sweepId != referenceFile.sweepId ? "sweep" : "build",
                                            referenceFile.path.string(),
                                            formatProvenance(referenceFile.sweepId, referenceFile.buildId),
                                            formatProvenance(file.sweepId, file.buildId)));
        if (file.shard.count != referenceFile.shard.count)
            file.throwInputError(DiagnosticCode::IncompatibleShards,
                                 formatText("shard count is {}, but {} has shard count {}; the counts must be equal",
                                            file.shard.count, referenceFile.path.string(), referenceFile.shard.count));
        if (const auto [existing, isNew] = filesByIndex.emplace(file.shard.index, &file); !isNew)
            file.throwInputError(DiagnosticCode::IncompatibleShards,
                                 formatText("shard {}/{} is a duplicate of {}; each shard must be passed once",
                                            file.shard.index, file.shard.count, existing->second->path.string()));
    }
    StringList missingShards;
    for (int index = 1; index <= referenceFile.shard.count && missingShards.size() < 20; ++index)
        if (!filesByIndex.contains(index))
            missingShards.push_back(concat(index, '/', referenceFile.shard.count));
    if (!missingShards.empty())
        throw InputError(DiagnosticCode::IncompatibleShards,
                         missingShards.size() == 1
                             ? formatText("shard {} is missing; expected {} files, got {}", missingShards[0],
                                          referenceFile.shard.count, files.size())
                             : formatText("shards {} are missing; expected {} files, got {}",
                                          joinStrings(missingShards, ", "), referenceFile.shard.count, files.size()));
}

} // namespace

std::string formatShardCsv(const Study& study, const ResultTables& tables, Shard shard) {
    const RawCsvColumns columns(getTablePointers(tables));
    const std::string shardName = concat(shard.index, '/', shard.count);
    CsvWriter csv;
    columns.writeHeader(csv);
    for (const std::string_view column : extraColumns)
        csv << column;
    csv << checksumColumn;
    csv.endRow();

    const std::string provenance = formatProvenance(computeSweepId(tables), getBuildId());
    std::string studyJson = serializeStudy(study);
    const auto endRow = [&](const std::string& record) {
        csv << shardName << record << (studyJson.empty() ? "" : provenance) << studyJson;
        csv << computeChecksum(csv.getCurrentRow(), provenance);
        csv.endRow();
        studyJson.clear();
    };
    const TrialFilter filter = makeShardFilter(tables, shard);
    for (std::size_t tableIndex = 0; tableIndex < tables.size(); ++tableIndex) {
        tables[tableIndex]->forEachTrial([&](TrialIndex trial) {
            if (!filter(tableIndex, trial))
                return;
            columns.writeTrial(csv, *tables[tableIndex], trial);
            endRow(concat(tableIndex, ' ', serializeTrial(*tables[tableIndex], trial)));
        });
    }
    if (!studyJson.empty()) {
        for (std::size_t column = 0; column < columns.size(); ++column)
            csv << "";
        endRow("");
    }
    return csv.takeText();
}

MergedShards mergeShards(const std::vector<Path>& paths, SourceCache& sources) {
    assert(!paths.empty());
    std::vector<ShardFile> files;
    std::ranges::transform(paths, std::back_inserter(files), readShard);
    validateShardSet(files);

    MergedShards merged{.study = parseLesson(files[0].study, files[0].path.string(), {}).front()};

    merged.tables = planStudy(merged.study.experiments, sources);
    // Shards without checksums are in format 1, whose sweep IDs are not comparable with computeSweepId().
    if (files[0].hasChecksums && computeSweepId(merged.tables) != files[0].sweepId)
        files[0].throwInputError(
            DiagnosticCode::DataChanged,
            formatText("the data has changed since this shard was computed: expected sweep ID {}, got {}",
                       files[0].sweepId, computeSweepId(merged.tables)));
    for (const ShardFile& file : files) {
        for (const auto& [tableIndex, record] : file.records) {
            if (tableIndex >= merged.tables.size())
                file.throwInputError(
                    DiagnosticCode::MalformedFile,
                    formatText("record {} is corrupt: its experiment index must be less than {}, got {}",
                               quoteText(record), merged.tables.size(),
                               tableIndex == SIZE_MAX ? std::string("an invalid index") : concat(tableIndex)));
            ResultTable& table = *merged.tables[tableIndex];
            if (!restoreTrial(table, record))
                file.throwInputError(
                    DiagnosticCode::MalformedFile,
                    formatText("record {} is corrupt: expected a JSON array of a point index below {}, a seed index "
                               "below {} and {}",
                               quoteText(record), table.plan().pointCount(), table.seedCount(),
                               formatCount(std::ssize(table.plan().experiment.measures), "measure result")));
        }
        const TrialFilter filter = makeShardFilter(merged.tables, file.shard);
        for (std::size_t tableIndex = 0; tableIndex < merged.tables.size(); ++tableIndex)
            merged.tables[tableIndex]->forEachTrial([&](TrialIndex trial) {
                if (filter(tableIndex, trial) && !merged.tables[tableIndex]->isTrialDone(trial))
                    file.throwInputError(DiagnosticCode::MalformedFile,
                                         formatText("shard {}/{} is truncated: the required record for point index {}, "
                                                    "seed index {} is missing",
                                                    file.shard.index, file.shard.count, trial.pointIndex,
                                                    trial.seedIndex));
            });
    }
    return merged;
}

} // namespace gac
