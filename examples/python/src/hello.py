from tabulate import tabulate

MOONS = [("Earth", 1), ("Mars", 2)]


def main():
    """Fission's entry point, hello.main. What it returns is the response."""
    return tabulate(MOONS, headers=("planet", "moons"), tablefmt="github") + "\n"
