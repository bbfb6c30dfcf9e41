#pragma once

#include "core/models/family.h"
#include "core/models/fit.h"

namespace gac {

/// A lazily computed, independent fit of a row prefix of `fullData`, for results that cannot be derived from the fit of
/// all rows. `prefixData` holds the responses of the prefix. Both datasets must outlive this object.
class StandaloneFit {
public:
    StandaloneFit(Settings settings, const Dataset& prefixData, const Dataset& fullData)
        : settings_(std::move(settings)), prefixData_(prefixData), fullData_(fullData) {}

    Fit& getFit() {
        if (fit_)
            return *fit_;
        data_ = prefixData_;
        data_.x = takeFirstRows(fullData_.x, prefixData_.rowCounts());
        fitter_ = getFamily(settings_).makeFitter(data_);
        fit_ = fitter_->fit(settings_, {});
        return *fit_;
    }

private:
    Settings settings_;
    const Dataset &prefixData_, &fullData_;
    Dataset data_;
    std::unique_ptr<Fitter> fitter_;
    std::unique_ptr<Fit> fit_;
};

} // namespace gac
