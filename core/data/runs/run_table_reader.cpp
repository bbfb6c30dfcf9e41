#include "core/base/error.h"
#include "core/base/format.h"
#include "core/data/runs/run_table.h"
#include "core/io/file/output_file.h"
#include "core/io/table/column_names.h"
#include "core/io/table/raw_run_table.h"

#include <cassert>
#include <mutex>

namespace gac {
namespace {

/// Returns a copy of `parameters` with static lifetime. The GUI controls hold references to the parameters, which must
/// remain valid when the run table is reloaded.
const Parameters& internParameters(const Parameters& parameters) {
    static std::mutex mutex;
    static std::map<std::string, Parameters> internedLists;
    std::string cacheKey;
    for (const Parameter& parameter : parameters)
        cacheKey += concat(parameter.key.name, '\n', joinStrings(parameter.choices, "\t"), '\n');
    const std::scoped_lock lock(mutex);
    return internedLists.try_emplace(cacheKey, parameters).first->second;
}

class RunTableReader {
public:
    explicit RunTableReader(const Settings& settings) : path_(settings[keys::path]), cells_(readRawRunTable(settings)) {
        table_.warnings = cells_.warnings;
        findColumns(settings);
    }

    RunTable read() {
        if (cells_.rows.empty())
            throwTableError(DiagnosticCode::InvalidData,
                            "the run table has a header but no data rows; at least 1 is required");
        for (std::size_t row = 0; row < cells_.rows.size(); ++row)
            addRow(row);
        for (TrainedModel& model : table_.models) {
            std::ranges::sort(model.runs, {}, &TrainingRun::seed);
            for (TrainingRun& run : model.runs)
                sortAndDeduplicateSteps(run.steps);
        }
        addWarnings();
        return std::move(table_);
    }

private:
    [[noreturn]] void throwTableError(DiagnosticCode code, const std::string& message) const {
        throw InputError(code, concat(path_, ": ", message));
    }

    [[noreturn]] void throwCellError(std::size_t row, const std::string& name, const std::string& requirement) const {
        throwTableError(DiagnosticCode::InvalidData,
                        formatText("on line {}, {} must be {}, got {}", cells_.lineNumbers[row], name, requirement,
                                   quoteText(sanitizeUtf8(getCell(row, name)))));
    }

    void findColumns(const Settings& settings) {
        StringList names;
        for (const TextColumn& column : cells_.columns)
            names.push_back(sanitizeUtf8(column.name));
        const std::vector<bool> ignored =
            ColumnLookup(makeUniqueNames(names), path_.string()).makeColumnMask(settings, keys::ignore);
        const StringList reservedNames{"file", "kind", "step", "seed", "loss"};
        Parameters parameters;
        for (std::size_t j = 0; j < names.size(); ++j) {
            if (ignored[j])
                table_.ignoredPositions.push_back(formatColumnPosition(j));
            const std::string normalizedName = normalizeColumnName(names[j]);
            // Skip ignored and unnamed columns, including the index column that pandas names "Unnamed: 0".
            if (ignored[j] || normalizedName.empty() || normalizedName.starts_with("unnamed:"))
                continue;
            if (!columnIndices_.emplace(normalizedName, j).second)
                throwTableError(DiagnosticCode::DuplicateName,
                                formatText("duplicate column name {} in columns {} and {}; names must be unique",
                                           quoteText(names[j]), columnIndices_.at(normalizedName) + 1, j + 1));
            if (std::ranges::count(runErrorColumns, normalizedName) > 0)
                table_.errorColumns.push_back(normalizedName);
            else if (std::ranges::count(reservedNames, normalizedName) == 0)
                parameters.push_back(addHyperparameter(names[j], j));
        }
        if (!columnIndices_.contains("file"))
            throwTableError(
                DiagnosticCode::InvalidData,
                formatText("a run table requires a column \"file\" with the checkpoint paths, got the columns {}",
                           formatQuotedList(names)));
        parameters.push_back(getStepParameter());
        table_.parameters = &internParameters(parameters);
    }

