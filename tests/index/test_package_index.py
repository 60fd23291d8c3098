"""Planning and repair read packages through mirrors that fail in their several ways."""

import random
import time

import pytest

from assistant.core.base import Problem
from assistant.core.jobs import Job
from assistant.index import package_index
from assistant.index.package_index import PackageIndex
from tests.support.broken_environments import numpy_of, under_numpy_2
from tests.support.isolation import closed_port
from tests.support.projects import publish, publish_tools, write_project
from tests.support.real_packages import cpu_plan
from tests.support.server import Server

FILES = {"sample/first.py": "one = 1", "sample/data": random.Random(1).randbytes(300_000)}


@pytest.fixture
def first(server):
    """A mirror with the very files of `server`."""
    publish_tools(server)
    publish(server, "sample", "1.0", FILES, ["numpy"])
    with Server() as mirror:
        mirror.files, mirror.pages = server.files, server.pages
        yield mirror


def index_of(*urls):
    return PackageIndex([f"{url}/simple" for url in urls], Job())


def contents_of(index, name="sample"):
    return index.contents(index.releases(name)[0].links[0])


@pytest.mark.parametrize("fault", [403, 404, 429, 500, "portal", "wrong-bytes", "cut"])
def test_a_file_that_one_mirror_withholds_is_read_at_the_next(first, server, fault):
    first.always = fault
    assert contents_of(index_of(first.url, server.url)).requires == ("numpy",)


def test_a_mirror_that_begins_to_refuse_is_left_between_two_reads(first, server):
    contents = contents_of(index_of(first.url, server.url))
    first.always = 403
    assert contents.read("sample/first.py") == "one = 1"


def test_a_refused_page_does_not_mean_that_there_is_no_such_package(first, server):
    first.page_faults = [403]
    assert len(index_of(first.url, server.url).releases("sample")) == 1


def test_a_bucket_that_answers_403_for_what_it_lacks_has_no_such_package(server):
    publish_tools(server)
    server.redirects, server.files["/denied"], server.always = {"/simple/absent/": "/denied"}, b"", 403
    assert index_of(server.url).releases("absent") == []


def test_another_file_of_the_same_name_does_not_speak_for_the_listed_one(first):
    first.always = 403
    with Server() as other:
        publish(other, "sample", "1.0", {}, ["other"])
        with pytest.raises(Problem, match="index_failed") as raised:
            contents_of(index_of(first.url, other.url))
    assert "403" in raised.value.detail


def test_a_slow_mirror_is_overtaken(first, server):
    first.rate, began = 2000, time.monotonic()
    assert contents_of(index_of(closed_port(), first.url, server.url)).requires == ("numpy",)
    assert time.monotonic() - began < 15


def test_a_slow_index_of_the_users_own_is_not_overtaken_by_a_public_one(server, monkeypatch):
    publish(server, "sample", "99.0")
    monkeypatch.setattr(package_index, "is_public", lambda base: base.startswith(f"{server.url}/"))
    monkeypatch.setattr(package_index, "HEAD_START", 0.0)
    with Server(rate=500) as private:
        publish(private, "sample", "1.0")
        assert [str(release.version) for release in index_of(private.url, server.url).releases("sample")] == ["1.0"]
    assert server.paths == []


def test_a_project_is_planned_behind_a_mirror_whose_files_answer_403(cli, first, server, tmp_path):
    first.always = 403
    publish(server, "tensorflow-cpu", cpu_plan().stack.version, {"tensorflow/__init__.py": ""})
    project = write_project(tmp_path / "code", {"a.py": "import tensorflow", "requirements.txt": "sample"})
    machine = ("--gpu", "none", "--os", "linux")
    ran = cli("plan", "--project", project, *machine, "--source", first.url, "--source", server.url, "--json")
    assert ran.json["plan"]["packages"]["sample"] == "1.0"


def test_a_python_is_repaired_behind_a_mirror_whose_files_answer_403(cli, server, no_gpu, tmp_path):
    venv = under_numpy_2(tmp_path / "venv", server)
    with Server() as first:
        first.files, first.pages, first.always = server.files, server.pages, 403
        cli("repair", "--python", venv.python, "--source", first.url, "--source", server.url, "--yes")
    assert numpy_of(venv.python) == "1.26.4"


def test_wheels_for_systems_that_we_never_set_up_are_not_listed(server):
    for system in ("macosx_11_0_arm64", "musllinux_1_2_x86_64", "manylinux2014_aarch64", "win32", "win_amd64"):
        publish(server, "sample", "1.0", tag=f"py3-none-{system}")
    (release,) = index_of(server.url).releases("sample")
    assert [link.filename for link in release.links] == ["sample-1.0-py3-none-win_amd64.whl"]


@pytest.mark.parametrize("home", ["", "src/", "py/"])
def test_a_source_packages_records_are_found_beside_its_modules(server, home):
    records = {"PKG-INFO": "Name: plots", "requires.txt": "requests\n"}
    files = {f"{home}plots.egg-info/{name}": text for name, text in records.items()} | {f"{home}plots/__init__.py": ""}
    files |= (
        {} if home == "py/" else {"vendor/other.egg-info/PKG-INFO": "", "vendor/other.egg-info/requires.txt": "six"}
    )
    publish(server, "plots", "1.0", files, tag=None)
    index = PackageIndex([f"{server.url}/simple"], Job())
    contents = index.contents(index.releases("plots")[0].links[0])
    assert (contents.requires, contents.top_modules) == (("requests",), {"plots"})
