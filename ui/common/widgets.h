#pragma once

#include "ui/common/strings.h"

#include <QMenu>
#include <QtWidgets>

namespace gac {

// Widget factories and dialog helpers. Labels display plain text, and `name` parameters set the accessible name.

template <class Widget>
Widget* assignAccessibleName(Widget* widget, const QString& name) {
    widget->setAccessibleName(name);
    return widget;
}

/// A `Control` that ignores wheel events, so that scrolling the sidebar does not change the value under the pointer.
template <class Control>
class NoWheelWidget : public Control {
public:
    using Control::Control;

private:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

/// A widget or layout with its stretch factor. A null `item` adds a stretchable spacer.
struct LayoutEntry {
    QObject* item = nullptr;
    int stretch = 0;
};
QBoxLayout* makeHBox(const std::vector<LayoutEntry>& entries);
QBoxLayout* makeVBox(const std::vector<LayoutEntry>& entries);
/// Removes the margins of `layout`, sets its `spacing` (−1 for the style's default) and returns `layout`.
QBoxLayout* removeMargins(QBoxLayout* layout, int spacing = -1);

QFont makeHeadingFont();
QLabel* makePlainLabel(const QString& text = {});
QLabel* makeWrappedLabel(const QString& text = {});
QLabel* makeMutedLabel(const QString& text = {});
QLabel* makeHeadingLabel(const QString& text);
/// Returns a label for `text` with a fixed width, so that the fields of consecutive layout rows are aligned.
QLabel* makeFieldLabel(const QString& text);
/// Returns a label that displays `text` as the upper-case heading of a sidebar section.
QLabel* makeSectionLabel(const QString& text);
QComboBox* makeComboBox(const QString& name);
QPushButton* makePushButton(const QString& text, const QString& name, const std::function<void()>& onClick);

/// Hides `widget` and defers its deletion, because one of its signal handlers may still be running. `widget` may be
/// null.
void disposeWidget(QWidget* widget);

/// Makes the layout reserve space for `widget` while it is hidden.
void retainSizeWhenHidden(QWidget* widget);

/// Resizes `window` to `size`, limited to the available screen area.
void resizeToFitScreen(QWidget& window, QSize size);

/// Returns a frameless button that displays `text` in the accent color. `onClick` may be null.
QToolButton* makeLinkButton(const QString& text, const QString& name, const std::function<void()>& onClick);

/// Attaches a popup menu to `button` and returns it. `populate` is called each time the menu opens.
QMenu& attachMenu(QToolButton* button, const std::function<void(QMenu&)>& populate);
QAction* addCheckableAction(QMenu& menu, std::string_view label, bool checked,
                            const std::function<void()>& onTriggered);

/// Returns a horizontal separator with a height of 1 pixel, in the border color.
QWidget* makeSeparator();
/// Fills the background of `widget` with Theme::getCanvasColor().
void useCanvasBackground(QWidget* widget);
/// Sets the tab order of the widgets under `roots` to their order in the layouts.
void orderTabsByLayout(const QWidgetList& roots);

/// Returns a line edit that calls `onEntered` when the user finishes editing a modified text. The line edit does not
/// intercept the window's shortcuts.
QLineEdit* makeTextField(const QString& name, const std::function<void(const std::string&)>& onEntered);

/// Sets the text of `field`, unless the user is editing it.
void updateFieldText(QLineEdit* field, std::string_view text);

/// Parses `text` as a finite number with a decimal point or comma. Throws an InputError that names `fieldName` if
/// `text` is invalid or ambiguous.
double parseNumberField(const std::string& text, const QString& fieldName);

/// Displays `message` in a dialog and returns without blocking.
void showErrorDialog(QWidget* parent, const QString& title, const std::string& message);

/// Displays `question` and returns the index of the selected choice, or −1 if cancelled. The first of `choices` is the
/// default.
int promptForChoice(QWidget* window, const QString& title, const std::string& question, const QStringList& choices,
                    const QString& cancelLabel = "Cancel");

/// Runs `action`. If it throws, displays the error in a dialog and returns false.
bool runWithErrorDialog(QWidget* parent, const QString& title, const std::function<void()>& action);

std::optional<Path> promptForOpenPath(QWidget* parent, const QString& title, const QString& filter = {});

std::optional<Path> promptForDirectory(QWidget* parent, const QString& title);

/// Prompts for an output path, and returns nullopt if cancelled. If the file name has no extension, the extension of
/// the selected entry of `filters` is appended.
std::optional<Path> promptForSavePath(QWidget* parent, const QString& title, const QString& suggestedName,
                                      const QStringList& filters);

} // namespace gac
