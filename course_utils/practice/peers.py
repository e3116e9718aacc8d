"""Practice questions on peer groups and hierarchical risk parity."""

from .questions import ChoiceQuestion, NumberQuestion

loner_beta = NumberQuestion(
    1.0,
    why="The top is 2 + 2 + 3 + 3 = 10, and so is the bottom. Loner matches the market on "
    "average, but strays far from it on some days: that is volatility without beta.",
    hint="Multiply Loner's return by the market's on each day, add the four, and divide by 10.",
    mistakes={
        10: "That is the top of the fraction. Divide it by the sum of the market's squares.",
        0.5: "You divided by the sum of Loner's own squares. Divide by the market's.",
        0.71: "That is Loner's correlation with the market. Beta divides by the market's variance.",
        0: "Two falls multiply to a positive number: (-1) x (-2) = 2.",
        2.5: "The top and the bottom must both be sums, or both be means.",
    },
)

distance = NumberQuestion(
    0.8,
    why="(1 + 0.28) / 2 = 0.64, and its root is 0.8: farther apart than unrelated stocks.",
    hint="Subtract the correlation from 1, halve the result, and take the square root.",
    mistakes={
        0.6: "Mind the sign: 1 - (-0.28) is more than 1.",
        0.64: "One step is left: the square root.",
        1.28: "Halve that, and then take the square root.",
        1.13: "Halve 1 - rho before you take the root. No distance is above 1.",
        0.566: "The halving goes inside the square root.",
    },
)

residual = NumberQuestion(
    -2,
    why="The market explains a gain of 1.5%, so Lively did 2 points worse than its beta suggests.",
    hint="Take 1.5 times the market's return away from Lively's return.",
    mistakes={
        -1.5: "You took away the market's return. Take away beta times the market's return.",
        1: "Lively lost 0.5%, so its return is -0.5. The market's part is then taken away.",
        -1: "Lively lost 0.5%, so its return is -0.5.",
        2: "Mind the order: the stock's return, less the market's part.",
        -0.02: "That is right as a fraction. Give it in per cent.",
    },
)

hedge = ChoiceQuestion(
    "b",
    why="An offset works only if the two move on the same days, and keep on doing so.",
    mistakes={
        "a": "That peer moves as much, but perhaps on other days, like a jeweller and a chip "
        "maker. Those groups also drifted most.",
        "c": "Look at the large pale box in the heatmap. Are its stocks close to each other?",
    },
)

known_returns = NumberQuestion(
    95,
    why="100 days have 99 returns. The gap loses its own 3, and the day after it has no price "
    "from the day before.",
    hint="Count the days that have a price, and also a price on the trading day before.",
    mistakes={
        99: "That is with no gap, or with the gap filled in.",
        97: "That is the number of prices. Two of them have no price on the day before.",
        96: "Look at the first day after the gap. What was the price on the day before it?",
    },
)

left_share = NumberQuestion(
    0.9,
    why="The variances are 0.01 and 0.09, so the left half gets 0.09 / 0.10.",
    hint="Square each volatility. The left half gets the right half's share of the total.",
    mistakes={
        0.75: "You used the volatilities. Square them first, to get variances.",
        0.1: "That is the right half's share. The calmer half gets more.",
        0.25: "Square the volatilities first, and give the calmer half more.",
    },
)
