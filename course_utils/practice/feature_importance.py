"""Practice questions on clustered feature importance."""

from .questions import ChoiceQuestion, NumberQuestion

one_loss = NumberQuestion(
    1.609,
    why="The true class, malignant, was given 0.2, and -ln(0.2) is 1.61.",
    hint="Find the probability given to the true class, then take minus its natural logarithm.",
    mistakes={
        0.223: "That would be the loss if the tumour were benign. What chance did malignant get?",
        -1.609: "A loss is never negative. Remember the minus sign in front of the logarithm.",
        0.699: "Use the natural logarithm, np.log, not the one to base 10.",
        0.2: "That is the probability of the true class. Now take minus its logarithm.",
    },
    tolerance=0.01,
)

small_drop = ChoiceQuestion(
    "c",
    why="Either could be the cause. Shuffling it together with similar features tells them apart.",
    mistakes={
        "a": "Each of the eight copies had a small drop too. Did they say nothing about the label?",
        "b": "The noise feature had a small drop too, and it has no copy.",
    },
)

top_score = NumberQuestion(
    2 / 3,
    why="The mean ranks are 1 and 2, so the score is 1 / (1 + 0.5), however large the drop is.",
    hint="Write down both mean ranks, take one over each, and divide by the sum.",
    mistakes={
        1: "That is one over its mean rank. The scores of both clusters must add up to 1.",
        1 / 3: "That is the other cluster's score. Rank 1 is the best, so take one over the rank.",
        0.5: "That is the average score. The cluster that always wins is above it.",
    },
)

reading = ChoiceQuestion(
    "b",
    why="The intervals overlap almost entirely. What we gain is a short, readable answer.",
    mistakes={
        "a": "Compare the gap between the two rows with the width of their intervals.",
        "c": "The article drew another split. How far can a score move with the test rows?",
    },
)
