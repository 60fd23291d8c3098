import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.core.jobs import Cancelled, Counted, Job
from assistant.project.declaration_formats import read_environment, read_readme, read_requirements
from assistant.project.python_source import Source
from assistant.project.read_folder import read_project
from assistant.project.requirement_lines import Declared
from assistant.project.requirements import framework_of, python_signs
from tests.support.projects import write_project


@pytest.fixture
def read(tmp_path):
    return lambda files: read_project(write_project(tmp_path / "项目", files), Job())


def needs(project):
    return {use.name: use.need for use in project.uses}


def always(*names):
    return dict.fromkeys(names, "always")


def test_names_are_followed_through_aliases_and_not_into_strings(read):
    code = '''"""import docs_only"""
import numpy as np, tensorflow as tf  # import comment_only
from scipy import (misc as m,
                   ndimage)
from torch.utils import data
slim = tf.contrib.slim
def load(path):
    data = m.imread(path).astype(np.float)
    tf.flags.mine = 1
    return slim.conv2d(data.shape, "np.text")
'''
    project = read({"a.py": code})
    assert {str(use.place): use.name for use in project.uses}["a.py:10"] == "tensorflow.contrib.slim.conv2d"
    assert needs(project).keys() == {
        "numpy", "numpy.float", "scipy.misc", "scipy.misc.imread", "scipy.ndimage", "tensorflow", "tensorflow.flags",
        "tensorflow.contrib.slim", "tensorflow.contrib.slim.conv2d", "torch.utils.data", "PIL",
    }  # fmt: skip


def test_a_name_brings_the_package_that_it_secretly_needs(read):
    assert "tensorboard" in needs(read({"a.py": "from torch.utils.tensorboard import SummaryWriter"}))
    for code in ("from scipy.misc import imread", "from keras.preprocessing import image\nimage.load_img(1)"):
        assert "PIL" in needs(read({"a.py": code}))


@pytest.mark.parametrize(
    ("setting", "test", "framework"),
    [
        ('backend = "torch"  # or "tf"', 'backend == "torch"', "pytorch"),
        ('backend = "tf"', 'backend == "torch"', "tensorflow"),
        ("backend = 'torch'", "backend not in ('tf', 'keras')", "pytorch"),
        ("USE_TF = False", "not USE_TF", "pytorch"),
        ('backend = "torch"\nif cloud:\n    backend = "tf"', 'backend == "torch"', "tensorflow"),  # by its two files
        ('backend = "torch"\nfrom config import *', 'backend == "torch"', "tensorflow"),
        ('backend = "torch"\nexec(open("settings.py").read())', 'backend == "torch"', "tensorflow"),
        ('backend = "torch"\nsize, backend = choose()', 'backend == "torch"', "tensorflow"),
        ("backend = input()", 'backend == "torch"', "tensorflow"),
    ],
)
def test_a_constant_that_chooses_among_frameworks_is_followed(read, setting, test, framework):
    main = f"{setting}\nif {test}:\n    import with_torch\nelse:\n    import with_tf, with_tf_too\n"
    others = {"with_torch.py": "import torch", "with_tf.py": "import tensorflow", "with_tf_too.py": "import tensorflow"}
    assert framework_of(read({"main.py": main, **others})).name == framework


def test_guarded_imports_and_names_are_optional(read):
    code = """import torch
try:
    import apex
except ImportError:
    import fallback
if hasattr(torch, "compile"):
    torch.compile(1)
else:
    torch.jit.script(1)
def log():
    import wandb
if __name__ == "__main__":
    import fire
    apex.amp.initialize()
"""
    optional = ("apex", "fallback", "torch.compile", "torch.jit.script", "apex.amp.initialize")
    assert needs(read({"a.py": code})) == {"torch": "always", "fire": "always", "wandb": "later"} | dict.fromkeys(
        optional, "optional"
    )


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("try:\n    from cppimport import build\n\nexcept ImportError:\n    pass", {"cppimport.build": "optional"}),
        ("import cv2, \\\n  h5py; import yaml", {"cv2": "always", "h5py": "always", "yaml": "always"}),
        ("from scipy import (  # a) and b)\n\nmisc)", {"scipy.misc": "always"}),
        ('"""\nimport prose\n\nfrom here import there\n"""\nimport cv2', {"cv2": "always"}),
        ("# '''\nimport cv2\n'''\nimport off\n'''", {"cv2": "always"}),
        (
            "import numpy as np\nrows = [\n\nnp.int,\n\nnp.e]",
            dict.fromkeys(["numpy", "numpy.int", "numpy.e"], "always"),
        ),
        ('import numpy as np\nx = f"{np.float(1)} np.text"', {"numpy": "always", "numpy.float": "always"}),
        ("import os; os.nice(1); import cv2\n", {"cv2": "always"}),
        ("import tensorflow as tf\ntf = tf.v1\ntf.Session()", always("tensorflow", "tensorflow.v1.Session")),
        ("import numpy as np\ndef f(b: np.float = 1): [*np.eye(3)]", always("numpy", "numpy.float", "numpy.eye")),
        ("import numpy as np\nnp.float = float\nx = np.float(1)", always("numpy")),
        ("try:\n    import apex\nexcept ImportError:\n    import sys\n    sys.exit(1)", always("apex")),
        ("import cv2\ndef f():\n    import cv2\ncv2.imread(1)", always("cv2", "cv2.imread")),
        ("from scipy import io\ndef f(*io):\n    io.count(1)", always("scipy.io")),
        ("from scipy import io\nfrom . import io\nio.mine()", always("scipy.io")),
        ("with suppress(ImportError):\n    import apex", {"apex": "optional"}),
        ("import cv2\ncv2.cv if hasattr(cv2, 'cv') else 0", {"cv2": "always", "cv2.cv": "optional"}),
        ("import\xa0cv2\xa0as\xa0cv\ncv.imread(1)", always("cv2", "cv2.imread")),
        ("def broken(:\n    pass\nimport cv2\n", {"cv2": "always"}),
    ],
)
def test_code_is_read_whatever_its_layout(read, code, expected):
    assert needs(read({"a.py": code})) == expected


