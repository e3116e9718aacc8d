"""Practice questions on learning from time series: stationarity, leaks and uncertainty."""

from .questions import ChoiceQuestion, NumberQuestion

next_value = NumberQuestion(
    0.5,
    why="10 - 0.5 * 16 - 0.125 * 12 is 0.5. The 8 has left the window.",
    hint="Put the weights 1, -0.5 and -0.125 on the newest three values, newest first.",
    mistakes={
        2.75: "The weight 1 goes on the newest value, not on the oldest.",
        -6: "That is the plain change, which is order 1.",
        2: "The window holds three values. One term is missing.",
        0: "The window holds only three values, so the 8 no longer counts.",
        3.5: "Both of the later weights are negative.",
        4: "Put the weights on the original values, not on the differenced ones.",
    },
)

wide_interval = ChoiceQuestion(
    "c",
    why="The interval holds both no skill, 0.5, and a very good model. We need more months.",
    mistakes={
        "a": "Is 0.5 inside the interval? Then a model with no skill could easily score 0.56.",
        "b": "The interval also holds 0.7. Failing to find skill does not prove there is none.",
    },
)

last_day = NumberQuestion(
    94,
    why="Day 94's label is known on day 99, the last day before validation starts.",
    hint="The label must be known on day 99 at the latest. Count back from there.",
    mistakes={
        95: "Day 95's label is known on day 100, which already belongs to validation.",
        99: "That row comes before day 100, but when is its label known?",
    },
)

first_question = ChoiceQuestion(
    "b",
    why="Overlapping trades split at random gave us nearly that AUC, with no real skill.",
    mistakes={
        "a": "First find out whether the score is real. Where did we see an AUC that high?",
        "c": "Ranks from a leaking model show what leaks best. Is the score itself real?",
    },
)
