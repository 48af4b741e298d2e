"""The page, as a reader uses it in Chromium and in Firefox."""

import io
from collections import Counter
from urllib.parse import quote

import pytest
from matplotlib.image import imread

from engines.llm.decisions import decision_from
from engines.llm.replies import ModelReply, NoMove
from harness.execution.verdict import judge
from harness.reporting.plots import figures
from tests import truth

pytestmark = pytest.mark.slow

MARKUP = "</script><b>$x_{1$</b>"
LONG = "bots/first.py:choose,steps=1200,noise=1e-05"
FORK = "x...o...x"  # o draws on an edge, and loses in a corner
COSTS = {"cost_steps": (10, 300), "cost_spikes": (20, 400)}
CRASHES = ["x........", ".x.......", "..x......", "...x....."]


def perfect(board, seed):
    return truth.optimal_moves(board)


def first(board, seed):
    return {"candidates": board.legal_moves[:1], "cost_steps": 1200}


def unlucky(board, seed):
    return [2] if (board.cells, seed) == (FORK, 1) else perfect(board, seed)


def faulty(board, seed):
    if board.cells in CRASHES:
        return {"status": "error", "message": "KeyError: <b>7</b>"}
    if board.cells[0] == "o":
        return {"status": "illegal", "candidates": [0], "message": "cell 0 is taken"}
    return perfect(board, seed)


def weighted(board, seed):
    if board.cells == FORK:
        return {"candidates": [1, 2, 4], "weights": "0.5 0.2 0.3", "transcript": f"Q\n{MARKUP}"}
    return perfect(board, seed)


@pytest.fixture(scope="session")
def whole(made_up, saved):
    players = {"perfect": perfect, LONG: first, "unlucky": unlucky, "faulty": faulty}
    report = made_up(players | {MARKUP: weighted}, seeds=2, ms={"perfect": 30, LONG: 4})
    return saved(report, figures(report))


@pytest.fixture(scope="session")
def sampled(made_up, saved):
    report = made_up({"first": first}, suite="graded:4", game="3,4,3")
    return saved(report)


