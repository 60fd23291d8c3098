"""--like and --with, against a made-up PyPI and conda-forge on a loopback server."""

import json
import sys

import pytest

from assistant.core.base import BadInput
from assistant.project.asked_packages import asked_packages
from tests.support.broken_environments import AWKWARD, fingerprint, says
from tests.support.conda_channel import publish_channel, publish_pytorch, record
from tests.support.conda_environments import add_by_conda, add_cpu_torch, add_record, publish_companions
from tests.support.projects import publish, publish_tools, write_project
from tests.support.scripts import training_venv
from tests.support.standin import Venv

MINOR = f"{sys.version_info.major}.{sys.version_info.minor}"


@pytest.fixture
def index(server, no_gpu, monkeypatch):
    monkeypatch.setenv("GPU_ASSISTANT_SOURCE", server.url)
    publish_tools(server)
    publish_pytorch(server)
    for version in ("1.5.3", "2.2.3"):
        publish(server, "pandas", version, {"pandas/__init__.py": ""}, ["numpy"])
    for version in ("4.6.0.66", "4.10.0.84"):
        publish(server, "opencv-python", version, {"cv2/__init__.py": ""})
    return server


@pytest.fixture
def plan(cli, index):
    return lambda *words, gpu="RTX 3060": cli(
        "plan", "--gpu", gpu, "--driver", "580.88", "--os", "linux", "--json", *words
    )


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("cv2", ["opencv-python"]),
        ("sklearn，PIL、yaml", ["scikit-learn", "pillow", "pyyaml"]),
        ("pip install -U Pandas==2.2.3 skimage", ["pandas==2.2.3", "scikit-image"]),
        ("utils==1.0.2 datasets", ["utils==1.0.2", "datasets"]),
        ("import seaborn as sns", ["seaborn"]),
        ("opencv-python-headless zope.interface", ["opencv-python-headless", "zope-interface"]),
    ],
)
def test_a_package_is_known_by_any_of_its_names(typed, meant):
    assert list(asked_packages([typed])) == meant


@pytest.mark.parametrize(
    "typed",
    ["", "os", "git+https://example.invalid/a.git", "-r a.txt", "python==3.8", "a==", "nvidia-cudnn-cu12", "utils"],
)
def test_what_is_no_package_is_refused(typed):
    with pytest.raises(BadInput):
        asked_packages([typed])


def test_a_twin_keeps_what_fits_and_lists_the_rest(plan, index, tmp_path):
    original = Venv(tmp_path / AWKWARD)
    add_cpu_torch(original, "2.1.2")
    add_by_conda(original, "pandas", "pandas", "1.5.3", requires=["numpy"])
    add_by_conda(original, "numpy", "numpy", "2.0.2")  # which this PyTorch cannot use
    add_by_conda(original, "mkl_fft", "mkl-fft", "1.3.1")
    add_by_conda(original, "chemtool", "chemtool", "3.0")
    add_record(original, "py-opencv", "4.6.0", ["cv2.so"])
    add_record(original, "ffmpeg", "6.0", ["bin/ffmpeg"])
    (original.prefix / "conda-meta/history").write_text("# update specs: ['pytorch', 'conda-forge::ffmpeg>=6']\n")
    original.add("labtools", "0.3")
    own = write_project(tmp_path / "mine", {"src/mine/__init__.py": ""})
    origin = json.dumps({"url": own.as_uri(), "dir_info": {"editable": True}})
    original.add("mine", "0.1", {"mine-0.1.dist-info/direct_url.json": origin})
    for strangers in ("labtools", "chemtool"):
        publish(index, strangers, "9.0")
    publish_channel(index, [record("chemtool", "3.0", python=MINOR)])
    before, ran = fingerprint(original.prefix), plan("--like", original.python)

    chosen, like = ran.json["plan"], ran.json["like"]
    assert (ran.code, chosen["version"], chosen["device"]) == (0, "2.1.2", "gpu")
    assert chosen["python"].startswith(f"{MINOR}.")
    assert like["kept"].keys() == {"torch", "pandas", "opencv-python", "chemtool", "mine"}
    assert (chosen["packages"]["opencv-python"], chosen["packages"]["chemtool"]) == ("4.6.0.66", "3.0")
    assert like["moved"] == [{"name": "numpy", "before": "2.0.2", "after": "1.26.4"}]
    assert [one["name"] for one in like["left_out"]] == ["labtools", "ffmpeg"]
    assert "labtools" not in chosen["packages"] and any("labtools 0.3" in line for line in ran.json["reasons"])
    assert fingerprint(original.prefix) == before


def test_a_twin_takes_no_namesake_for_a_wheel_of_the_users_own(plan, index, tmp_path):
    original = Venv(tmp_path / "old")
    add_cpu_torch(original, "2.1.2")
    for name, version in (("labtools", "0.1.0"), ("pandas", "1.5.3")):
        origin = json.dumps({"url": (tmp_path / f"{name}-{version}-py3-none-any.whl").as_uri(), "archive_info": {}})
        original.add(name, version, {f"{name}-{version}.dist-info/direct_url.json": origin})
    publish(index, "labtools", "0.1.0")
    ran = plan("--like", original.python).json
    assert "labtools" not in ran["plan"]["packages"] and "pandas" in ran["like"]["kept"]
    assert [one["name"] for one in ran["like"]["left_out"]] == ["labtools"]


