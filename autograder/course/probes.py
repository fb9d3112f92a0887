"""The part of a contract that runs beside an answer: no reference of its own, case or pitfall."""

import ast
from functools import cache

from lmcourse.exercises.contract import ContractError
from lmcourse.exercises.contract_files import ContractFile, contract_call, id_of
from lmcourse.exercises.needed_code import needed_by

_FOR_CALLING = {"probe", "compare", "show", "label", "raises", "also_forbidden"}


@cache
def probe_of(file: ContractFile, exercise: str) -> ContractFile:
    contract, program = file.contract(exercise), _parsed(file.text)
    calls = [call for each in program if (call := contract_call(each)) and id_of(call) == exercise]
    kept = _FOR_CALLING | ({"reference"} if contract.is_reference_shipped else set())
    keywords = [keyword for keyword in calls[-1].keywords if keyword.arg in kept]
    statement = ast.Expr(ast.Call(calls[-1].func, [ast.Constant(exercise)], keywords))
    needed = needed_by([statement], program)
    own_reference = None if contract.is_reference_shipped else contract.reference
    secret = {exercise, getattr(own_reference, "__name__", "")}
    if any(contract_call(each) or getattr(each, "name", None) in secret for each in needed):
        raise ContractError(
            f"In {file.name}, the `probe`, `compare` or `show` of `{exercise}` uses its solution "
            "or another contract, and students get those three. Write them without"
        )
    return ContractFile(file.name, "\n".join(map(ast.unparse, [*needed, statement])))


@cache
def _parsed(text: str) -> list[ast.stmt]:
    return ast.parse(text).body
