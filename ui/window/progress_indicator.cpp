#include "ui/window/progress_indicator.h"

#include "core/base/format.h"
#include "ui/common/elided_label.h"
#include "ui/common/widgets.h"

namespace gac {

namespace {

class ProgressIndicator : public QWidget {
public:
    ProgressIndicator(const Document& document, Session& session)
        : document_(document), session_(session), statusLabel_(new ElidedLabel),
          progressBar_(assignAccessibleName(new QProgressBar, "Progress")),
          stopButton_(makeLinkButton("Resume", "Stop or resume", {})) {

        statusLabel_->setObjectName("progress");
        progressBar_->setTextVisible(false);
        progressBar_->setFixedSize(80, fontMetrics().height());
        stopButton_->setFixedSize(stopButton_->sizeHint());
        connect(stopButton_, &QToolButton::clicked, this, [this] {
            if (session_.isStopped())
                session_.resumeComputation();
            else
                session_.stopComputation();
        });
        setLayout(removeMargins(makeHBox({{statusLabel_, 1}, {progressBar_}, {stopButton_}}), 10));
        // `showTimer_` delays the indicator by 400 ms, so that it does not flicker for sweeps that finish sooner.
        showTimer_.setSingleShot(true);
        showTimer_.setInterval(400);
        connect(&showTimer_, &QTimer::timeout, this, &QWidget::show);
        retainSizeWhenHidden(this);
        hide();
        connect(&session, &Session::updated, this, &ProgressIndicator::refresh);
        refresh();
    }

private:
    void refresh() {
        if (session_.isComplete()) {
            showTimer_.stop();
            return hide();
        }
        if (session_.isStopped())
            show();
        else if (isHidden() && !showTimer_.isActive())
            showTimer_.start();
        const SweepSnapshot& snapshot = session_.snapshot();
        const std::size_t activeIndex = document_.study().activeIndex;
        const SweepResults* results =
            session_.hasCurrentOutcome(activeIndex) ? session_.findOutcome(activeIndex)->results.get() : nullptr;
        std::string status = snapshot.isLoadingFile ? "Reading data" : session_.isBusy() ? "Computing" : "";
        if (results && results->includedPointCount() < results->plan().pointCount())
            status = formatText("{} of {} points", results->includedPointCount(), results->plan().pointCount());
        else if (results)
            status = formatText("{} of {}", results->seedCount(), formatCount(results->table().seedCount(), "repeat"));
        if (session_.isStopped())
            status = results ? "Stopped at " + status : "Stopped";
        else if (const auto secondsLeft = snapshot.progress.remainingSeconds;
                 secondsLeft && session_.isBusy() && *secondsLeft > 0)
            status += ", about " + formatDuration(*secondsLeft) + " left";
        statusLabel_->setText(toQString(status));
        progressBar_->setValue(results || snapshot.isLoadingFile ? int(100 * snapshot.progress.fraction) : 0);
        stopButton_->setText(session_.isStopped() ? "Resume" : "Stop");
    }

    const Document& document_;
    Session& session_;
    ElidedLabel* statusLabel_;
    QProgressBar* progressBar_;
    QToolButton* stopButton_;
    QTimer showTimer_;
};

} // namespace

QWidget* makeProgressIndicator(const Document& document, Session& session) {
    return new ProgressIndicator(document, session);
}

} // namespace gac
