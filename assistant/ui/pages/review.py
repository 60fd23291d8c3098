"""Step 4: what will be downloaded, from where and to where. Nothing is written before it is accepted."""

from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QFileDialog, QFormLayout, QLineEdit, QWidget

from assistant.apply.environment_folder import FOLDER_NAME
from assistant.core.base import Problem, format_size
from assistant.download.sources import NAMED
from assistant.report import activities, wording
from assistant.ui.cards import card, licences_card, marked, problem_card
from assistant.ui.pages.base import Page
from assistant.ui.state import State
from assistant.ui.tasks import Task
from assistant.ui.widgets import Column, Fold, RawText, busy_bar, button, label, row, sentence
from assistant.workflow import review
from assistant.workflow.review import Review

_SOURCES = (*NAMED, "own")
TYPING_PAUSE = 300  # milliseconds


class ReviewPage(Page):
    name = "review"
    next_text = "review.accept"
    takes_enter = False

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.task: Task[Review] = Task(state.dispatcher, self._show_outcome)
        self._outcome = Column()
        self._name = ""
        self._folder: str | None = None  # None: the suggested one
        self._folder_edit = QLineEdit()
        self._set_sources(state.sources)
        self._timer = QTimer(self, singleShot=True, interval=TYPING_PAUSE)
        self._timer.timeout.connect(self._work_out)

    def _set_sources(self, choices: tuple[str, ...]) -> None:
        named = len(choices) == 1 and choices[0] in NAMED
        self._source, self._address = (choices[0], "") if named else ("own", " ".join(choices))

    def enter(self) -> None:
        assert self.state.plan
        if earlier := self.state.continuing:
            self._name, self._folder = earlier.name, str(Path(earlier.prefix).parent)
            self._set_sources(earlier.sources)
        else:
            self._name = review.suggest_name(self.state.plan, self.state.code)
            self._set_sources(self.state.sources)
        self._work_out()

    def revisit(self) -> None:
        if self.state.receipt and self.state.receipt.name == self._name.strip():  # a second one needs another name
            self.state.continuing = None
            self.enter()
        else:
            self._work_out()  # some of it has been downloaded since

    def activity(self) -> activities.Activity | None:
        return activities.installing(self.task.result.receipt, None) if self.task.result else None

    def previous(self) -> str:
        if self.state.continuing:
            return "window"
        if self.state.plan and self.state.plan.like:
            return "twin"
        return "project" if self.state.plan and self.state.plan.code_folder else "plan"

    def can_advance(self) -> bool:
        return self.state.review is not None

    def _work_out(self) -> None:
        plan, name, folder = self.state.plan, self._name.strip(), self._folder
        assert plan
        sources = (self._address.split() or [""]) if self._source == "own" else [self._source]
        self.state.review = None
        self.task.start(lambda job: review.review(plan, name, folder, sources))

    def _edited(self, field: str, value: str) -> None:
        """What was reviewed no longer matches the form, so it cannot be accepted until it has been worked out again."""
        setattr(self, field, value)
        self.task.reset()
        self.state.review = None
        self.changed.emit()
        self._timer.start()

    def content(self) -> Iterator[QWidget]:
        self._outcome = Column(*self._outcome_views(), spacing=10)
        yield card(self._form())
        yield self._outcome

    def _line(self, name: str, text: str) -> QLineEdit:
        edit = QLineEdit(text)
        edit.setObjectName(name)
        edit.setAccessibleName(self.words(f"review.{name}"))
        edit.textEdited.connect(lambda value: self._edited(f"_{name}", value))
        return edit

    def _form(self) -> QWidget:
        tr, widget = self.words, QWidget()
        source, address = QComboBox(), self._line("address", self._address)
        source.setObjectName("source")
        source.setAccessibleName(tr("review.source"))
        source.addItems([tr(f"review.source_{name}") for name in _SOURCES])
        source.setCurrentIndex(_SOURCES.index(self._source))
        address.setPlaceholderText(tr("review.address"))

        def source_chosen(index: int) -> None:
            address.setVisible(_SOURCES[index] == "own")
            self._edited("_source", _SOURCES[index])

        source.currentIndexChanged.connect(source_chosen)
        self._folder_edit = self._line("folder", self._folder or "")
        self._show_suggested_folder()
        form = QFormLayout(widget)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow(tr("review.source"), row(source, Column(address), grow=1))
        form.addRow(tr("review.folder"), row(self._folder_edit, button(tr("review.browse"), self._browse), grow=0))
        form.addRow(tr("review.name"), self._line("name", self._name))
        address.setVisible(self._source == "own")
        return widget

    def _browse(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, self.words("review.folder"), self._folder_edit.text()):
            folder = Path(chosen)
            folder = folder / FOLDER_NAME if folder == folder.parent else folder  # not loose in a drive's root
            self._folder_edit.setText(str(folder))
            self._edited("_folder", str(folder))

    def _show_suggested_folder(self) -> None:
        if self._folder is None and self.task.result:
            self._folder_edit.setText(str(Path(self.task.result.receipt.prefix).parent))

    def _show_outcome(self) -> None:
        reviewed = self.task.result
        self.state.chosen_sources = reviewed.receipt.sources if reviewed else self.state.chosen_sources
        self.state.review = reviewed if reviewed and not reviewed.lack_of_space else None
        self._show_suggested_folder()
        self._outcome.replace(self._outcome_views())
        self.changed.emit()

    def _problem(self, problem: Problem) -> QWidget:
        return problem_card(problem, self.words, button(self.words("machine.again"), self._work_out, "again"))

    def _outcome_views(self) -> Iterator[QWidget]:
        tr, reviewed = self.words, self.task.result
        if reviewed is None:
            yield self._problem(self.task.problem) if self.task.problem else busy_bar()
            return
        if lack := reviewed.lack_of_space:
            yield self._problem(lack)
        plan = reviewed.receipt.plan
        title = row(
            label(wording.plan_title(plan, tr), "heading", wrap=False), label(wording.plan_parts(plan), "muted"), grow=1
        )
        of_project = []
        if plan.like:
            of_project = [sentence(tr("twin.of", name=plan.like))]
        elif plan.project and plan.code_folder:
            path = review.project_path(plan.project, self.state.code)
            of_project = [sentence(tr("review.for_project", name=path.name, folder=path.parent))]
            of_project += [label(tr("forward.will_edit", files=len(self.state.edits)))] if self.state.edits else []
        proof = Column(label(wording.proof_level(plan.stack, tr)), *(label(tr(one)) for one in reviewed.fine_print))
        promise = label(tr(reviewed.promise())), Fold(tr("review.proof"), proof, name="proof")
        yield card(title, *of_project, label(tr(reviewed.summary()), "strong"), *promise)
        if reviewed.cautions:
            yield card(
                *(
                    marked("info" if caution.key == "project.will_unpack" else "warning", label(tr(caution)))
                    for caution in reviewed.cautions
                )
            )
        if reviewed.has_nvidia_files:
            yield licences_card(tr)
        portions = [label(f"•  {wording.portion_line(portion, tr)}") for portion in reviewed.portions]
        files = (f"{a.filename}  ({format_size(a.size)})" for a in plan.stack.artifacts)
        listing = Fold(tr("review.files"), lambda: RawText("\n".join(files)))
        yield card(*portions, label(tr("review.also"), "muted"), listing)
