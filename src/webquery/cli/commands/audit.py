"""`webquery audit`."""

from dataclasses import replace
from typing import TYPE_CHECKING

import click

from webquery.atomic import check_writable
from webquery.cli import status
from webquery.cli.interruption import Interruption
from webquery.cli.options import Command, max_depth_option, settings_options
from webquery.cli.output.destination import ROW_FORMATS, Destination, output_options, partial_name
from webquery.cli.output.progress import ProgressLine
from webquery.cli.output.summary import ReportOptions, report_options
from webquery.cli.output.terminal import escape_controls, print_message
from webquery.settings.fields import Settings

if TYPE_CHECKING:
    from webquery.jobs.audit.findings import Audit


@click.command(cls=Command)
@click.argument("start", metavar="URL|FOLDER")
@click.option("--external", is_flag=True, help="Also check links to other servers.")
@click.option("--resources", is_flag=True, help="Also check images, scripts, styles and media.")
@click.option("--no-clean-urls", is_flag=True, help="In a folder, /team does not find team.html.")
@click.option("--baseline", metavar="FILE", help="Fail only on what this audit's JSON lacks.")
@output_options((*ROW_FORMATS, "html", "github"))
@report_options
@settings_options("Crawl scope", "Cache and archives", "Browser and forms", "Limits", "Processes")
@max_depth_option
def command(
    start: str,
    external: bool,
    resources: bool,
    no_clean_urls: bool,
    baseline: str | None,
    max_depth: int | None,
    output: Destination,
    reporting: ReportOptions,
    settings: Settings,
) -> int:
    """Find a site's broken links and fragments, click depths, duplicate titles and orphans.

    The exit status is 4 if a link or a fragment is broken.

    \b
    webquery audit https://example.org/ --resources -o audit.html
    """
    from webquery.jobs.audit.audit import AuditRun, audit
    from webquery.jobs.audit.baseline import read_known, with_known

    if output.path:
        check_writable(output.path)
    known = read_known(baseline) if baseline else None
    runs: list[AuditRun] = []
    findings = None
    progress = ProgressLine(enabled=not reporting.quiet)

    def watch(run: AuditRun) -> None:
        runs.append(run)
        progress.watch(run.progress)

    interruption = Interruption(lambda: any(run.wrap_up() for run in runs), lambda: None)
    with interruption, progress:
        findings = audit(
            start,
            settings,
            external=external,
            resources=resources,
            max_depth=max_depth,
            clean_urls=not no_clean_urls,
            on_start=watch,
        )
    if findings is None:
        raise KeyboardInterrupt
    if known is not None:
        findings = with_known(findings, known)
    if interruption.happened and (path := output.path) and (path.is_file() or not path.exists()):
        output = replace(output, path=partial_name(path))
        print_message(f"{path} is not written; the findings so far go to {output.path}.")
    _write(findings, output)
    exit_status = reporting.finish(findings.report, noun=None)
    if interruption.happened:
        return status.INTERRUPTED
    return status.BROKEN_LINKS if findings.fails else exit_status


def _write(findings: "Audit", output: Destination) -> None:
    from webquery.cli.output.audit import github, page, rows, text

    match output.format:
        case "json":
            output.write_json(findings.to_dict())
        case "html":
            output.write(page.audit_page(findings))
        case "table":
            output.write(escape_controls("\n".join(text.text_lines(findings))))
        case "github":
            output.write(escape_controls("\n".join(github.annotations(findings))))
        case _:
            output.write_rows(rows.FindingRow._fields, list(rows.finding_rows(findings)))
