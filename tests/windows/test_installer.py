import contextlib

import pytest

from assistant import __version__
from tests.support.waiting import until
from tests.support.wine import INSTALLED, PROFILE, Windows

pytestmark = pytest.mark.windows

ENVIRONMENT = r"HKCU\Environment"
IN_APPS = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\gpu-setup-assistant"
SHORTCUT = PROFILE / "Desktop/GPU 配置助手.lnk"
LONG_PATH = ";".join([r"%USERPROFILE%\工具", *(rf"C:\some program\version {number}\bin" for number in range(100))])


def uninstall(windows, *options):
    """The uninstaller goes on in a copy of itself, which takes the entry in Apps away last."""
    assert windows.run(INSTALLED / "uninstall.exe", "/S", *options).code == 0
    until(lambda: not windows.exported(IN_APPS), 300)


@pytest.fixture
def bare(windows):
    if windows.host(INSTALLED).exists():
        uninstall(windows, "/ENVIRONMENTS")
    yield windows
    windows.delete_value(ENVIRONMENT, "Path")


@contextlib.contextmanager
def leaving_nothing(windows):
    files, variables = windows.files(), windows.exported(ENVIRONMENT)
    yield
    assert windows.files() == files
    assert windows.exported(ENVIRONMENT) == variables


def test_install_open_upgrade_and_uninstall(bare, setup_exe):
    windows = bare
    windows.set_value(ENVIRONMENT, "Path", LONG_PATH, "REG_EXPAND_SZ")
    with leaving_nothing(windows):
        assert windows.run(setup_exe, "/S").code == 0
        assert f'"DisplayVersion"="{__version__}"' in windows.exported(IN_APPS)
        assert windows.host(PROFILE / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs" / SHORTCUT.name).exists()
        assert windows.host(INSTALLED / "app/licences/pyside6-essentials/LGPL-3.0.txt").exists()
        assert windows.host(INSTALLED / "app/Lib/site-packages/assistant/ui/pages/__pycache__").is_dir()
        code_page = windows.run(INSTALLED / "app/python.exe", "-c", "import locale; print(locale.getencoding())")
        assert code_page.out.strip() == "cp936"
        assert f"{LONG_PATH};{INSTALLED / 'app/command'}" in windows.run("reg", "query", ENVIRONMENT, "/v", "Path").out

        with windows.running("start", SHORTCUT):
            wizard = windows.wait_for_window("GPU 配置助手")
            windows.look("welcome")
            windows.press(wizard, "Return")  # starts the driver's probe and the search for Pythons
            for _ in range(20):
                assert list(windows.windows()) == ["GPU 配置助手"]  # and no console
            windows.look("computer")
            assert windows.run(setup_exe, "/S").code == 13  # not over a running copy
            windows.run("taskkill", "/im", "pythonw.exe")
            until(lambda: "pythonw.exe" not in windows.run("tasklist").out)

        outdated = windows.host(INSTALLED / "app/Lib/site-packages/assistant/outdated.py")
        outdated.touch()
        windows.set_value(IN_APPS, "DisplayVersion", "0.0.1")
        variables = windows.exported(ENVIRONMENT)
        assert windows.run(setup_exe, "/S").code == 0
        assert not outdated.exists()
        assert f'"DisplayVersion"="{__version__}"' in windows.exported(IN_APPS)
        assert windows.exported(ENVIRONMENT) == variables
        uninstall(windows)


def test_an_environment_trains_outlives_the_product_and_goes_only_when_asked(bare, setup_exe):
    windows = bare
    with leaving_nothing(windows):
        assert windows.run(setup_exe, "/S").code == 0
        # Not tried with the long PATH: Wine itself gives a process only the first 1024 characters of that.
        assert windows.run("cmd", "/c", "gpu-assistant --version").out.strip() == __version__
        piped = windows.assistant("explain", "-", "--text-only", input="[WinError 0] 页面文件太小".encode("gbk"))
        assert piped.json["findings"][0]["cause"] == "host-memory"
        installed = windows.assistant(
            "install", "--framework", "tensorflow==2.10", "--cpu", "--name", "论文 tf", "--yes"
        )
        python, test = installed.json["python"], installed.json["test"]
        assert (installed.code, test["passed"], test["device"]) == (0, True, "cpu")
        assert test["losses"][-1] < test["losses"][0] / 2
        assert python == r"C:\gpu-envs\论文 tf\python.exe"
        terminal = windows.run("cmd", "/c", r"C:\gpu-envs\论文 tf\open-terminal.cmd", input=b"pip freeze\r\nexit\r\n")
        assert "tensorflow-cpu==2.10.1" in terminal.out
        assert "TensorFlow (CPU)" in terminal.out and "python train.py" in terminal.out
        assert windows.host(PROFILE / "Desktop/论文 tf.lnk").exists()

        assert windows.run(setup_exe, "/S").code == 0
        uninstall(windows)
        assert windows.run(python, "-c", "import numpy").code == 0
        assert windows.run(setup_exe, "/S").code == 0
        assert [row["python"] for row in windows.assistant("list").json["environments"]] == [python]

        with windows.running(INSTALLED / "uninstall.exe"):
            confirmation = windows.wait_for_window("卸载")
            windows.press(confirmation, "Return")
            question = until(
                lambda: set(windows.xdotool("search", "--onlyvisible", "--name", ".").split()) - {confirmation}
            )
            windows.look("uninstall")
            assert windows.host(python).exists()
            windows.press(question.pop(), "alt+y")
            until(lambda: not windows.exported(IN_APPS), 300)
            until(lambda: windows.press(confirmation, "Return") or not windows.windows())


def test_files_of_the_users_in_the_chosen_folder_are_kept(bare, setup_exe):
    theirs = bare.host("C:/shared/app/thesis.txt")
    theirs.parent.mkdir(parents=True)
    theirs.write_text("mine")
    assert bare.run(setup_exe, "/S", r"/D=C:\shared").code == 14
    assert [path.name for path in bare.host("C:/shared").rglob("*")] == ["app", "thesis.txt"]


def test_another_programs_uninstaller_is_kept_and_a_folder_that_would_spoil_path_is_refused(bare, setup_exe):
    theirs = bare.host("C:/other/uninstall.exe")
    theirs.parent.mkdir()
    theirs.write_text("theirs")
    assert bare.run(setup_exe, "/S", r"/D=C:\other").code == 14
    assert [(path.name, path.read_text()) for path in theirs.parent.iterdir()] == [("uninstall.exe", "theirs")]
    assert bare.run(setup_exe, "/S", r"/D=C:\a;b").code == 17
    assert not bare.host("C:/a;b").exists()


def test_an_empty_folder_of_the_users_outlives_the_program(bare, setup_exe):
    theirs = bare.host("C:/tools")
    theirs.mkdir()
    assert bare.run(setup_exe, "/S", r"/D=C:\tools").code == 0
    assert (theirs / "app/pythonw.exe").exists()
    assert bare.run(r"C:\tools\uninstall.exe", "/S").code == 0
    until(lambda: not bare.exported(IN_APPS), 300)
    assert list(theirs.iterdir()) == []


def test_a_windows_that_is_too_old_is_refused(bare, setup_exe):
    bare.run("winecfg", "-v", "win81")
    try:
        with leaving_nothing(bare):
            assert bare.run(setup_exe, "/S").code == 10
            with bare.running(setup_exe):
                message = bare.wait_for_window("GPU 配置助手")
                bare.look("too-old")
                bare.press(message, "Return")
    finally:
        bare.run("winecfg", "-v", "win10")


def test_a_32_bit_windows_is_refused(display, setup_exe):
    with contextlib.closing(Windows("x86", display, "win32")) as windows, leaving_nothing(windows):
        assert windows.run(setup_exe, "/S").code == 11