    Parameter addHyperparameter(const std::string& name, std::size_t column) {
        const auto isNumber = [&](const StringList& row) {
            return isMissingMarker(row[column]) ||
                   std::isfinite(cells_.columns[column].parseValue(row[column]).value_or(notANumber));
        };
        const std::string key = concat(modelPrefix, name);
        const ValueType type = std::ranges::all_of(cells_.rows, isNumber) ? ValueType::Real : ValueType::Text;
        Parameter parameter = registerHyperparameter(isHyperparameter(key) ? key : key + '_', type);
        std::set<std::string> seen;
        for (std::size_t row = 0; type == ValueType::Text && row < cells_.rows.size(); ++row)
            if (const std::string value = getTextValue(row, column); seen.insert(value).second)
                parameter.choices.push_back(value);
        table_.hyperparameterNames.push_back(name);
        table_.hyperparameterKeys.push_back(parameter.key);
        hyperparameterColumns_.push_back(column);
        return parameter;
    }

    std::string getTextValue(std::size_t row, std::size_t column) const {
        return cells_.rows[row][column].empty() ? "none" : sanitizeUtf8(cells_.rows[row][column]);
    }

    std::string getCell(std::size_t row, const std::string& name) const {
        return columnIndices_.contains(name) ? cells_.rows[row][columnIndices_.at(name)] : "";
    }

    /// Returns the number in column `name` of `row`, or NaN if the cell is missing or not finite.
    double parseNumericCell(std::size_t row, const std::string& name) const {
        if (isMissingMarker(getCell(row, name)))
            return notANumber;
        const auto value = cells_.columns[columnIndices_.at(name)].parseValue(getCell(row, name));
        if (!value)
            throwCellError(row, name, "a number");
        return std::isfinite(*value) ? *value : notANumber;
    }

    std::optional<Checkpoint> parseCheckpoint(std::size_t row) const {
        std::string file = getCell(row, "file");
        if (isMissingMarker(file))
            return std::nullopt;
        // Convert Windows path separators to forward slashes.
        std::ranges::replace(file, '\\', '/');
        const StringList kinds{"gradients", "kernel", "leaves"};
        const std::string kind = getCell(row, "kind").empty() ? kinds[0] : toLowerCase(getCell(row, "kind"));
        const auto found = std::ranges::find(kinds, kind);
        if (found == kinds.end())
            throwCellError(row, "kind", "one of " + joinStrings(kinds, ", "));
        const Path path = normalizePath(directory_ / file);
        return Checkpoint{path, Checkpoint::Kind(found - kinds.begin()), !getCell(row, "kind").empty(),
                          getFileStamp(path)};
    }

    TrainingRun& findOrAddRun(std::size_t row) {
        Settings settings;
        for (std::size_t i = 0; i < table_.hyperparameterKeys.size(); ++i) {
            const std::size_t column = hyperparameterColumns_[i];
            const std::string& cell = cells_.rows[row][column];
            if (!(*table_.parameters)[i].isNumeric())
                settings.set(table_.hyperparameterKeys[i], getTextValue(row, column));
            else if (!isMissingMarker(cell))
                settings.set(table_.hyperparameterKeys[i], cells_.columns[column].parseValue(cell));
        }
        const auto [entry, isNew] = modelIndices_.try_emplace(settings.toCanonicalString(), table_.models.size());
        if (isNew)
            table_.models.push_back({settings});
        std::vector<TrainingRun>& runs = table_.models[entry->second].runs;
        const double parsedSeed = parseNumericCell(row, "seed"), seed = std::isnan(parsedSeed) ? 0 : parsedSeed;
        const auto found = std::ranges::find(runs, seed, &TrainingRun::seed);
        return found != runs.end() ? *found : runs.emplace_back(TrainingRun{seed});
    }

    void addRow(std::size_t row) {
        RunStep step{parseNumericCell(row, "step"), parseNumericCell(row, "loss"), {}, parseCheckpoint(row)};
        for (const std::string& errorColumn : table_.errorColumns) {
            step.errors.push_back(parseNumericCell(row, errorColumn));
            const bool isFraction = errorColumn.ends_with("_error");
            if (step.errors.back() < 0 || (isFraction && step.errors.back() > 1))
                throwCellError(row, errorColumn, isFraction ? "a fraction from 0 to 1" : "non-negative");
        }
        std::vector<RunStep>& steps = findOrAddRun(row).steps;
        if (std::isnan(step.step))
            step.step = inferStep(step, steps);
        steps.push_back(std::move(step));
    }

