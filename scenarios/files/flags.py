"""What a user can say about a file of positions or moves."""

from dataclasses import dataclass, fields


@dataclass(frozen=True, slots=True)
class FileFlags:
    """Each field is the flag of its name. What they leave unsaid is worked out, or refused."""

    board_column: str | None = None
    move_column: str | None = None
    player_column: str | None = None
    reply_column: str | None = None
    marks: str | None = None
    mover: str | None = None
    move_base: int | None = None
    moves_are: str | None = None
    unlisted: str | int | None = None
    skip_impossible: bool = False

    @property
    def given(self) -> list[str]:
        """The flags that are set, as they are typed."""
        names = [each.name for each in fields(self) if getattr(self, each.name) is not each.default]
        return ["--" + name.replace("_", "-") for name in names]
