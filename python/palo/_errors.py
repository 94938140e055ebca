"""The errors that PALO raises. An exception in a user's function is passed on as it is."""


class PaloError(Exception):
    """Any error of PALO's own."""


class InputError(PaloError, ValueError):
    """An argument or a file is wrong."""


class ScoreError(InputError):
    """A score or a cost is not a finite number, or is outside its range."""


class StateError(InputError):
    """A state is damaged, is in use, or was begun with other arguments. It has not been changed."""


class ConflictError(PaloError):
    """Some choices cannot all hold in a theory."""

    def __init__(self, choices: list[str]) -> None:
        super().__init__(choices)
        self.choices = choices

    def __str__(self) -> str:
        return f"these choices cannot all hold: {', '.join(self.choices)}"