def test_its_own_modules_data_and_environments_are_told_apart(read, tmp_path):
    if sys.platform != "win32":
        (tmp_path / "项目").mkdir()
        (tmp_path / "项目/loop").symlink_to(tmp_path / "项目")
    project = read({
        "train.py": "import os, datasets, helper, tensorflow, yaml\nfrom . import sibling\n",
        "datasets/mnist.py": "", "lib/deep/helper.py": "", "tensorflow/model.py": "",
        "pkg/__init__.py": "", "pkg/yaml.py": "",
        "venv/pyvenv.cfg": "", "venv/x.py": "import in_venv", ".git/x.py": "import hidden",
    })  # fmt: skip
    assert needs(project).keys() == {"tensorflow", "yaml"}
    demo = write_project(tmp_path / "mynet-master", {"demo.py": "import mynet\nfrom google.colab import drive"})
    assert read_project(demo, Job()).uses == ()


@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig", "utf-16", "latin-1"])
def test_any_usual_encoding_and_line_ending_is_read(read, encoding):
    comment = "# café" if encoding == "latin-1" else "# 训练"
    files = {"a.py": f"{comment}\r\nimport cv2\r\n", "requirements.txt": f"{comment}\r\nscipy==1.2\r\n"}
    project = read({name: text.encode(encoding) for name, text in files.items()})
    assert [(use.name, use.place.line) for use in project.uses] == [("cv2", 2)]
    assert [(pin.requirement, pin.place.line) for pin in project.pins] == [("scipy==1.2", 2)]


def test_a_notebook_is_read_and_a_broken_one_named(read):
    cells = [
        ("markdown", "import prose"),
        ("code", "!pip install x\n%matplotlib inline\nimport keras"),
        ("code", "%%bash\nimport no"),
    ]
    notebook = json.dumps({"cells": [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in cells]})
    project = read({"a.ipynb": notebook, "cut.ipynb": notebook[:50]})
    assert (list(needs(project)), project.unreadable) == (["keras"], ("cut.ipynb",))


@pytest.mark.parametrize(
    ("code", "version"),
    [
        ('print "x"', "2"), ("try: pass\nexcept OSError, e: pass", "2"), ("for i in xrange(3): pass", "2"),
        ('print"x"', "2"), ("try: pass\nexcept (A, B), e: pass", "2"), ("d = {}\nd.has_key(1)", "2"),
        ("d = dict()\nd.iteritems()", "2"), ("d = pd.Series()\nd.iteritems()", None), ("six.iteritems(d)", None),
        ("d = {}\nx = d.iteritems() if six.PY2 else d.items()", None),
        ('x = f"{y}"', "3.6"), ("if (n := 3): pass", "3.8"), ("def f(a: int | None): pass", "3.10"),
        ('print ("x")', None), ("from six.moves import xrange\nxrange(3)", None), ('"""\nprint x\n"""', None),
    ],
)  # fmt: skip
def test_the_python_that_code_needs_is_seen(code, version):
    source = Source(code.encode())
    assert ("2" if source.python_2_line() else (source.python_3_sign() or [None])[0]) == version


