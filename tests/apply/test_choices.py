"""Sources, folders and names."""

from pathlib import PureWindowsPath as Windows

import pytest

from assistant.apply import environment_folder
from assistant.core.base import BadInput
from assistant.download import sharing, sources
from assistant.system.folders import DOWNLOADS_FOLDER
from tests.support.server import artifact_for


@pytest.fixture(autouse=True)
def no_client_settings(monkeypatch):
    for name in ("PIP_INDEX_URL", "PIP_CONFIG_FILE", "UV_DEFAULT_INDEX", "UV_INDEX_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_official_honours_the_users_mirrors_and_falls_back_on_the_clients_defaults(home, monkeypatch, encoding):
    plain = sources.resolve(["official"])
    monkeypatch.setenv("PIP_CONFIG_FILE", str(home / "pip.ini"))
    (home / "pip.ini").write_bytes("# 镜像\r\n[global]\r\nindex-url = http://127.0.0.1:9/simple/\r\n".encode(encoding))
    (home / ".condarc").write_bytes(
        "# 镜像\r\ncustom_channels:\r\n  conda-forge: http://127.0.0.1:9/c\r\n".encode(encoding)
    )
    configured = sources.resolve(["official"])
    assert (configured.pypi[0], configured.pypi[-1]) == ("http://127.0.0.1:9/simple", plain.pypi[-1])
    assert configured.conda_forge == ("http://127.0.0.1:9/c/conda-forge", *plain.conda_forge)


@pytest.mark.parametrize("text", ["", "[unclosed", "just words", "channels: 3"])
def test_a_broken_condarc_is_passed_over(home, text):
    plain = sources.resolve(["official"])
    (home / ".condarc").write_text(text)
    assert sources.resolve(["official"]) == plain


def test_china_tries_its_mirrors_before_the_official_sources():
    official, china = sources.resolve(["official"]), sources.resolve(["china"])
    for registry in ("pypi", "conda-forge", "pytorch"):
        assert ".cn/" in china.of(registry)[0]
        assert china.of(registry)[-1] == official.of(registry)[-1]


def test_the_users_own_source_is_the_only_one_used():
    own = sources.resolve(["http://127.0.0.1:9/"])
    assert all(url.startswith("http://127.0.0.1:9/") for url in (*own.pypi, *own.conda_forge, *own.pytorch))


@pytest.mark.parametrize("text", ["", "tsinghua", "ftp://x", "http://", "http://[", "http://x:port"])
def test_a_bad_source_is_refused(text):
    with pytest.raises(BadInput):
        sources.resolve([text])


@pytest.mark.parametrize("name", ["", "..", "../x", "a/b", "a\\b", "CON", "nul.x", "a&b", "a%b", "x.", "x\n", "x" * 41])
def test_a_name_that_is_not_a_plain_folder_name_is_refused(name):
    with pytest.raises(BadInput):
        environment_folder.check_name(name)


def test_a_chinese_user_name_keeps_the_default_folder_out_of_the_home_folder():
    drives = [Windows("B:/"), Windows("C:/"), Windows("D:/")]
    assert environment_folder.windows_candidates(Windows("C:/Users/user"), drives, Windows("C:/app"))[0] == Windows(
        "C:/Users/user/gpu-envs"
    )
    for home in ("C:/Users/用户", "C:/Users/Some User"):
        candidates = environment_folder.windows_candidates(Windows(home), drives, Windows("C:/app"))
        assert candidates[0] == Windows("C:/gpu-envs")
        assert all(str(folder).isascii() and " " not in str(folder) for folder in candidates)


def test_environments_go_to_the_drive_that_was_chosen_for_the_program():
    drives, program = [Windows("C:/"), Windows("D:/")], Windows("D:/gpu-setup-assistant/app")
    candidates = environment_folder.windows_candidates(Windows("C:/Users/user"), drives, program)
    assert candidates[:2] == [Windows("D:/gpu-envs"), Windows("C:/Users/user/gpu-envs")]


def test_risky_folders_get_a_caution():
    risky = Windows("C:/Users/用户/OneDrive - University/Documents/deep learning/environments/tf")
    assert len(list(environment_folder.cautions(risky, "windows"))) == 3
    assert list(environment_folder.cautions(Windows("C:/gpu-envs/tf"), "windows")) == []


def test_a_file_on_another_drive_needs_space_but_no_download(tmp_path, monkeypatch):
    file, there, here = artifact_for("sample", bytes(1000)), tmp_path / "C" / DOWNLOADS_FOLDER, tmp_path / "D" / "new"
    there.mkdir(parents=True)
    (there / file.filename).write_bytes(bytes(1000))
    sharing.note_download_folder(there)
    assert sharing.bytes_to_store([file], here) == 0
    monkeypatch.setattr(sharing, "_on_one_drive", lambda one, other: False)
    assert (sharing.bytes_to_download([file], here), sharing.bytes_to_store([file], here)) == (0, 1000)
