#include "tests/support/driver.h"

#include <QTest>

namespace gac::test {

WindowDriver::WindowDriver(QSize size, std::string_view preset) : window(context, getPreset(preset)) {
    window.resize(size);
    window.show();
    window.activateWindow();
    if (!QTest::qWaitForWindowActive(&window))
        qFatal("timed out waiting for MainWindow to become the active window");
}

bool WindowDriver::waitUntil(const std::function<bool()>& condition) {
    return QTest::qWaitFor(condition, 240'000);
}

bool WindowDriver::waitUntilIdle() {
    return waitUntil([this] { return !window.session().isBusy(); });
}

void WindowDriver::clickButton(const QString& name) const {
    auto* button = findWidget<QAbstractButton>(name);
    QTest::mouseClick(button, Qt::LeftButton, {}, {8, button->height() / 2});
}

void WindowDriver::typeText(const QString& name, const QString& text) const {
    auto* field = findWidget<QLineEdit>(name);
    field->setFocus();
    field->selectAll();
    QTest::keyClick(field, Qt::Key_Delete);
    QTest::keyClicks(field, text);
    QTest::keyClick(field, Qt::Key_Return);
}

void WindowDriver::selectItem(const QString& name, const QString& item) const {
    auto* comboBox = findWidget<QComboBox>(name);
    const int itemIndex = comboBox->findText(item);
    if (itemIndex < 0)
        qFatal("combo box %s has no item %s", qPrintable(name), qPrintable(item));
    comboBox->showPopup();
    comboBox->view()->setCurrentIndex(comboBox->model()->index(itemIndex, 0));
    QTest::keyClick(comboBox->view(), Qt::Key_Return);
}

void WindowDriver::pressShortcut(QKeyCombination keys) {
    window.activateWindow();
    waitUntil([this] { return QApplication::activeWindow() == &window; });
    QTest::keyClick(&window, keys.key(), keys.keyboardModifiers());
}

void WindowDriver::selectMenuItem(const QString& button, const QStringList& path) const {
    clickButton(button);
    auto* menu = findWidget<QAbstractButton>(button)->findChild<QMenu*>();
    for (const QString& text : path) {
        const QList<QAction*> actions = menu->actions();
        const auto found = std::ranges::find(actions, text, &QAction::text);
        if (found == actions.end())
            qFatal("no menu action has the text \"%s\"", qPrintable(text));
        QMenu* const submenu = (*found)->menu();
        menu->setActiveAction(*found);
        QTest::keyClick(menu, Qt::Key_Return);
        menu = submenu;
    }
}

void WindowDriver::dropFile(const Path& file) {
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(toQString(file))});
    // Qt 6.12 deprecates the QPoint overload, and Qt 6.4 has no QPointF overload.
    using Point = std::conditional_t<QT_VERSION >= QT_VERSION_CHECK(6, 12, 0), QPointF, QPoint>;
    QDragEnterEvent enterEvent(Point(600, 300), Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent dropEvent({600, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&window, &enterEvent);
    QApplication::sendEvent(&window, &dropEvent);
    QApplication::processEvents();
}

void WindowDriver::expandSection(const QString& name) const {
    if (const auto* button = tryFindWidget<QAbstractButton>(name); button && !button->isChecked())
        clickButton(name);
}

void WindowDriver::setRepeatCount(int repeatCount) const {
    expandSection("Sweep settings");
    typeText("Repeats", QString::number(repeatCount));
}

bool WindowDriver::clickStopButton() {
    waitUntil([this] { return isWidgetVisible("Stop or resume") || !window.session().isBusy(); });
    if (!isWidgetVisible("Stop or resume"))
        return false;
    clickButton("Stop or resume");
    return true;
}

void WindowDriver::saveStudyAs(const Path& path) {
    answerNextDialog(toQString(path));
    pressShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_S);
}

bool WindowDriver::importTable(const Path& path, const QString& targetColumn) {
    const auto isImportEnabled = [this] { return findWidget<QAbstractButton>("Import")->isEnabled(); };
    dropFile(path);
    if (!waitUntil(isImportEnabled))
        return false;
    selectItem("Target column", targetColumn);
    if (!waitUntil(isImportEnabled))
        return false;
    clickButton("Import");
    return waitUntilIdle();
}

void WindowDriver::answerNextDialog(const QString& answer) {
    auto* timer = new QTimer;
    QObject::connect(timer, &QTimer::timeout, timer, [timer, answer] {
        QWidget* dialog = QApplication::activeModalWidget();
        QWidget* target = qobject_cast<QFileDialog*>(dialog) && QDir::isAbsolutePath(answer)
                              ? dialog->findChild<QLineEdit*>("fileNameEdit")
                              : nullptr;
        for (QAbstractButton* button :
             qobject_cast<QMessageBox*>(dialog) ? dialog->findChildren<QAbstractButton*>() : QList<QAbstractButton*>())
            target = button->text().remove('&') == answer ? button : target;
        if (!target)
            return;
        timer->stop();
        timer->deleteLater();
        if (auto* field = qobject_cast<QLineEdit*>(target))
            field->setText(answer);
        QTest::keyClick(target, QDir::isAbsolutePath(answer) ? Qt::Key_Return : Qt::Key_Space);
    });
    timer->start(5);
}

QPoint WindowDriver::getSliderPosition(const QSlider* slider, double fraction) {
    const int handleLength = slider->style()->pixelMetric(QStyle::PM_SliderLength, nullptr, slider);
    return {int(std::lround(handleLength / 2.0 + fraction * (slider->width() - handleLength))), slider->height() / 2};
}

void WindowDriver::dragMouse(QWidget* widget, QPoint position) {
    QMouseEvent moveEvent(QEvent::MouseMove, position, widget->mapToGlobal(position), Qt::NoButton, Qt::LeftButton, {});
    QApplication::sendEvent(widget, &moveEvent);
}

} // namespace gac::test
