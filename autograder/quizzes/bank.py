"""What a course can ask about each of its notebooks."""

from functools import cached_property
from importlib.util import find_spec
from random import Random

from autograder.course.folders import Course
from autograder.course.settings import read_seed
from autograder.marking.questions import Question, questions_of
from autograder.quizzes.general_recipe import general_recipe
from autograder.quizzes.recipes import Kind, Recipe, recipes_in
from autograder.quizzes.tested_cases import tested_cases
from autograder.quizzes.topics import Topic, work
from lmcourse.exercises.contract import Contract, ContractError
from lmcourse.exercises.contract_files import ContractFile, files_in
from lmcourse.support.locations import CHAPTERS
from lmcourse.support.torch_use import needs_torch

_CASES_COMPARED = 5  # to see whether an instructor has changed what one of our exercises asks


class Bank:
    def __init__(self, course: Course) -> None:
        self.course = course
        self.remarks: list[str] = []  # on the instructor's exercises that give no question
        self._secret = read_seed(course.root)

    def rng(self, *purpose: object) -> Random:
        return Random(repr((self._secret, "quiz", *purpose)))

    def topics(self, name: str) -> list[Topic]:
        """In the notebook's order. An optional exercise has none, as students may skip it."""
        assignment = self.course.assignment(name)
        own_recipes = recipes_in(self.course.source(name).parent)
        if unknown := own_recipes.keys() - assignment.checked.keys():
            self.remarks.append(
                f"{name} has no exercise {', '.join(sorted(unknown))} to ask about."
            )
        topics: list[Topic] = []
        for question in questions_of(assignment).values():
            if question.part.is_optional or question.part.is_written:
                continue
            exercise = self.exercise_of(name, question)
            if exercise in self._our_files and exercise not in own_recipes | self._our_recipes:
                continue  # we found no question on it that suits a pen
            added = sum(topic.contract.id not in self._our_recipes for topic in topics)
            kind = Kind.WRONG if added % 2 else Kind.WORK_OUT  # where no recipe says which
            if topic := self._topic(name, question, own_recipes.get(exercise), kind):
                topics.append(topic)
            elif assignment.entry_test is None:  # a project has no one right answer
                self.remarks.append(
                    f"`{exercise}` gives no question. It needs a contract whose `generate` makes "
                    f"small cases with simple results, or a recipe in source/{name}/quiz.py."
                )
        return topics

    def exercise_of(self, name: str, question: Question) -> str:
        """An answer cell's id need not be its function's name."""
        checked = self.course.assignment(name).checked
        tested = [exercise for exercise, cell in checked.items() if cell in question.part.cells]
        return question.id if question.id in tested or not tested else tested[0]

    def _topic(self, name: str, question: Question, own: Recipe | None, kind: Kind) -> Topic | None:
        """By the instructor's recipe, or else by ours, or else by the general one."""
        exercise = self.exercise_of(name, question)
        if exercise not in self.course.contracts:
            return None
        contract = self._contract(exercise)
        tested = tested_cases(contract, self.course.assignment(name), self._secret)
        title = question.part.title
        if own is None and exercise in self._our_recipes:
            ours = self._our_files[exercise]
            topic = Topic(title, self._our_recipes[exercise], ours.contract(exercise), tested)
            if self.course.contracts[exercise].text == ours.text or _agrees(topic, contract):
                return topic
            self.remarks.append(f"You have changed `{exercise}`, so our question is not used.")
        recipe = own or general_recipe(contract, question.wording, kind, tested)
        return Topic(title, recipe, contract, tested) if recipe else None

    def _contract(self, exercise: str) -> Contract:
        file = self.course.contracts[exercise]
        if needs_torch(file.text) and find_spec("torch") is None:
            raise ValueError(
                f"The answers to {file.name.partition('/')[0]} are worked out with torch. "
                "Install it, or leave that chapter out."
            )
        return file.contract(exercise)

    @cached_property
    def _our_files(self) -> dict[str, ContractFile]:
        return {exercise: file for file in files_in(CHAPTERS) for exercise in file.ids}

    @cached_property
    def _our_recipes(self) -> dict[str, Recipe]:
        """From every chapter, as an instructor may have moved an exercise."""
        found = map(recipes_in, sorted(CHAPTERS.iterdir()))
        return {exercise: recipe for each in found for exercise, recipe in each.items()}


def _agrees(topic: Topic, contract: Contract) -> bool:
    cases = topic.versions(_CASES_COMPARED, Random(0))
    try:
        return all(work(each.problem, contract, []).answer == each.answer for each in cases)
    except ContractError:
        return False
