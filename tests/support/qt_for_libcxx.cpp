// On Linux, Qt is built with libstdc++, so a libc++ build cannot link the Qt functions that use standard library types.
// This file defines those functions for `./run port clang`.

#include <QByteArray>
#include <QMetaType>

std::string QByteArray::toStdString() const {
    return {data(), std::size_t(size())};
}

QByteArray QByteArray::fromStdString(const std::string& s) {
    return {s.data(), qsizetype(s.size())};
}

// These stubs disable QVariant iteration over std::vector, which the program does not use.

bool QMetaType::registerConverterFunction(const ConverterFunction&, QMetaType, QMetaType) {
    return false;
}

bool QMetaType::registerMutableViewFunction(const MutableViewFunction&, QMetaType, QMetaType) {
    return false;
}