@pytest.fixture(scope="session")
def scored(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scored")
    (folder / "moves.csv").write_text("board,move\nx........,4\nx........,1\nx........,2\n")
    assert cli("score", folder / "moves.csv", "--move-base", 0, "--out", folder / "run").status == 0
    return folder / "run" / "report.html"


def test_the_summary_comes_first_and_sorts(reader, whole):
    reader.open(whole)
    assert set(reader.is_on_top("#results tbody th")) == {True}
    assert reader.text("#finding").startswith("The highest share of optimal moves is 100.00%")
    titles = reader.texts("#results thead th")
    assert titles[1:4] == ["Accuracy", "Deep accuracy", "Reach"]
    assert "Horizon" not in titles
    median, cost = (
        f":nth-child({titles.index(title) + 1})" for title in ("Median ms", "Mean cost")
    )
    for expected in (["30", "4", "1", "1", "1"], ["1", "1", "1", "4", "30"]):
        reader.tab.click(f"#results th{median} button")
        assert reader.texts(f"#results td{median}") == expected
    for _ in ("descending", "ascending"):  # what is missing goes last in both
        reader.tab.click(f"#results th{cost} button")
        assert reader.texts(f"#results td{cost}")[0] == "1,200 steps"


def test_costs_are_sorted_within_their_units(reader, made_up, saved):
    def costing(**costs):
        return lambda board, seed: {"candidates": board.legal_moves} | costs

    steps, spikes = ([costing(**{key: n}) for n in ns] for key, ns in COSTS.items())
    reader.open(saved(made_up(dict(zip("acbd", steps + spikes, strict=True)), "graded:1")))
    for expected in ("400 spikes 20 spikes 300 steps 10 steps", "20 spikes 400 spikes 10 steps"):
        reader.tab.click("#results th:nth-last-child(2) button")
        assert reader.text("#results td[data-unit]").startswith(expected)


def test_a_proof_is_stepped_through_by_mouse_and_keyboard(reader, whole):
    reader.open(whole, "#mistakes")
    reader.tab.press("#mistakes-2 .cards a", "Enter")
    assert reader.text("#claim").startswith("Why cell 2 is wrong: after it, X wins on move 4")
    reader.tab.press(":focus", "Enter")
    assert (reader.board, reader.text("#step-status")) == ("x.o.o...x", "Move 1: O plays cell 2.")
    reader.each('[data-cell="1"]', "node.click()")  # no move can be made in a proof
    reader.tab.click("#next")
    assert reader.board == "x.o.o.x.x"
    reader.tab.press("#step", "End")
    assert reader.text("#step-status").endswith("X wins.")
    assert sorted(reader.each("#board .numbered", "node.dataset.number")) == ["1", "2", "3", "4"]
    assert reader.texts("#board .in-line") == ["X"] * 3
    for key in ("ArrowRight", "ArrowLeft", "ArrowLeft", "ArrowLeft"):
        reader.tab.press("#back", key)
    reader.tab.click("#back")
    assert (reader.board, len(reader.texts("#board .optimal"))) == (FORK, 4)
    reader.tab.choose("#engine", "0")
    assert reader.text("#proof") == ""


def test_a_proof_is_stepped_through_by_touch_with_the_board_in_sight(reader, whole):
    reader.tab.resize(390)
    reader.open(whole, "#mistakes")
    reader.tab.tap("#mistakes-2 .cards a")
    for _ in range(2):
        assert reader.is_on_top("#board button, #next") == [True] * 10
        reader.tab.tap("#next")
    reader.comes_to("x.o.o.x.x")


def test_a_failure_has_a_proof_only_where_it_misses_a_win(reader, whole):
    reader.open(whole, "#o..xx.o../faulty")
    assert reader.text("#claim") == "The missed win: with cell 5, X wins at once."
    reader.open(whole, "#o..xx..../faulty")
    assert "✗ illegal" in reader.text("#answers .current")
    assert reader.text("#proof") == ""


def test_the_terms_are_explained_where_they_are_met(reader, whole):
    reader.open(whole, "#table-pairs")
    assert {"Ply", "Depth", "Chance", "Reach"} <= set(reader.texts("#results .terms dt"))
    assert "Horizon" not in reader.text("#results")
    assert max(Counter(reader.texts(".terms dt")).values()) == 1
    assert "Shared counts the positions that both have answered" in reader.text("#table-pairs")


def test_chance_and_the_positions_stay_under_the_table_of_depths(reader, whole):
    reader.open(whole, "#table-depths")
    reader.tab.click("#table-depths th:nth-child(3) button")
    chance, positions = reader.texts("#table-depths tr")[-2:]
    assert chance.startswith("chance 100.00% ")
    assert sum(int(count.replace(",", "")) for count in positions.split()[1:]) == 4520


def test_a_position_survives_a_reload_and_the_history_steps_through_moves(reader, whole):
    reader.open(whole)
    reader.tab.choose("#engine", "1")
    reader.play(8, 4, 0)
    reader.tab.reload()
    assert (reader.board, reader.menus) == (FORK, [LONG, "Explore"])
    reader.tab.back()
    reader.comes_to("....o...x")
    reader.tab.back()
    reader.comes_to("........x")
    reader.tab.forward()
    reader.comes_to("....o...x")


def test_a_link_follows_the_moves_made_after_a_mistake(reader, whole):
    reader.open(whole, "#mistakes")
    reader.tab.press("#mistakes-2 .cards a", "Enter")
    reader.play(1)
    reader.tab.click('nav [href="#method"]')
    reader.open(whole, reader.tab.evaluate("location.hash"))
    assert (reader.board, reader.menus[0]) == ("xo..o...x", "unlucky")


@pytest.mark.parametrize("label", ["faulty", LONG])
def test_a_typed_link_opens(reader, whole, label):
    reader.open(whole)
    reader.tab.visit(f"{whole.as_uri()}#o...x.x../{label}")
    reader.comes_to("o...x.x..")
    assert reader.menus[0] == label


@pytest.mark.parametrize(
    ("fragment", "notice"),
    [
        ("#xxx.oo.o./perfect", "xxx.oo.o., cannot arise"),
        ("#x.../perfect", "x..., cannot arise"),
        ("#x......../2", "2, is not in this run"),
        ("#x......../100%", "100%, is not in this run"),
    ],
)
def test_a_bad_link_says_what_is_wrong(reader, whole, fragment, notice):
    reader.open(whole, fragment)
    assert notice in reader.text("#notice")


def test_undo_steps_back_from_a_mistake_and_redo_returns(reader, whole):
    reader.open(whole, "#mistakes")
    reader.tab.click("#mistakes-2 .cards a")
    for marks in (2, 1, 0):
        reader.tab.click("#undo")
        assert 9 - reader.board.count(".") == marks
    assert reader.each("#undo:focus", "node.ariaDisabled") == ["true"]
    for _ in range(3):
        reader.tab.click("#redo")
    assert reader.board == FORK


def test_a_losing_game_opens_in_the_explorer(reader, whole):
    reader.open(whole)
    reader.tab.click("#results tbody tr:nth-child(3) a")
    assert (reader.text("#status"), reader.menus[0]) == ("X wins.", "unlucky")
    assert reader.texts("#moves .mistake") == ["O 2?"]


def test_a_mistake_under_the_second_seed_is_shown(reader, whole):
    reader.open(whole, "#mistakes")
    assert reader.text("#mistakes-0 p") == "No mistakes."
    [card] = reader.each("#mistakes-2 .cards a", "node.ariaLabel")
    assert card.startswith(FORK)
    assert card.endswith("50% optimal; else draw to loss. Wrong in 1 of 2 answers, under seed 1.")


def test_every_answer_to_a_repeated_board_counts(reader, scored):
    reader.open(scored, "#mistakes")
    reader.tab.click(".mistakes a")
    assert reader.board == "x........"
    assert reader.text("#answers tbody td") == (
        "1 2 4 1 of 3 optimal; else draw to loss Wrong in 2 of 3 answers."
    )


def test_a_game_against_a_recorded_policy(reader, whole):
    reader.open(whole)
    reader.tab.choose("#engine", "1")
    reader.tab.choose("#mode", "o")
    assert reader.each("#undo", "node.ariaDisabled") == ["true"]  # or the engine would open again
    reader.play(8, 7)
    assert reader.board == "xxx....oo"
    assert reader.text("#status").endswith("plays cell 2. X wins.")
    reader.tab.click("#undo")
    assert reader.board == "xx......o"


def test_a_game_is_as_it_was_after_leaving_the_page(reader, whole, sampled):
    reader.open(whole)
    reader.tab.choose("#engine", "1")
    reader.tab.choose("#mode", "o")
    reader.play(8)
    reader.tab.visit(sampled.as_uri())
    reader.tab.back()
    reader.comes_to("xx......o")
    assert reader.menus == [LONG, "Play as O"]
    reader.play(2)
    assert reader.board == "xxox....o"


def test_the_menus_play_nothing_in_mid_game(reader, whole):
    reader.open(whole)
    reader.play(4)
    for key, mode in [
        ("ArrowDown", "Play as X"),
        ("ArrowDown", "Play as O"),
        ("ArrowUp", "Play as X"),
    ]:
        reader.tab.press("#mode", key)
        assert (reader.board, reader.menus[1]) == ("....x....", mode)
    reader.tab.press("#engine", "ArrowDown")
    assert reader.board == "....x...."
    reader.tab.click("#reply")
    assert reader.board == "o...x...."


def test_an_engine_is_not_credited_with_a_move_that_it_would_not_make(reader, whole):
    reader.open(whole, "#x.o....../perfect?as=x")
    assert reader.text("#status") == "Your move. perfect did not make all of O's moves here."
    reader.play(6)
    assert reader.text("#status").startswith("perfect plays ")


def test_choosing_a_side_in_mid_game_gives_the_engine_no_move(reader, whole):
    reader.open(whole, "#.....xoxo/perfect")
    reader.tab.choose("#mode", "x")
    assert reader.text("#status") == "Your move. perfect did not make all of O's moves here."


def test_a_look_at_the_values_in_mid_game_takes_no_move_from_the_engine(reader, whole):
    reader.open(whole, f"#........./{LONG}?as=x")
    reader.play(6, 7)
    reader.tab.choose("#mode", "")
    reader.tab.reload()
    reader.tab.choose("#mode", "x")
    reader.play(8)
    assert reader.text("#status") == "X wins."


def test_a_win_over_one_engine_is_no_win_over_another(reader, whole):
    reader.open(whole, f"#........./{LONG}?as=x")
    reader.play(6, 7, 8)
    assert reader.text("#status") == "X wins."
    reader.tab.choose("#engine", "0")
    reader.open(whole, reader.tab.evaluate("location.hash"))
    assert reader.text("#status") == "X wins. perfect did not make all of O's moves here."


def test_each_share_of_a_models_replies_has_its_own_reason(reader, made_up, saved):
    def model(board, seed):
        if board.cells != FORK:
            return perfect(board, seed)
        replies = [ModelReply("Hm."), ModelReply("Answer: 0"), ModelReply("I", is_cut_off=True)]
        outcome = judge(decision_from(board, "Q", replies), board, seed)
        said = {"status": outcome.status, "message": outcome.message}
        said |= {f"cost_{name}": share for name, share in outcome.costs.items()}
        return said | {"candidates": outcome.candidates, "weights": str(outcome.weights[0])}

    reader.open(saved(made_up({"model": model}, "deep")), f"#{FORK}/model")
    assert reader.texts("#answers small") == [
        "illegal, 33% of the time: cell 0 is taken",
        f"no move, 33% of the time: {NoMove.UNREADABLE.value}",
        f"no move, 33% of the time: {NoMove.CUT_OFF.value}",
    ]


def test_the_counts_of_many_messages_add_up(reader, made_up, saved):
    def raising(board, seed):
        return {"status": "error", "message": f"KeyError: {board.cells}"}

    reader.open(saved(made_up({"bot": raising}, "sample:139")), "#mistakes")
    *listed, rest = reader.texts(".reasons li")
    assert [line.split(": ")[0] for line in listed] == ["1 decision"] * 5
    assert rest == "134 decisions: 134 other reasons"


def test_a_failed_decision_forfeits(reader, whole):
    reader.open(whole, "#........./faulty?as=x")
    reader.play(0)
    reader.tab.reload()
    assert (reader.board, reader.text("#status")) == (
        "x........",
        "faulty forfeits (error). You win.",
    )


def test_each_kind_of_failure_is_found_with_its_cell_and_message(reader, whole):
    reader.open(whole)
    reader.tab.click('#results [href="#mistakes-3"]')
    assert reader.texts("#mistakes-3 .reasons li")[1] == "8 decisions: KeyError: <b>7</b>"
    card = '#mistakes-3 [data-status="illegal"] a:first-child'
    assert reader.text(card).endswith("✗ illegal: cell 0 is taken")
    assert reader.each(f"{card} .layer > *", "node.matches('.illegal')") == [True] + 8 * [False]
    reader.tab.click('#mistakes-3 [data-kind="error"]')
    assert sorted(reader.each("#list a", "node.hash.slice(1, 10)")) == sorted(CRASHES)
    reader.tab.click("#list a")
    assert reader.text("#answers .current td:last-child") == "✗ error KeyError: <b>7</b>"


def test_a_sample_of_a_larger_game_lists_its_boards(reader, sampled):
    reader.open(sampled)
    assert reader.text("#listed") == "first: showing 24 of 32 boards."
    reader.tab.choose("#depth", "3")
    assert [text.count("depth 3") for text in reader.texts("#list a")] == [1] * 4
    reader.tab.choose("#verdict", "mistake")
    reader.tab.click("#list a")
    assert reader.text("#status").endswith("Depth 3: a fork.")
    assert "✗" in reader.text("#answers")


def test_weights_and_transcripts_are_shown(reader, whole):
    reader.open(whole, f"#{FORK}/{quote(MARKUP)}")
    assert reader.each("#board button", "node.ariaLabel")[1:5] == [
        "cell 1: empty, draw, optimal, engine's candidate, 50%",
        "cell 2: empty, loss, engine's candidate, 20%",
        "cell 3: empty, draw, optimal",
        "cell 4: O, engine's illegal move",
    ]
    assert reader.texts("#answers .current td") == [
        "1 (50%), 2 (20%)",
        "50% optimal; else draw to loss or illegal illegal, 30% of the time: cell 4 is taken",
    ]
    assert reader.text("#transcript pre") == f"Q {MARKUP}"


@pytest.mark.parametrize(
    ("draw", "status"),
    [(0.45, "plays cell 1."), (0.65, "plays cell 2."), (0.75, "forfeits (illegal).")],
)
def test_an_engine_plays_by_its_weights(reader, whole, draw, status):
    reader.open(whole, f"#{FORK}/{quote(MARKUP)}?as=x")
    reader.tab.evaluate(f"void (Math.random = () => {draw})")
    reader.tab.click("#reply")
    assert status in reader.text("#status")


def test_users_text_stays_text(reader, whole):
    reader.open(whole, "#mistakes")
    for place in ("#results", "#answers", "#mistakes"):
        assert MARKUP in reader.text(place)
    assert reader.each("b", "node.outerHTML") == []


def test_the_board_is_played_by_keyboard(reader, whole):
    reader.open(whole, "#........./perfect")
    reader.tab.press('[data-cell="0"]', "ArrowDown")
    for key in ("ArrowRight", "Enter", "Tab", "Space"):
        reader.tab.press(":focus", key)
    assert reader.board == "....xo..."


def test_the_focus_stays_in_view_in_a_wide_table(reader, whole):
    reader.tab.resize(390)
    reader.open(whole)
    reader.tab.press("#results th:last-child button", "Shift+Tab")
    for _ in range(7):
        reader.tab.press(":focus", "Shift+Tab")
        assert reader.is_on_top("#results th button:focus") == [True]


def test_the_focus_follows_a_list_of_boards(reader, whole):
    reader.open(whole, "#mistakes")
    reader.tab.press('#mistakes-1 [data-kind="mistake"]', "Enter")
    assert reader.is_on_top("#recorded :focus") == [True]
    reader.tab.press("#more", "Enter")
    assert reader.is_on_top("#list a:nth-child(25):focus") == [True]


def test_a_heat_map_on_a_phone_scrolls_under_the_engines_names(reader, whole):
    reader.tab.resize(390)
    reader.open(whole, "#plots")
    heat_map = "#plot-accuracy-by-depth"
    reader.each(f"{heat_map} table", "node.style.minWidth = '40rem'")  # Firefox stays 500 wide
    reader.until(lambda: reader.text(f"{heat_map} .scroll-sign"))
    assert reader.each(f"{heat_map} .scroll", "(node.scrollLeft = 999, node.scrollLeft)")[0] > 100
    assert reader.is_on_top(f"{heat_map} tbody th") == [True] * 7
    assert reader.texts(f"{heat_map} tbody tr")[0] == "perfect ≥ 6" + " 100%" * 7


@pytest.mark.parametrize("table", ["head_to_head", "pairs"])
def test_both_names_of_a_pair_stay_in_sight_on_a_phone(reader, whole, table):
    reader.tab.resize(390)
    reader.open(whole, f"#table-{table}")
    assert (
        reader.each(f"#table-{table} .scroll", "(node.scrollLeft = 9999, node.scrollLeft)")[0] > 0
    )
    reader.each(f"#table-{table} .scroll", "node.scrollIntoView()")
    names = f"#table-{table} :is(.corner, thead th:last-child, tbody th)"
    assert reader.is_on_top(names) == [True] * 7
    assert set(reader.each(f"#table-{table} .piece", "node.getClientRects().length")) == {1}


def test_the_page_fits_a_phone_with_everything_unfolded(reader, whole):
    reader.tab.resize(360)
    reader.open(whole, f"#{FORK}/{quote(MARKUP)}")
    reader.each("details", "node.open = true")
    assert reader.each("html", "node.scrollWidth <= node.clientWidth") == [True]
    assert reader.each("figure img", "node.naturalWidth > 0") == [True] * 4


@pytest.mark.parametrize("tab", ["chromium"], indirect=True)
def test_the_page_and_its_plots_follow_dark_mode(reader, whole):
    for scheme, is_dark in (("dark", True), ("light", False)):
        reader.tab.page.emulate_media(color_scheme=scheme)
        reader.open(whole)
        for part in ("#results", "#plots img >> nth=0"):
            picture = imread(io.BytesIO(reader.tab.page.locator(part).screenshot()))
            assert (picture[..., :3].mean() < 0.3) == is_dark