@pytest.mark.parametrize(
    ("line", "requirement"),
    [
        ("torch == 1.7.1+cu110  # GPU", "torch==1.7.1"), ("numpy=1.16.4=py37_0", "numpy==1.16.4.*"),
        ("keras 2.2", "keras==2.2.*"), ("pip install tqdm", "tqdm"),
        ("six==1.16.0 --hash=sha256:ab \\", "six==1.16.0"), ("scipy>=1.2.*", "scipy>=1.2"),
        ("certifi @ file:///C:/ci/certifi_16/work", "certifi"), ("tensorflow==1.x", "tensorflow==1.*"),
        ("pywin32; os_name == 'nt'", 'pywin32; os_name == "nt"'), ("torch 1.7.1+cu110", "torch==1.7.1.*"),
        ("numpy>=1.16 <1.20", "numpy<1.20,>=1.16"), ("'tqdm>=4',", "tqdm>=4"),
        ("pip install -q six 'h5py<3' -i https://pypi.org/simple", ["six", "h5py<3"]), ("six, tqdm", ["six", "tqdm"]),
        ("ray[tune, rllib]==2.0.0", "ray[rllib,tune]==2.0.0"), ("gym[a,b], six", ["gym[a,b]", "six"]),
        ("pytorch==1.7.1=py3.8_cuda11.0.221_cudnn8.0.5_0", "pytorch==1.7.1"),
        ("six==1.1 tqdm>=4", ["six==1.1", "tqdm>=4"]), ("install these first", []), ("a " * 50_000, []),
    ],
    ids=lambda value: str(value)[:40],
)  # fmt: skip
def test_requirements_are_read_as_people_write_them(line, requirement):
    declared = Declared()
    read_requirements(declared, "requirements.txt", line)
    assert [pin.requirement for pin in declared.pins] == (
        [requirement] if isinstance(requirement, str) else requirement
    )


def test_every_kind_of_declaration_is_read_and_none_is_run(read, tmp_path):
    project = read({
        "a.py": "",
        "requirements.txt": "-r more/base.txt\n-e git+https://example.org/x.git\n-i https://example.org/simple",
        "more/base.txt": "-r ../requirements.txt\nh5py<3", "requirements-dev.txt": "pytest",
        "environment.yml": "dependencies:\n  - python=3.7.3\n  - pytorch::pytorch=1.7\n  - pip:\n    - timm==0.3.2\n",
        "pyproject.toml": '[project]\ndependencies = ["einops>=0.3"]\n[tool.poetry.dependencies]\ntqdm = "^4.1"',
        "setup.py": f"open({str(tmp_path / 'ran')!r}, 'w')\nprint 'x'\nNEEDS = ['six']\nsetup(install_requires=NEEDS)",
    })  # fmt: skip
    assert {pin.requirement: str(pin.place) for pin in project.pins} == {
        "h5py<3": "more/base.txt:2", "pytorch==1.7.*": "environment.yml:3", "timm==0.3.2": "environment.yml:5",
        "einops>=0.3": "pyproject.toml:2", "tqdm==4.*,>=4.1": "pyproject.toml:4", "six": "setup.py:3",
    }  # fmt: skip
    assert [(sign.specifier, sign.place.line) for sign in project.pythons] == [("==3.7.3.*", 2)]
    assert [consent.risk for consent in project.consents] == ["url", "index"]
    assert not (tmp_path / "ran").exists()


def test_no_break_spaces_and_old_line_ends_change_nothing(read):
    project = read({"a.py": "", "environment.yml": "name:\xa0a\rdependencies:\r\xa0\xa0-\xa0numpy=1.19\r"})
    assert [(pin.requirement, pin.place.line) for pin in project.pins] == [("numpy==1.19.*", 3)]


def test_declarations_are_found_in_less_usual_places(read):
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": "import os\n!pip install -q timm==0.4 six==1.9"}]})
    project = read({
        "a.ipynb": notebook, "b.ipynb": notebook.replace("0.4", "0.9"),
        "requirements/base.txt": "six\n-c limits.in\ngit+git@example.org:a/b.git", "requirements/dev.txt": "pytest",
        "requirements/limits.in": "six<2\nunused==1",
        "env.yaml": "rate: 0.1", "environment.yml": "dependencies: [scipy]",
    })  # fmt: skip
    assert [pin.requirement for pin in project.pins] == ["six", "scipy", "timm==0.4", "six<2"]
    assert [consent.name for consent in project.consents] == ["git+ssh://git@example.org/a/b.git"]


@pytest.mark.parametrize(
    "code",
    [
        "try:\n    import cv2\nexcept KeyboardInterrupt:\n    pass",
        "try:\n    import cv2\nfinally:\n    pass",
        "try:\n    import cv2\nexcept ImportError:\n    raise ImportError('install it')",
        "try: import cv2\nexcept: sys.exit(1)",
        "if torch.cuda.is_available():\n    import cv2",
    ],
)
def test_what_only_looks_like_a_guard_is_none(read, code):
    assert needs(read({"data_setup.py": code}))["cv2"] != "optional"


