#include "ui/dialogs/help_browser.h"

#include "core/base/text.h"
#include "core/export/help_pages.h"
#include "ui/dialogs/dialog_helpers.h"

namespace gac {
namespace {

/// Restyles the tables of `page`. By default, Qt draws Markdown tables with double borders and no padding or margins.
void applyTableStyle(QTextDocument& page) {
    for (QTextFrame* frame : page.rootFrame()->childFrames()) {
        QTextTableFormat format = frame->frameFormat().toTableFormat();
        format.setBorderCollapse(true);
        format.setBorderBrush(QApplication::palette().mid());
        format.setCellSpacing(0);
        format.setCellPadding(4);
        format.setTopMargin(6);
        format.setBottomMargin(12);
        frame->setFrameFormat(format);
    }
}

/// A dialog with a tree of page titles on the left and the selected page on the right.
class HelpBrowser : public QDialog {
public:
    HelpBrowser(QWidget* parent, const std::vector<HelpPage>& pages, const std::string& initialKey) : QDialog(parent) {
        setWindowTitle("Help");
        auto* list = assignAccessibleName(new QTreeWidget, "Help topics");
        auto* page = assignAccessibleName(new QTextBrowser, "Help page");
        page->setOpenLinks(false);
        page->document()->setDocumentMargin(12);
        list->setHeaderHidden(true);
        list->setRootIsDecorated(false);
        list->setItemsExpandable(false);
        list->setIndentation(12);
        connect(list, &QTreeWidget::currentItemChanged, page, [page](const QTreeWidgetItem* item) {
            if (!item)
                return;
            page->setMarkdown(item->data(0, markdownRole).toString());
            applyTableStyle(*page->document());
        });
        QTreeWidgetItem* group = nullptr;
        for (const HelpPage& helpPage : pages) {
            if (!group || group->text(0) != toQString(helpPage.group)) {
                group = new QTreeWidgetItem(list, {toQString(helpPage.group)});
                group->setFlags(Qt::ItemIsEnabled);
                group->setFont(0, makeHeadingFont());
            }
            auto* item = new QTreeWidgetItem(group, {toQString(helpPage.title)});

            item->setData(0, markdownRole, toQString(concat("# ", helpPage.title, "\n\n", helpPage.markdown)));
            if (!list->currentItem() || (!initialKey.empty() && helpPage.key == initialKey))
                list->setCurrentItem(item);
        }
        list->expandAll();
        list->header()->setStretchLastSection(false);
        list->resizeColumnToContents(0);
        list->setFixedWidth(list->columnWidth(0) + 30);
        setLayout(makeVBox({{makeHBox({{list}, {page}})}, {makeDialogButtons(*this, QDialogButtonBox::Close)}}));
        resizeToFitScreen(*this, {940, 620});
    }

private:
    static constexpr int markdownRole = Qt::UserRole;
};

} // namespace

void showHelp(QWidget* parent, const std::string& key) {
    std::vector<HelpPage> pages;
    for (const char* name : {"window", "comparing", "figures", "own-model"}) {
        QFile manual(toQString(concat(":/", name, ".md")));
        if (!manual.open(QIODevice::ReadOnly))
            continue;
        const std::string title = manual.readLine().sliced(2).trimmed().toStdString();
        pages.push_back({"User guide", name, title, manual.readAll().toStdString()});
    }
    pages.push_back(buildCitationPage());
    std::ranges::move(buildHelpPages(), std::back_inserter(pages));
    (new HelpBrowser(parent, pages, key))->show();
}

} // namespace gac
