from argparse import ArgumentParser, Namespace

from lanner._cli import display, terminal
from lanner._cli.options import add_plugin_option
from lanner._tools.reference import describe, models, reference_page, select_models, summary_of


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "name", nargs="?", metavar="NAME", help="a model, or a section such as arbiter"
    )
    parser.add_argument("--markdown", action="store_true", help="print the whole reference page")
    add_plugin_option(parser)


def execute(options: Namespace) -> int:
    if options.markdown:
        if options.name is not None:
            terminal.warn(f"{options.name}: has no effect, as --markdown prints every model")
        print(reference_page(options.plugins), end="")
    elif options.name is None:
        table = models(plugins=options.plugins)
        display.print_table(list(table.columns), table.to_numpy().tolist(), len(table.columns))
        print("lanner models NAME lists the parameters of one.")
    else:
        for model in select_models(options.name, options.plugins):
            print(f"{model.name}: {summary_of(model)}\n")
            rows = [
                (name, default or "unset", f"{text} ({unit}{': ' if bounds else ''}{bounds})")
                for name, unit, default, bounds, text in map(describe, model.parameters)
            ]
            if rows:
                display.print_table(["parameter", "default", "meaning"], rows, 3)
    return 0
