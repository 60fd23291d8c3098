; package.py defines VERSION, APP, OUTPUT and KILOBYTES.
; A 32-bit program, so that a 32-bit Windows can run it far enough to be told why it stops.
Target x86-unicode
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
SetCompressorDictSize 32
OutFile "${OUTPUT}"

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!define KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\gpu-setup-assistant"
!define ENGLISH_NAME "GPU Setup Assistant"
!define CHINESE_NAME "GPU 配置助手"
; Everything but the uninstaller lies in here. The folder is deleted only if it has our mark.
!define HOME "$INSTDIR\app"
!define MARK "${HOME}\gpu-setup-assistant.mark"
!define FOLDER "gpu-setup-assistant"
!define OLDEST_BUILD 17763 ; Windows 10 1809, which Qt needs
!define HAS_ENVIRONMENTS 10

Name "$(Product)"
BrandingText "$(Product) ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\${FOLDER}"
AllowRootDirInstall true ; a drive is a fine answer, as our folder is made in it
InstallDirRegKey HKCU "${KEY}" InstallLocation
VIProductVersion "${VERSION}.0"
VIAddVersionKey /LANG=0 ProductName "${ENGLISH_NAME}"
VIAddVersionKey /LANG=0 FileDescription "${ENGLISH_NAME}"
VIAddVersionKey /LANG=0 FileVersion "${VERSION}"
VIAddVersionKey /LANG=0 LegalCopyright "MIT licence"

!define MUI_ICON "${APP}/app.ico"
!define MUI_UNICON "${APP}/app.ico"
!define MUI_WELCOMEPAGE_TEXT "$(Welcome)"
!define MUI_FINISHPAGE_RUN "${HOME}\pythonw.exe"
!define MUI_FINISHPAGE_RUN_PARAMETERS "-m assistant"
!define MUI_PAGE_CUSTOMFUNCTION_PRE RefuseOtherSystems
!insertmacro MUI_PAGE_WELCOME
!define MUI_PAGE_HEADER_SUBTEXT "$(WhereTo)"
!define MUI_DIRECTORYPAGE_TEXT_TOP "$(WhichFolder)"
!define MUI_PAGE_CUSTOMFUNCTION_PRE SkipIfInstalled
!define MUI_PAGE_CUSTOMFUNCTION_LEAVE TakeChosenFolder
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese

!macro Text name english chinese
  LangString ${name} ${LANG_ENGLISH} "${english}"
  LangString ${name} ${LANG_SIMPCHINESE} "${chinese}"
!macroend
!insertmacro Text Product "${ENGLISH_NAME}" "${CHINESE_NAME}"
!insertmacro Text Welcome \
  "This installs the assistant for you alone. Installing needs no administrator, and leaves your Python and Anaconda as they are.$\n$\nIt adds a shortcut to the desktop and to the Start menu. For those who use a terminal, it also adds the command gpu-assistant." \
  "助手只会为当前用户安装。安装不需要管理员权限，也不会改动你已有的 Python 和 Anaconda。$\n$\n安装后，桌面和开始菜单里会有它的快捷方式。习惯用命令行的话，也可以使用 gpu-assistant 命令。"
!insertmacro Text TooOld \
  "This Windows is too old. The assistant needs Windows 10, version 1809 or later, or Windows 11." \
  "这个 Windows 版本太旧。助手需要 Windows 10（1809 或更新）或 Windows 11。"
!insertmacro Text Is32Bit \
  "This Windows is 32-bit. PyTorch, TensorFlow and CUDA need 64-bit Windows." \
  "这是 32 位的 Windows。PyTorch、TensorFlow 和 CUDA 都需要 64 位的 Windows。"
!insertmacro Text IsArm \
  "This computer has an Arm processor. The assistant can set up only computers with an Intel or AMD processor." \
  "这台电脑使用的是 Arm 处理器。助手只能配置使用 Intel 或 AMD 处理器的电脑。"
!insertmacro Text Running \
  "The assistant is still open. Close it, then press Retry." \
  "助手还在运行。请先关闭它，再点“重试”。"
!insertmacro Text WhereTo "Choose where the assistant is installed." "请选择把助手安装到哪里。"
!insertmacro Text WhichFolder \
  "Choose any drive or folder. The assistant makes a folder of its own there, called ${FOLDER}.$\n$\nThis is only for the assistant itself. You choose the place of each environment, which is far larger, when you set it up." \
  "可以选择任意磁盘或文件夹，助手会在里面新建自己的文件夹 ${FOLDER}。$\n$\n这里只放助手本身。环境要大得多，配置时可以另外选择位置。"
