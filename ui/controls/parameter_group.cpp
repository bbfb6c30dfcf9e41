#include "ui/controls/parameter_group.h"

#include "ui/common/widgets.h"

namespace gac {

ParameterGroup::ParameterGroup(Document& document, Session& session, const QString& name, const QWidgetList& links)
    : document_(document), session_(session), rowLayout_(removeMargins(makeVBox({}), 6)),
      moreButton_(
          makeLinkButton({}, "More " + name + " settings", [this] { refresh(*parameters_, {document_, session_}); })) {
    moreButton_->setCheckable(true);
    QBoxLayout* linkRow = removeMargins(makeHBox({{moreButton_}, {}}), 10);
    for (QWidget* link : links)
        linkRow->addWidget(link);
    setLayout(removeMargins(makeVBox({{rowLayout_}, {linkRow}}), 4));
}

void ParameterGroup::rebuildRows(const Parameters& parameters) {
    for (ParameterRow* row : std::exchange(rows_, {}))
        disposeWidget(row);
    parameters_ = &parameters;
    for (const Parameter& parameter : parameters) {
        // TableDialog edits the parsing options, and the dataset combo box of DataSection edits `keys::target`.
        if (parameter.isParsingOption || parameter.key == keys::target)
            continue;
        rows_.push_back(new ParameterRow(document_, session_, parameter));
        rowLayout_->addWidget(rows_.back());
    }
    emit rebuilt();
}

bool ParameterGroup::isInUse(const Parameter& parameter, const ControlState& state) const {
    const AnyKey key = parameter.key;
    const bool isSetByPreset = parameter.isAdvanced && parameter.defaultValue && key.name.starts_with(modelPrefix) &&
                               state.baselineSettings.at(key) != parameter.defaultValue;
    const bool isOptionalAndSet = !parameter.defaultValue && state.currentSettings.hasKey(key) &&
                                  !(parameter.isNumeric() && state.baselineSettings.hasKey(key));
    return isSetByPreset || isOptionalAndSet || isKeySwept(document_.experiment(), key) ||
           state.experimentSettings.getText(key) != state.baselineSettings.getText(key);
}

void ParameterGroup::refresh(const Parameters& parameters, const ControlState& state) {
    if (parameters_ != &parameters)
        rebuildRows(parameters);
    const auto isListed = [&](const ParameterRow* row) {
        return std::ranges::count(document_.study().sliders, row->parameter().key) > 0;
    };
    const auto isApplicable = [&](const ParameterRow* row) {
        const Parameter& parameter = row->parameter();
        const bool isHiddenForRegression = parameter.requiresClassification && state.shape &&
                                           state.shape->task == TaskType::Regression &&
                                           state.currentSettings.at(parameter.key) == parameter.defaultValue;
        return parameter.appliesTo(state.currentSettings) && !isHiddenForRegression &&
               findSweepAxis(document_.experiment(), parameter.key) != 0;
    };
    // If `Study::sliders` lists no applicable parameter, the first two non-advanced numeric parameters are visible.
    int defaultSliderCount =
        std::ranges::any_of(rows_, [&](const ParameterRow* row) { return isListed(row) && isApplicable(row); }) ? 0 : 2;
    bool hasCollapsedRows = false;
    for (ParameterRow* row : rows_) {
        const Parameter& parameter = row->parameter();
        if (!isApplicable(row)) {
            row->hide();
            continue;
        }
        const bool isDefaultSlider = parameter.isNumeric() && !parameter.isAdvanced && defaultSliderCount-- > 0;
        const bool isAlwaysVisible = isDefaultSlider || isListed(row) || isInUse(parameter, state);
        hasCollapsedRows = hasCollapsedRows || !isAlwaysVisible;
        row->setVisible(isAlwaysVisible || moreButton_->isChecked());
        if (!row->isHidden())
            row->refresh(state);
    }
    moreButton_->setVisible(hasCollapsedRows);
    moreButton_->setText(moreButton_->isChecked() ? "Less" : "More");
}

} // namespace gac

#include "moc_parameter_group.cpp"
