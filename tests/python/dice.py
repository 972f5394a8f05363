class Dice:
    """Random choices of settings."""

    def __init__(self, source):
        self.source = source

    def pick(self, *options):
        return self.source.choice(options)

    def chance(self, likely=False):
        return self.source.randrange(6) > (1 if likely else 4)

    def all_of(self, **options):
        return {key: self.pick(*values) for key, values in options.items()}

    def some_of(self, **options):
        return {key: self.pick(*values) for key, values in options.items() if self.pick(0, 1)}