!insertmacro Text Taken \
  "$INSTDIR already holds another program's files, which we will not touch. Choose another folder." \
  "$INSTDIR 里已经有别的程序的文件，我们不会动它们。请换一个文件夹。"
!insertmacro Text Unusable \
  "The assistant cannot be installed in $INSTDIR. Choose a folder that needs no administrator, and has no ; or % in its name." \
  "无法安装到 $INSTDIR。请选择一个不需要管理员权限、名称里也没有 ; 和 % 的文件夹。"
!insertmacro Text DoesNotStart \
  "The assistant was copied, but does not start. A virus scanner may be blocking it." \
  "文件已经复制完毕，但助手无法启动，可能是被杀毒软件拦截了。"
!insertmacro Text AskEnvironments \
  "Delete the environments that the assistant set up too? Files that you saved in their folders stay. Repairs can then no longer be undone.$\n$\nIf you choose No, they stay and go on working." \
  "要把助手配置过的环境也一起删除吗？你自己保存在里面的文件会保留。做过的修复也将无法再撤销。$\n$\n选择“否”会保留它们，以后仍然可以正常使用。"
!insertmacro Text EnvironmentInUse \
  "An environment could not be deleted. Close the programs that use it, and uninstall again." \
  "有环境无法删除。请关闭正在使用它的程序，然后重新卸载。"

; The code is the exit code, which is all that a silent run can tell.
!macro Refuse code text
  MessageBox MB_OK|MB_ICONSTOP "$(${text})" /SD IDOK
  SetErrorLevel ${code}
  Quit
!macroend

; Leaves the exit code in $0.
!macro Ask action
  nsExec::ExecToLog '"${HOME}\python.exe" -m assistant.workflow.setup_hooks ${action}'
  Pop $0
!macroend

