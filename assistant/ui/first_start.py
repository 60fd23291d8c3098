"""Run by the installer: compiles all that the wizard imports, so that its first start is as quick as any."""

import os

from assistant.ui import start

if __name__ == "__main__":
    # Shiboken then unpacks its Python files beside itself. Left inside its library, they are compiled at every start.
    os.environ["SBK_EMBED"] = "0"
    start.warm_up()
