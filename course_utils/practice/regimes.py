"""Practice questions on market regimes."""

from .questions import ChoiceQuestion, NumberQuestion

yearly_volatility = NumberQuestion(
    0.1587,
    why="0.01 times the square root of 252 is 0.159. A 1% day is about a 16% year.",
    hint="Multiply the daily standard deviation by the square root of the trading days in a year.",
    mistakes={
        2.52: "Moves partly cancel, so their spread grows with the square root of 252.",
        0.191: "The market is open on 252 days a year, not 365.",
        0.0447: "Scale up to a year of days, not to a window of 20.",
        0.01: "That is the daily figure. Scale it up to a year.",
    },
)

middling_return = NumberQuestion(
    -0.039,
    why='regimes.summary.loc["middling", "mean_return"] is a loss of 3.9% over 20 days.',
    hint='Look in the row "middling" and the column "mean_return".',
    mistakes={
        0.039: "Keep the sign: it is a loss.",
        0.025: "That is the calm row.",
        -0.144: "That is the crisis row.",
        0.218: "That is the volatility column.",
        0.25: "That is the share column.",
    },
    tolerance=0.0011,
)

mean_return = ChoiceQuestion(
    "b",
    why="The feature looks back. Days are called calm partly because the price has just risen.",
    mistakes={
        "a": "Which 20 days does a day's window hold: those before it, or those after?",
        "c": "The feature adds up a whole window of returns, not one day's.",
    },
)

transition = NumberQuestion(
    0.75,
    why="Four middling days have a next day, and three of those next days are middling.",
    hint="List the middling days that have a next day. What share of those next days are middling?",
    mistakes={
        3 / 5: "The last day has no next day, so leave it out of the count.",
        3 / 7: "Divide by the moves that start from middling, not by all the moves.",
        5 / 8: "That is the share of middling days. Look at what follows each one.",
        3: "That is the count. Divide it by the number of moves that start from middling.",
    },
)

hmm_shares = ChoiceQuestion(
    "c",
    why="k-means measures plain distance. The HMM measures it in each regime's own spreads.",
    mistakes={
        "a": "Both methods were given the same two features.",
        "b": "Look at the HMM's shares: they are far from equal.",
    },
)

break_even = NumberQuestion(
    16,
    why="Staying costs 16 + 16 = 32 in inertia, and switching costs two penalties.",
    hint="Find the inertia of never switching. Then count the switches that would avoid it.",
    mistakes={
        32: "That is the inertia of staying. Going there and back takes two switches.",
        4: "Inertia adds up squared distances.",
        8: "Two days lie at 4, and each adds its squared distance.",
    },
)

scaling_leak = ChoiceQuestion(
    "c",
    why="A later crisis would change the scaling, and with it which centre an early day is near.",
    mistakes={
        "a": "k-means saw earlier days, but in which units? Where did those units come from?",
        "b": "Lesson 1 showed that stretching one feature can change the clusters.",
    },
)

shuffled_spells = ChoiceQuestion(
    "a",
    why="One large return stays in the window for 20 days, wherever the shuffle puts it.",
    mistakes={
        "b": "The shuffle scatters a crisis's returns over the whole history.",
        "c": "Only the jump model pays a penalty. k-means labels each day alone.",
    },
)

friday = NumberQuestion(
    1.5,
    why="Thursday's label sets Friday's exposure at 50%, as it already was, so there is no cost.",
    hint="Which label was known when Friday began? Does the exposure change from Thursday's?",
    mistakes={
        3: "Friday's label is known only at Friday's close, too late for Friday's return.",
        2.95: "Friday's label is known only at Friday's close, too late for Friday's return.",
        1.45: "We held 50% on Thursday too. The cost of the next trade goes in Monday's row.",
        1.4: "We pay only on what we trade, and we held 50% on Thursday too.",
        0.015: "Give it in per cent: 2 for 2%.",
    },
)
