import pandas as pd
import pytest

from scripts.replicate import main
from scripts.replication.verdicts import DEPENDS, FAILS, REPLICATES, WITHIN, Claim, Figure, spread


@pytest.mark.parametrize(
    ("seeds", "verdict"),
    [(20, REPLICATES), (16, REPLICATES), (15, DEPENDS), (5, DEPENDS), (4, FAILS)],
)
def test_a_claim_is_judged_by_the_share_of_seeds_in_which_it_holds(seeds, verdict):
    assert Claim("", pd.Series(range(20)) < seeds).verdict() == verdict


@pytest.mark.parametrize(
    ("published", "verdict"), [(0.95, WITHIN), (0.998, WITHIN), (0.999, "above"), (0.94, "below")]
)
def test_a_figure_is_judged_at_its_published_precision(published, verdict):
    assert verdict in Figure("", published, pd.Series([0.9504, 0.97, 0.9976])).verdict()


def test_a_spread_is_one_number_when_all_seeds_agree():
    assert spread(pd.Series([1, 2, 9]), "g") == "2 (1 to 9)"
    assert spread(pd.Series([2, 2]), "g") == "2"


def test_a_bad_workbook_is_refused_before_any_work_and_the_page_is_kept(tmp_path, capsys):
    (tmp_path / "replication.md").write_text("kept")
    (tmp_path / "prices.csv").write_text("date,close\n2020-01-02,1\n")
    with pytest.raises(SystemExit, match="1"):
        main(["--workbook", str(tmp_path / "prices.csv"), "--docs", str(tmp_path)])
    assert "yyyymm" in capsys.readouterr().err
    assert (tmp_path / "replication.md").read_text() == "kept"


@pytest.mark.slow
def test_without_the_workbook_the_page_says_what_was_not_run(tmp_path, monkeypatch):
    pytest.importorskip("shap")
    monkeypatch.setattr("scripts.replication.attributions.RUNS", 1)
    main(["--seeds", "1", "--docs", str(tmp_path)])
    page = (tmp_path / "replication.md").read_text(encoding="utf-8")
    assert "The S&P 500 study was not run" in page and "## S&P" not in page
    assert "gives the published clusters | 1 of 1 | replicates |" in page
    assert "| Breast cancer | LIME |" in page
    assert "| cMDA: MSE | 545,461 |" in page
    assert (tmp_path / "figures/instability.png").stat().st_size < 150_000


@pytest.mark.slow
def test_one_section_is_rewritten_and_the_others_are_kept(tmp_path):
    page = tmp_path / "replication.md"
    page.write_text("# Title\n\n## Breast cancer\n\nold\n\n## Last\n\nkept\n")
    main(["--seeds", "1", "--only", "breast cancer", "--docs", str(tmp_path)])
    text = page.read_text(encoding="utf-8")
    assert text.startswith("# Title\n\n## Breast") and text.endswith("\n\n## Last\n\nkept\n")
    assert "\nold\n" not in text and "gives the published clusters | 1 of 1 |" in text


@pytest.mark.slow
def test_the_workbook_study_finds_two_clusters_of_the_14_predictors(outside):
    from course_utils.data import load_goyal_welch
    from course_utils.features.studies import excess_return_study, workbook_predictors
    from scripts.replication.trials import excess_returns

    workbook = load_goyal_welch(outside / "goyal_welch_PredictorData2019.xlsx")
    facts = excess_returns(excess_return_study(*workbook_predictors(workbook, reporting_lag=0)), 0)
    assert (facts["k"], facts["test rows"], sum(map(len, facts["clusters"]))) == (2, 48, 14)
