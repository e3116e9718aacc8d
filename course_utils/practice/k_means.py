"""Practice questions on k-means."""

from .questions import ChoiceQuestion, NumberQuestion

moved_centre = NumberQuestion(
    7.6,
    why="Only the point 1 stays with the centre at 1. The rest give (2 + 3 + 10 + 11 + 12) / 5.",
    hint="First give each point to the nearer of 1 and 2. Then average the points that chose 2.",
    mistakes={
        2: "That is where the centre starts. It still has to move.",
        1: "That is the other centre.",
        11: "That is where it ends after two rounds. Stop after the first.",
        9: "The point 2 is at distance 0 from this centre, so it belongs to it too.",
        6.5: "That is the mean of all six points. One of them belongs to the other centre.",
        10: "That is the median. A centre moves to the mean.",
    },
)

inertia = NumberQuestion(
    34,
    why="The centres are 3 and 22, so the squares are 9 + 1 + 16 and 4 + 4.",
    hint="Find each cluster's mean, then each point's squared distance to its own mean.",
    mistakes={
        12: "You added the distances as they are. Square each one first.",
        26: "That is the first cluster's share. Add the second.",
        8: "That is the second cluster's share. Add the first.",
        6.8: "Inertia is a sum, not a mean.",
        37: "The first centre is the mean of 0, 2 and 7, not the middle point.",
    },
)

two_runs = ChoiceQuestion(
    "c",
    why="It had stopped, and yet a lower inertia exists. The first run may be in one as well.",
    mistakes={
        "a": "A run ends only when a round changes nothing, so more rounds would not help.",
        "b": "It is the better of these two. Could a third start do better still?",
    },
)

other_units = ChoiceQuestion(
    "b",
    why="Volatility now has by far the wider spread. Without scaling, units decide the clusters.",
    mistakes={
        "a": "k-means sees only the numbers. Which feature has the larger differences now?",
        "c": "Standardised features have equal spreads. Are the two spreads equal here?",
    },
)

mean_shape = ChoiceQuestion(
    "b",
    why="axis=0 averages down the rows. The result is one point: the centre of all 200.",
    mistakes={
        "a": "That is axis=1, which averages across the columns.",
        "c": "That is X.mean(), with no axis.",
    },
)
