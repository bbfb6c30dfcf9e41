#include "core/math/random.h"
#include "core/study/json/study_file.h"
#include "core/study/presets.h"
#include "core/sweep/statistics/results_csv.h"
#include "tests/support/driver.h"
#include "tests/support/suite.h"
#include "ui/dialogs/export_dialog.h"
#include "ui/window/file_actions.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

extern "C" std::size_t __sanitizer_get_current_allocated_bytes(); // NOLINT: sanitizer API name

namespace gac::test {

class RandomActionsTest : public QObject {
    Q_OBJECT

    RandomStream random_{Seed(qEnvironmentVariableIntValue("GAC_RANDOM_SEED")), RandomStreamId::Probe};
    TemporaryDirectory directory_;

    template <class List>
    auto pickRandomElement(const List& list) {
        return list[random_.generateIndex(std::ssize(list))];
    }

    template <class Widget>
    Widget* pickRandomWidget(const WindowDriver& driver) {
        QList<Widget*> widgets = driver.window.centralWidget()->findChildren<Widget*>();
        // The path button is excluded because it opens a blocking dialog.
        widgets.removeIf([](const Widget* widget) {
            return !widget->isVisible() || !widget->isEnabled() || widget->objectName() == toQString(keys::path.name);
        });
        return widgets.isEmpty() ? nullptr : pickRandomElement(widgets);
    }

    QPoint pickRandomPoint(const QWidget* widget) {
        return {int(random_.generateIndex(widget->width())), int(random_.generateIndex(widget->height()))};
    }

    void dragWidgetRandomly(const QPointer<QWidget>& widget) {
        if (!widget)
            return;
        const auto button = pickRandomElement(
            std::array{Qt::LeftButton, Qt::LeftButton, Qt::LeftButton, Qt::RightButton, Qt::MiddleButton});
        QTest::mousePress(widget, button, {}, pickRandomPoint(widget));
        for (Index remainingMoveCount = random_.generateIndex(6); widget && remainingMoveCount > 0;
             --remainingMoveCount) {
            WindowDriver::dragMouse(widget, pickRandomPoint(widget));
            QTest::qWait(int(random_.generateIndex(15)));
        }
        if (widget)
            QTest::mouseRelease(widget, button);
    }

    static double getHeapBytes() {
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
        return double(__sanitizer_get_current_allocated_bytes());
#elif defined(__GLIBC__)
        return double(mallinfo2().uordblks + mallinfo2().hblkhd);
#else
        return notANumber;
#endif
    }

    void selectRandomMenuItem() {
        for (auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget()); menu && !menu->isEmpty();) {
            QAction* action = pickRandomElement(menu->actions());
            QMenu* const submenu = action->menu();
            menu->setActiveAction(action);
            QTest::keyClick(menu, Qt::Key_Return);
            menu = submenu;
        }
    }

    void typeRandomText() {
        const QWidget* editor = QApplication::activePopupWidget();
        for (QLineEdit* field : editor ? editor->findChildren<QLineEdit*>() : QList<QLineEdit*>())
            QTest::keyClicks(
                field, pickRandomElement(QStringList{"", "0", "0.5", "-3", "1e99", "$x_{", "$a_1^\\pi$", "#00ff00"}));
    }

    static bool hasVisibleComboBox(const WindowDriver& driver) {
        return std::ranges::any_of(driver.window.centralWidget()->findChildren<QComboBox*>(), &QWidget::isVisible);
    }

    void selectRandomItem(const WindowDriver& driver, const QComboBox& comboBox) {
        // The separator in the "Dataset" combo box has empty text. The file-based items after it open a modal dialog.
        const int separatorIndex = comboBox.accessibleName() == "Dataset" ? comboBox.findText("") : -1;
        const Index itemIndex = random_.generateIndex(separatorIndex < 0 ? comboBox.count() : separatorIndex);
        driver.selectItem(comboBox.accessibleName(), comboBox.itemText(int(itemIndex)));
    }

    void editLessonStepsRandomly(WindowDriver& driver) {
        driver.pressShortcut(Qt::Key_F2);
        for (int clickCount = 0; clickCount < 4; ++clickCount)
            driver.clickButton(pickRandomElement(QStringList{"Add step", "Remove step", "Move up", "Move down"}));
        driver.clickButton(pickRandomElement(QStringList{"Apply", "Cancel"}));
    }

