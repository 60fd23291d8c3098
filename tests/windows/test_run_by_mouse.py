"""From the installed product, in Chinese, with real PyTorch on the CPU."""

import shutil

import pytest

from tests.support.projects import write_zip
from tests.support.wine import INSTALLED, PROFILE
from tests.windows.mouse import wizard

# As written on Linux. On Windows each of the loader's workers runs the whole file again, which Python refuses.
TRAIN = """import argparse
import sys

import torch
from torch.utils.data import DataLoader, TensorDataset

parser = argparse.ArgumentParser()
parser.add_argument("--epochs", type=int, default=1)
epochs = parser.parse_args().epochs

points = torch.randn(4096, 8)
data = TensorDataset(points, points.sum(1, keepdim=True))
loader = DataLoader(data, batch_size=16, num_workers=1, persistent_workers=True)
model = torch.nn.Linear(8, 1)
optimiser = torch.optim.SGD(model.parameters(), lr=0.0001)
for epoch in range(epochs):
    for step, (inputs, wanted) in enumerate(loader):
        optimiser.zero_grad()
        loss = torch.nn.functional.mse_loss(model(inputs), wanted)
        loss.backward()
        optimiser.step()
        sys.stderr.write(f"\\r第 {epoch} 轮 |{'█' * (step // 8):31}| 损失 {loss.item():.4f}")
    print()
"""
FILES = {
    "回归-main/train.py": TRAIN,
    # PyPI has its CPU build, and its Python is older than 3.12, whose workers call a function that Wine lacks.
    "回归-main/requirements.txt": "torch==2.1.2\nnumpy\n",
    "回归-main/README.md": "python train.py --epochs 99999\n",
}
COUNT = "import psutil, sys; print(sum(sys.argv[1] in (p.info['exe'] or '') for p in psutil.process_iter(['exe'])))"


def processes_in(windows, folder):
    return int(windows.run(INSTALLED / "app/python.exe", "-c", COUNT, folder).out)


@pytest.mark.windows_heavy
def test_a_zip_becomes_a_training_script_with_the_mouse_alone(product):
    downloads = product.host(PROFILE / "Downloads")
    archive = write_zip(downloads / "导师的代码.zip", FILES)
    with wizard(product, PROFILE / "observer") as mouse:
        mouse.read("把它拖到这里")
        product.look("run-1-welcome")
        mouse.click("选择压缩包或脚本…")
        mouse.open_only_file("哪份代码")
        mouse.read("PyTorch 2.1.2", 300)
        product.look("run-2-plan")
        mouse.click("下一步")
        mouse.read("软件包：")
        assert "pytorch.org" not in mouse.text
        mouse.click("同意并安装")
        mouse.click("开始测试", 1500)
        mouse.read("没有使用显卡", 300)
        mouse.click("下一步")

        mouse.read("python train.py --epochs 99999")
        product.look("run-3-command")
        mouse.click("运行")
        mouse.read('+ if __name__ == "__main__":', 300)
        assert (downloads / "导师的代码/train.py").read_text("utf-8") == TRAIN
        mouse.click("may-edit")
        product.look("run-4-cure")
        mouse.click("修复并重新运行")
        mouse.read("你的代码正在 CPU 上训练", 300)
        mouse.read("第 1 轮 |█")
        product.look("run-5-training")
        assert mouse.text.count("第 0 轮") == 1  # a progress bar keeps to its line
        assert processes_in(product, "gpu-envs") == 2  # the script and its worker
        assert list(product.windows()) == ["GPU 配置助手"]  # and no console

        mouse.click("停止")
        mouse.read("然后被你停止了")
        assert processes_in(product, "gpu-envs") == 0
        product.look("run-6-stopped")
        mouse.click("全部撤销")
        mouse.read("已经全部撤销")
        assert (downloads / "导师的代码/train.py").read_text("utf-8") == TRAIN
        mouse.click("在编辑器里使用")
        mouse.click("关闭")

    (environment,) = (row for row in product.assistant("list").json["environments"] if row["version"] == "2.1.2")
    assert product.assistant("remove", environment["name"], "--yes").code == 0
    archive.unlink()
    shutil.rmtree(downloads / "导师的代码")
