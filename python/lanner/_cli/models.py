from argparse import ArgumentParser, Namespace

from lanner._cli import display
from lanner._reference import describe, models, reference_page, select_models


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "name", nargs="?", metavar="NAME", help="a model, or a section such as arbiter"
    )
    parser.add_argument("--markdown", action="store_true", help="print the whole reference page")


def execute(options: Namespace) -> int:
    if options.markdown:
        print(reference_page(), end="")
    elif options.name is None:
        display.print_table(["section", "model", "summary"], models().to_numpy().tolist(), 3)
        print("lanner models NAME lists the parameters of one.")
    else:
        for model in select_models(options.name):
            print(f"{model.name}: {model.summary}\n")
            rows = [
                (name, default or "unset", f"{text} ({unit}{': ' if bounds else ''}{bounds})")
                for name, unit, default, bounds, text in map(describe, model.parameters)
            ]
            if rows:
                display.print_table(["parameter", "default", "meaning"], rows, 3)
    return 0
