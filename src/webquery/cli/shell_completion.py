"""Tab completion in bash, zsh and fish, by click's scripts and protocol."""

import click
from click.shell_completion import CompletionItem, get_completion_class

from webquery.errors import UsageError


def complete(group: click.Group, variable: str, instruction: str) -> None:
    """Print the script for `SHELL_source`, or the candidates for `SHELL_complete`."""
    shell, _, action = instruction.partition("_")
    kind = get_completion_class(shell)
    if kind is None or action not in ("source", "complete"):
        raise UsageError(
            f"{variable} cannot take the value {instruction!r:.60}",
            remedy="give bash_source, zsh_source or fish_source",
        )
    completer = kind(group, {}, "webquery", variable)
    if action == "source":
        click.echo(completer.source(), nl=False)
        return
    words, begun = completer.get_completion_args()
    candidates = completer.get_completions(words, begun)
    # Most values may be files, and click's scripts turn the shell's own completion of those off.
    if words and not candidates:
        candidates = [CompletionItem(begun, type="file")]
    click.echo("\n".join(map(completer.format_completion, candidates)))