@pytest.mark.parametrize("tag", ["py3-none-any", None])
def test_a_little_known_package_comes_only_if_the_index_has_the_same_code(plan, index, tmp_path, tag):
    original = Venv(tmp_path / "old")
    add_cpu_torch(original, "2.1.2")
    for name, published in (("labtools", "import theirs\n"), ("plotkit", "import ours\r\n")):
        files = {f"{name}/__init__.py": "", f"{name}/core.py": "import ours\n"}
        original.add(name, "0.1.0", files | {f"{name}-0.1.0.dist-info/RECORD": "\n".join(files)})
        publish(index, name, "0.1.0", files | {f"{name}/core.py": published}, tag=tag)
    ran = plan("--like", original.python, "--allow", "labtools", "--allow", "plotkit").json
    assert "labtools" not in ran["plan"]["packages"] and ran["like"]["kept"]["plotkit"] == "0.1.0"
    assert [one["name"] for one in ran["like"]["left_out"]] == ["labtools"]


def test_a_framework_that_is_too_old_for_the_card_moves(plan, tmp_path):
    original = Venv(tmp_path / "old")
    add_cpu_torch(original, "2.1.2")
    original.add("pandas", "1.5.3")
    like = plan("--like", original.prefix, "--with", "cv2", gpu="RTX 5070").json
    assert [(one["name"], one["after"][:3]) for one in like["like"]["moved"]] == [("torch", "2.7")]
    assert (like["plan"]["packages"]["pandas"], "opencv-python" in like["plan"]["packages"]) == ("1.5.3", True)


def test_a_twin_needs_a_framework_and_no_project(plan, tmp_path):
    bare = Venv(tmp_path / "bare").add("pandas", "1.5.3").python
    assert [plan("--like", *words).code for words in ([bare], [tmp_path / "no"], [bare, "--project", "."])] == [2] * 3
    assert plan("--like", bare, "--framework", "torch==2.6").json["like"]["kept"] == {"pandas": "1.5.3"}


def test_further_packages_leave_the_frameworks_build_as_it_is(plan, index):
    publish(index, "greedy", "1.0", requires=["torch>=2.6"])
    publish_companions(index)
    framework = ("--framework", "torch==2.1")
    alone, more = plan(*framework).json["plan"], plan(*framework, "--with", "cv2", "--with", "pandas<2").json["plan"]
    assert [more[key] for key in ("version", "cuda", "python")] == [alone[key] for key in ("version", "cuda", "python")]
    assert (more["packages"]["opencv-python"], more["packages"]["pandas"]) == ("4.10.0.84", "1.5.3")
    codes = {asked: plan(*framework, "--with", asked).code for asked in ("greedy", "numpy>=2", "torch", "pandsa")}
    assert codes == {"greedy": 1, "numpy>=2": 1, "torch": 2, "pandsa": 2}


def test_a_further_package_goes_before_the_projects_pin(plan, tmp_path):
    project = write_project(tmp_path / "code", {"a.py": "import torch", "requirements.txt": "pandas==1.5.3"})
    assert plan("--project", project, "--with", "pandas>=2").json["plan"]["packages"]["pandas"] == "2.2.3"


def test_a_package_is_added_in_place_and_never_at_the_frameworks_cost(cli, index, tmp_path):
    venv = training_venv(tmp_path / "env", index, "2.1.2")
    publish(index, "greedy", "1.0", requires=["torch>=2.6"])

    def add(package):
        return cli("repair", "--python", venv.python, "--with", package, "--yes", "--json")

    assert (add("greedy").json["changes"], add("pytorch").code) == ([], 2)
    assert [one["name"] for one in add("cv2").json["changes"]] == ["opencv-python"]
    assert says(venv.python, "import cv2, torch; print(torch.__version__)") == "2.1.2"


def test_a_repair_that_is_bound_to_be_refused_asks_no_index_and_names_the_twin(cli, index, driver, tmp_path):
    driver()
    original = Venv(tmp_path / "env")
    add_cpu_torch(original)
    ran = cli("repair", "--python", original.python, "--yes", "--json")
    assert (ran.json["twin"], index.requests) == (["install", "--like", str(original.python)], [])


def test_a_missing_package_is_added_beside_condas_cpu_build(cli, index, driver, tmp_path):
    driver()
    original, log = Venv(tmp_path / "env"), tmp_path / "log.txt"
    add_cpu_torch(original)
    log.write_text("ModuleNotFoundError: No module named 'cv2'")
    ran = cli("repair", "--python", original.python, "--log", log, "--yes", "--json").json
    assert ([one["name"] for one in ran["changes"]], ran["log_cured"]) == (["opencv-python"], True)