    void performRandomAction(WindowDriver& driver) {
        const Index choice = random_.generateIndex(100);
        // `choice` values 40 to 51 require a visible combo box. Lecture mode has none, so press F11 to exit lecture
        // mode.
        if (choice >= 40 && choice < 52 && !hasVisibleComboBox(driver)) {
            driver.pressShortcut(Qt::Key_F11);
        } else if (choice < 2) {
            editLessonStepsRandomly(driver);
        } else if (choice < 5) {
            driver.clickButton("Swept parameter");
            selectRandomMenuItem();
        } else if (choice < 8) {
            driver.expandSection(
                pickRandomElement(QStringList{"More model settings", "More data settings", "Sweep settings"}));
        } else if (choice < 24) {
            dragWidgetRandomly(pickRandomWidget<QSlider>(driver));
        } else if (choice < 34) {
            dragWidgetRandomly(pickRandomWidget<PlotView>(driver));
        } else if (choice < 40) {
            const Qt::Key key = pickRandomElement(std::array{Qt::Key_Left, Qt::Key_Right, Qt::Key_Up, Qt::Key_Down,
                                                             Qt::Key_Plus, Qt::Key_Minus, Qt::Key_0});
            const Qt::KeyboardModifier modifier = pickRandomElement(std::array{Qt::NoModifier, Qt::ShiftModifier});
            QTest::keyClick(pickRandomWidget<PlotView>(driver), key, modifier);
            auto* plot = pickRandomWidget<PlotView>(driver);
            QTest::mouseDClick(plot, Qt::LeftButton, {}, pickRandomPoint(plot));
            typeRandomText();
        } else if (choice < 52) {
            selectRandomItem(driver, *pickRandomWidget<QComboBox>(driver));
        } else if (choice < 74) {
            auto* button = pickRandomWidget<QAbstractButton>(driver);
            QTest::mouseClick(button, Qt::LeftButton, {}, {8, button->height() / 2});
            selectRandomMenuItem();
            typeRandomText();
        } else if (choice < 82) {
            if (const auto* field = pickRandomWidget<QLineEdit>(driver))
                driver.typeText(field->accessibleName(), pickRandomElement(QStringList{"", "0", "1", "2", "0.5", "7",
                                                                                       "-1", "1e-9", "1e99", "x"}));
        } else if (choice < 92) {
            driver.pressShortcut(pickRandomElement(
                std::array<QKeyCombination, 10>{Qt::CTRL | Qt::Key_Z, Qt::CTRL | Qt::Key_Z, Qt::CTRL | Qt::Key_Y,
                                                Qt::CTRL | Qt::Key_P, Qt::CTRL | Qt::Key_M, Qt::CTRL | Qt::Key_T,
                                                Qt::Key_F5, Qt::Key_Escape, Qt::Key_PageDown, Qt::Key_F11}));
        } else if (const std::string key = pickRandomElement(getPresets()).key;
                   choice < 97 && key != "figure4" && key != "figure7" && key != "figure8") {
            driver.window.files().openPreset(key);
        } else if (choice == 99) {
            directory_.write("a.txt", "1 0\n1 1\n0 2\n");
            driver.window.files().openFile(
                directory_.write(concat("runs", random_.generateIndex(2), ".csv"),
                                 "file,step,loss,test_mse,width,size,rate,net,seed\na.txt,0,2,1,1,"
                                 "10,-1,cnn,1\na.txt,1,1,0.5,1,10,-1,cnn,1\n"
                                 "a.txt,1,1,0.7,2,30,-1,cnn,1\ngone.npy,1,,,2,30,-1,cnn,2\na.txt,2,"
                                 "1,0.2,2,30,-2,cnn,1\na.txt,1,1,3,,,-1,mlp,1\n"));
        } else {
            driver.pressShortcut(Qt::CTRL | Qt::Key_E);
            auto* dialog = static_cast<ExportDialog*>(QApplication::activeModalWidget());
            dialog->findChild<QAbstractButton*>("partial")->setChecked(true);
            dialog->exportToFile(directory_ / pickRandomElement(StringList{"a.pdf", "a.svg", "a.png"}));
        }
        QTest::qWait(int(random_.generateIndex(30)));
        while (QWidget* popup = QApplication::activePopupWidget() ? QApplication::activePopupWidget()
                                                                  : QApplication::activeModalWidget())
            popup->close();
    }

private slots:
    /// The environment variable GAC_RANDOM_MINUTES sets the minimum test duration, and enables a heap usage report
    /// before each window is created.
    void studyRemainsValidAfterRandomActions() {
        const qint64 minDurationMs = 60'000LL * qEnvironmentVariableIntValue("GAC_RANDOM_MINUTES");
        QElapsedTimer timer;
        timer.start();
        for (int round = 0; round < 4 || timer.elapsed() < minDurationMs; ++round) {
            if (minDurationMs > 0)
                qInfo("before window %d, at %lld s: %.1f MB in use", round, timer.elapsed() / 1000,
                      getHeapBytes() / 1e6);
            WindowDriver driver; // The destructor of `driver` may run during a sweep.
            for (int action = 0; action < 60; ++action) {
                performRandomAction(driver);
                const Study& study = driver.window.document().study();
                for (const Experiment& experiment : study.experiments)
                    QCOMPARE(catchErrorMessage([&] { validateExperiment(experiment); }), "");
                // Saving requires that the serialized study parses without an error.
                QCOMPARE(catchErrorMessage([&] { parseLesson(serializeStudy(study), "", {}); }), "");
            }
        }
    }
};

const bool randomActionsRegistered = registerSuite<RandomActionsTest>();

} // namespace gac::test

#include "random_actions_test.moc"
