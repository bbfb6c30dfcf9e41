# Per-user installer, which needs no administrator rights. Define SOURCE_DIRECTORY, UNINSTALL_COMMANDS, VERSION and OUTPUT with -D.
Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
Name "GAC Explorer"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\GAC Explorer"

!include MUI2.nsh
!include WinVer.nsh
!define EXECUTABLE_PATH "$INSTDIR\GAC Explorer.exe"
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\GacExplorer"
!define STUDY_CLASS_KEY "Software\Classes\GacExplorer.Study"
!define MUI_ICON gac-explorer.ico
!define MUI_UNICON gac-explorer.ico
!define MUI_WELCOMEPAGE_TEXT "This installs GAC Explorer ${VERSION} for the current user, adds a Start menu shortcut, and associates .gacstudy files with it."
!define MUI_FINISHPAGE_RUN "${EXECUTABLE_PATH}"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

# The executable of a running process is locked, so it can be neither overwritten nor deleted.
!macro AbortIfRunning
    ${If} ${FileExists} "${EXECUTABLE_PATH}"
        !insertmacro AbortIfLocked "${EXECUTABLE_PATH}"
        !insertmacro AbortIfLocked "$INSTDIR\gac-explorer.exe"
    ${EndIf}
!macroend
!macro AbortIfLocked FILE
    ClearErrors
    FileOpen $0 "${FILE}" a
    ${If} ${Errors}
        MessageBox MB_ICONSTOP "GAC Explorer is running. Close it, and try again." /SD IDOK
        Abort
    ${EndIf}
    FileClose $0
!macroend

!macro NotifyAssociationChanged
    System::Call "shell32::SHChangeNotify(i 0x8000000, i 0, p 0, p 0)" # SHCNE_ASSOCCHANGED
!macroend

Function .onInit
    ${IfNot} ${AtLeastBuild} 18362
        MessageBox MB_ICONSTOP "GAC Explorer requires Windows 10, version 1903, or later." /SD IDOK
        Abort
    ${EndIf}
FunctionEnd

Section
    !insertmacro AbortIfRunning
    SetOutPath $INSTDIR
    File /r "${SOURCE_DIRECTORY}/*"
    WriteUninstaller "$INSTDIR\Uninstall.exe"
    SetOutPath $DOCUMENTS # the shortcut's working directory, and so the initial directory of file dialogs
    CreateShortcut "$SMPROGRAMS\GAC Explorer.lnk" "${EXECUTABLE_PATH}"

    WriteRegStr HKCU "Software\Classes\.gacstudy" "" GacExplorer.Study
    WriteRegStr HKCU "${STUDY_CLASS_KEY}" "" "GAC Explorer study"
    WriteRegStr HKCU "${STUDY_CLASS_KEY}\DefaultIcon" "" "${EXECUTABLE_PATH},0"
    WriteRegStr HKCU "${STUDY_CLASS_KEY}\shell\open\command" "" '"${EXECUTABLE_PATH}" "%1"'
    !insertmacro NotifyAssociationChanged

    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "GAC Explorer"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "${EXECUTABLE_PATH},0"
    WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\Uninstall.exe"'
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
SectionEnd

# UNINSTALL_COMMANDS deletes only the installed files, so user files in $INSTDIR are preserved.
Section Uninstall
    !insertmacro AbortIfRunning
    !include "${UNINSTALL_COMMANDS}"
    Delete "$INSTDIR\Uninstall.exe"
    RMDir $INSTDIR
    Delete "$SMPROGRAMS\GAC Explorer.lnk"
    DeleteRegKey HKCU "Software\Classes\.gacstudy"
    DeleteRegKey HKCU "${STUDY_CLASS_KEY}"
    DeleteRegKey HKCU "${UNINSTALL_KEY}"
    !insertmacro NotifyAssociationChanged
SectionEnd
