"""Practice questions on whether clusters are real."""

from .questions import ChoiceQuestion, NumberQuestion

p_value = NumberQuestion(
    0.2,
    why="With your own table, 8 of 40 score that well. That is above 0.05: the check fails.",
    hint="Count the tables that score at least as well, and all the tables. Yours is in both.",
    mistakes={
        7 / 39: "Count your own table in, on the top and on the bottom.",
        7 / 40: "Your own table scores as well as itself, so it counts on the top too.",
        8 / 39: "With your own, there are 40 tables.",
        0.8: "That is the share that score worse than your data.",
    },
    tolerance=0.002,
)

outcome = ChoiceQuestion(
    "c",
    why="Noise scores that well 40% of the time. Like the stripe, it is a stable cut of no groups.",
    mistakes={
        "a": "They are stable, but that is only half of it. What does the p-value say?",
        "b": "Both agreements are above 0.8. Read the noise check first.",
    },
)

stocks_outcome = ChoiceQuestion(
    "c",
    why="These stocks form one cloud. The clusters sort them, but they are not separate kinds.",
    mistakes={
        "a": "Run check_clusters(stocks, 3), and look at the result column.",
        "b": "Unstable is for clusters that do beat noise. Do these?",
    },
)