    /// Returns the inferred step of a `row` that has no step value, given the run's `previousSteps`. A table without a
    /// step column is in training order. If the table also has no loss column, each run has a single checkpoint, such
    /// as a random forest, and a later row replaces that checkpoint.
    double inferStep(const RunStep& row, const std::vector<RunStep>& previousSteps) const {
        const bool hasSteps = columnIndices_.contains("step");
        const double lastStep = previousSteps.empty() || hasSteps ? 0 : previousSteps.back().step;
        if (!row.checkpoint)
            return hasSteps ? -HUGE_VAL : lastStep;
        return columnIndices_.contains("loss") ? lastStep + 1 : 1;
    }

    /// Sorts `steps` by RunStep::step. A duplicate checkpoint step means that training was resumed from that step, so
    /// it also replaces all later steps. A duplicate row without a checkpoint replaces only its earlier occurrence.
    void sortAndDeduplicateSteps(std::vector<RunStep>& steps) {
        std::map<std::pair<double, bool>, RunStep> stepsByKey;
        for (RunStep& step : steps) {
            const std::pair stepKey{step.step, step.checkpoint.has_value()};
            const std::size_t previousSize = stepsByKey.size();
            if (const auto duplicate = stepsByKey.find(stepKey); duplicate != stepsByKey.end())
                stepsByKey.erase(duplicate, step.checkpoint ? stepsByKey.end() : std::next(duplicate));
            replacedRowCount_ += previousSize - stepsByKey.size();
            stepsByKey.emplace(stepKey, std::move(step));
        }
        steps.clear();
        for (auto& [stepKey, step] : stepsByKey)
            steps.push_back(std::move(step));
    }

    void addWarnings() {
        Index runCount = 0, lateStartCount = 0, unfinishedCount = 0;
        const std::vector<double> allSteps = table_.listParameterValues(keys::step);
        for (const TrainedModel& model : table_.models) {
            for (const TrainingRun& run : model.runs) {
                assert(!run.steps.empty());
                ++runCount;
                unfinishedCount +=
                    !allSteps.empty() && run.steps.back().step < allSteps.back() && !std::isnan(run.steps.back().loss);
                lateStartCount += run.steps.size() > 1 && run.steps[0].checkpoint && run.steps[0].step > 0;
            }
        }
        if (unfinishedCount > 0)
            table_.warnings.push_back({DiagnosticCode::IncompleteData,
                                       formatText("{}{} not reached step {}, the last checkpoint step in the run table",
                                                  formatCount(unfinishedCount, "run"),
                                                  unfinishedCount == 1 ? " has" : " have", allSteps.back())});
        if (replacedRowCount_ > 0)
            table_.warnings.push_back(
                {DiagnosticCode::IncompleteData,
                 formatText("{}: a step occurs more than once in the same run, so later rows replace {}",
                            path_.filename(), formatCount(Index(replacedRowCount_), "earlier row"))});
        if (lateStartCount > 0 && columnIndices_.contains("loss"))
            table_.warnings.push_back(
                {DiagnosticCode::IncompleteData,
                 formatText(
                     "The loss before training (step 0) is missing, so the first checkpoint has zero weight in {}",
                     formatCount(lateStartCount, "run"))});
        if (std::cmp_equal(runCount, cells_.rows.size()) && allSteps.size() > 1 && !table_.hyperparameterKeys.empty())
            table_.warnings.push_back(
                {DiagnosticCode::IncompleteData,
                 formatText("Every row is treated as a separate run, because no two rows have the same seed and values "
                            "of {}. Add columns that change during training to {}",
                            formatQuotedList(table_.hyperparameterNames), keys::ignore)});
    }

    Path path_, directory_ = getStudyDirectory(path_);
    RawRunTable cells_;
    std::map<std::string, std::size_t> columnIndices_, modelIndices_;
    std::vector<std::size_t> hyperparameterColumns_;
    std::size_t replacedRowCount_ = 0;
    RunTable table_;
};

} // namespace

RunTable readRunTable(const Settings& settings) {
    return RunTableReader(settings).read();
}

} // namespace gac