; A running program's file cannot be opened for writing.
!macro WaitUntilClosed program
  ${DoWhile} ${FileExists} "${HOME}\${program}"
    ClearErrors
    FileOpen $0 "${HOME}\${program}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(Running)" /SD IDCANCEL IDRETRY`
      SetErrorLevel 13
      Quit
    ${EndIf}
  ${Loop}
!macroend

!macro RemoveProgram
  ${If} ${FileExists} "${MARK}"
    RMDir /r "${HOME}"
    ${If} ${FileExists} "${HOME}\*.*" ; a locked file stayed, and must not pass for someone else's next time
      FileOpen $0 "${MARK}" w
      FileClose $0
    ${EndIf}
  ${EndIf}
  ; Under both names, as the system's language may have changed.
  Delete "$SMPROGRAMS\${ENGLISH_NAME}.lnk"
  Delete "$SMPROGRAMS\${CHINESE_NAME}.lnk"
  Delete "$DESKTOP\${ENGLISH_NAME}.lnk"
  Delete "$DESKTOP\${CHINESE_NAME}.lnk"
!macroend

; Not in .onInit, where texts are not yet in the system's language.
Function RefuseOtherSystems
  ${If} ${IsNativeARM64}
    !insertmacro Refuse 12 IsArm
  ${ElseIfNot} ${RunningX64}
    !insertmacro Refuse 11 Is32Bit
  ${ElseIfNot} ${AtLeastWin10}
  ${OrIfNot} ${AtLeastBuild} ${OLDEST_BUILD}
    !insertmacro Refuse 10 TooOld
  ${EndIf}
FunctionEnd

; An upgrade stays where it is, or the old copy would be left behind with its entry in PATH.
Function SkipIfInstalled
  ${If} ${FileExists} "${MARK}"
    Abort
  ${EndIf}
FunctionEnd

; Makes $INSTDIR if it can be ours. Leaves 0 in $0, or else the exit code.
Function ClaimFolder
  StrCpy $1 0
  StrCpy $0 0
  ${If} ${FileExists} "${MARK}"
    Return
  ${EndIf}
  StrCpy $0 17
  StrLen $2 $INSTDIR
  ${For} $3 0 $2
    StrCpy $4 $INSTDIR 1 $3
    ${If} $4 == ";" ; either would spoil the entry in PATH
    ${OrIf} $4 == "%"
      Return
    ${EndIf}
  ${Next}
  StrCpy $0 14
  ${DirState} "${HOME}" $2
  ${GetFileName} $INSTDIR $3
  ${If} $2 == 1
    Return
  ${ElseIf} ${FileExists} "$INSTDIR\uninstall.exe"
  ${AndIf} $3 != "${FOLDER}" ; there it is ours, left over from a copy that was deleted by hand
    Return
  ${EndIf}
  StrCpy $0 17
  ${IfNot} ${FileExists} "$INSTDIR\*.*"
    StrCpy $1 1
  ${EndIf}
  CreateDirectory "${HOME}"
  ClearErrors
  FileOpen $2 "${MARK}" w
  ${IfNot} ${Errors}
    FileClose $2
    StrCpy $0 0
    ; A folder that the user made is not ours to delete, even when it is empty.
    ${If} $1 == 0
    ${AndIf} $3 != "${FOLDER}"
      WriteRegDWORD HKCU "${KEY}" KeepFolder 1
    ${Else}
      DeleteRegValue HKCU "${KEY}" KeepFolder
    ${EndIf}
  ${EndIf}
FunctionEnd

; Browsing adds our folder's name by itself, and typing does not.
Function TakeChosenFolder
  ${GetFileName} $INSTDIR $0
  ${If} $0 != "${FOLDER}"
  ${AndIfNot} ${FileExists} "${MARK}"
    StrCpy $INSTDIR "$INSTDIR\${FOLDER}"
  ${EndIf}
  Call ClaimFolder
  ${If} $0 == 14
    MessageBox MB_OK|MB_ICONEXCLAMATION "$(Taken)"
    Abort
  ${ElseIf} $0 != 0
    MessageBox MB_OK|MB_ICONEXCLAMATION "$(Unusable)"
    Abort
  ${EndIf}
FunctionEnd

Section
  Call RefuseOtherSystems ; a silent run has no pages
  Call ClaimFolder
  ${If} $0 == 14
    !insertmacro Refuse 14 Taken
  ${ElseIf} $0 != 0
    !insertmacro Refuse 17 Unusable
  ${EndIf}
  !insertmacro WaitUntilClosed python.exe
  !insertmacro WaitUntilClosed pythonw.exe
  !insertmacro RemoveProgram

  SetOutPath "${HOME}"
  FileOpen $0 "${MARK}" w
  FileClose $0
  File /r "${APP}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  WriteRegStr HKCU "${KEY}" DisplayName "$(Product)"
  WriteRegStr HKCU "${KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${KEY}" DisplayIcon "${HOME}\app.ico"
  WriteRegStr HKCU "${KEY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${KEY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${KEY}" NoModify 1
  WriteRegDWORD HKCU "${KEY}" NoRepair 1

  ; The current folder is searched for DLLs, so it must not be ours: our runtime would hide a missing one.
  SetOutPath "$PROFILE"
  CreateShortcut "$SMPROGRAMS\$(Product).lnk" "${HOME}\pythonw.exe" "-m assistant" "${HOME}\app.ico"
  CreateShortcut "$DESKTOP\$(Product).lnk" "${HOME}\pythonw.exe" "-m assistant" "${HOME}\app.ico"
  !insertmacro Ask add-to-path
  ${If} $0 != 0
    !insertmacro Refuse 15 DoesNotStart
  ${EndIf}
  ; Compiles what the wizard imports, so that its first start is as quick as any. A failure only slows that start.
  nsExec::ExecToLog '"${HOME}\python.exe" -c "from assistant.ui.start import warm_up; warm_up()"'
  Pop $0
SectionEnd

Section Uninstall
  !insertmacro WaitUntilClosed python.exe
  !insertmacro WaitUntilClosed pythonw.exe
  !insertmacro Ask has-environments
  ${GetParameters} $1
  ClearErrors
  ${GetOptions} $1 "/ENVIRONMENTS" $2
  ${IfNot} ${Errors}
  ${OrIf} $0 == 0
    StrCpy $1 remove
  ${ElseIf} $0 == ${HAS_ENVIRONMENTS}
  ${AndIf} ${Cmd} `MessageBox MB_YESNO|MB_ICONQUESTION|MB_DEFBUTTON2 "$(AskEnvironments)" /SD IDNO IDYES`
    StrCpy $1 remove
  ${EndIf}
  ${If} $1 == remove
    !insertmacro Ask remove-data
    ${If} $0 == 1
      !insertmacro Refuse 16 EnvironmentInUse
    ${EndIf}
  ${EndIf}

  !insertmacro Ask remove-from-path
  SetOutPath "$TEMP"
  !insertmacro RemoveProgram
  Delete "$INSTDIR\uninstall.exe"
  ReadRegDWORD $0 HKCU "${KEY}" KeepFolder
  ${If} $0 != 1
    RMDir "$INSTDIR"
  ${EndIf}
  DeleteRegKey HKCU "${KEY}"
SectionEnd