def test_a_keyword_argument_does_not_undo_an_alias(read):
    code = "from torch.utils import data\nload(x, data=1)\nload(\n    data=2,\n)\ndata.Dataset"
    assert "torch.utils.data.Dataset" in needs(read({"a.py": code}))


def test_a_stray_script_does_not_make_a_python_2_project(read):
    files = {"train.py": "import torch", "model.py": "import torch", "tools/plot.py": "print 'x'"}
    assert python_signs(read(files)) == []
    assert [sign.specifier for sign in python_signs(read({"train.py": "import torch\nprint 'x'"}))] == ["<3"]


def test_the_readme_gives_hints():
    declared = Declared()
    read_readme(
        declared, "README.md", "- [PyTorch](https://x.org) 1.7.0+\n- **Python**: 3.6\n- 需要 PaddlePaddle 2.1 及以上"
    )
    assert [(h.package, h.version, h.or_later) for h in declared.hints] == [
        ("torch", "1.7.0", True), ("python", "3.6", False), ("paddlepaddle", "2.1", True),
    ]  # fmt: skip


@pytest.mark.skipif(not shutil.which("git"), reason="makes a repository with git")
def test_the_date_is_that_of_the_last_commit_loose_or_packed(read, tmp_path):
    folder = write_project(tmp_path / "项目", {"a.py": ""})
    when = os.environ | {"GIT_COMMITTER_DATE": "2018-03-04T12:00:00Z"}
    for words in (["init"], ["add", "."], ["commit", "-m", "x"], ["gc"]):
        command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *words]
        subprocess.run(command, cwd=folder, env=when, check=True, capture_output=True)
        assert (read({}).date == "2018-03-04") == (words[0] in ("commit", "gc"))


def test_what_is_no_project_gets_a_clear_message(cli, tmp_path, home):
    (tmp_path / "empty").mkdir()
    write_project(tmp_path / "paper", {"paper.pdf": ""})
    cases = {"empty": "is empty", "paper": "holds no Python", "paper/paper.pdf": "not a folder"}
    for folder, says in (cases | {Path(tmp_path.anchor): "whole drive", home: "whole drive"}).items():
        ran = cli("plan", "--project", tmp_path / folder, "--gpu", "none", "--json")
        assert (ran.code, ran.json["plan"], says in ran.err) == (2, None, True)


@pytest.mark.skipif(sys.platform == "win32", reason="makes a named pipe and a link")
def test_a_file_that_cannot_be_read_is_named_and_the_rest_is_read(read, tmp_path):
    write_project(tmp_path / "项目", {"a.py": "import torch"})
    os.mkfifo(tmp_path / "项目/pipe.py")
    (tmp_path / "项目/gone.py").symlink_to("nowhere")
    assert (read({}).unreadable, list(needs(read({})))) == (("gone.py", "pipe.py"), ["torch"])


def test_reading_reports_progress_and_can_be_cancelled(tmp_path):
    job = Job(lambda event: isinstance(event, Counted) and job.cancel())
    with pytest.raises(Cancelled):
        read_project(write_project(tmp_path / "p", {f"{number}.py": "" for number in range(60)}), job)


PIECES = [
    "import ",
    "from ",
    " as ",
    "a",
    "b.c",
    ".",
    "*",
    "(",
    ")",
    ",",
    "\n",
    "    ",
    "\\",
    '"',
    "'''",
    "#",
    "try:",
    "=",
    "名",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_is_read_and_each_name_lies_on_one_of_its_lines(text):
    source = Source(text.encode())
    assert all(1 <= name.line <= text.count("\n") + 1 for name in (*source.imports, *source.names({"a", "b"}, {})))
    read_requirements(Declared(), "requirements.txt", text)


def test_an_environment_file_may_keep_its_markdown_fence():
    declared = Declared()
    read_environment(declared, "environment.yml", "```yaml\ndependencies:\n- numpy=1.16\n```\n")
    assert [(pin.requirement, pin.place.line) for pin in declared.pins] == [("numpy==1.16.*", 3)]


@pytest.mark.parametrize(
    ("line", "requirement"),
    [
        ("numpy=1.16.4=py37h19fb1c0_0", "numpy==1.16.4.*"), ("conda-forge::scipy=1.2", "scipy==1.2.*"),
        ("numpy 1.16", "numpy==1.16.*"), ("scipy >=1.2,<1.5", "scipy<1.5,>=1.2"), ("h5py=2.*", "h5py==2.*"),
    ],
)  # fmt: skip
def test_condas_ways_of_naming_a_version_are_read(line, requirement):
    declared = Declared()
    read_environment(declared, "environment.yml", f"dependencies:\n- {line}\n")
    assert [pin.requirement for pin in declared.pins] == [requirement]
