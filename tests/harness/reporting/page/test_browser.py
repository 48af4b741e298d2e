"""The page, as a reader uses it in Chromium and in Firefox."""

import io

import pytest
from matplotlib.image import imread

from harness.reporting.page import render
from harness.reporting.plots import figures
from scenarios import oracle

MARKUP = "</script><b>$x_{1$</b>"
LONG = "bots/first.py:choose,steps=1200,noise=1e-05"
FORK = "x...o...x"  # o draws on an edge, and loses in a corner
CRASHES = ["x........", ".x.......", "..x......", "...x....."]


def perfect(board, seed):
    return oracle.optimal_moves(board)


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


def saved(report, folder, plots=()):
    (folder / "report.html").write_text(render(report, plots), "utf-8")
    return folder / "report.html"


@pytest.fixture(scope="session")
def whole(made_up, tmp_path_factory):
    players = {"perfect": perfect, LONG: first, "unlucky": unlucky, "faulty": faulty}
    report = made_up(players | {MARKUP: weighted}, seeds=2, ms={"perfect": 30, LONG: 4})
    return saved(report, tmp_path_factory.mktemp("whole"), figures(report))


@pytest.fixture(scope="session")
def sampled(made_up, tmp_path_factory):
    report = made_up({"first": first}, suite="graded:4", game="3,4,3")
    return saved(report, tmp_path_factory.mktemp("sampled"))


@pytest.fixture(scope="session")
def scored(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scored")
    (folder / "moves.csv").write_text("board,move\nx........,4\nx........,1\nx........,2\n")
    assert cli("score", folder / "moves.csv", "--move-base", 0, "--out", folder / "run").status == 0
    return folder / "run" / "report.html"


def test_the_summary_comes_first_and_sorts(reader, whole):
    reader.open(whole)
    assert reader.tab.evaluate("document.documentElement.scrollHeight") < 2600
    titles = ["Accuracy", "Deep accuracy", "Horizon", "Can be beaten", "Failed", "Illegal mass"]
    assert reader.texts("#results thead th")[1:9] == [*titles, "Median ms", "Mean cost"]
    assert reader.texts("#results tbody tr")[0].endswith("6 no 0 – 30 – Python")
    for expected in (["30", "4", "1", "1", "1"], ["1", "1", "1", "4", "30"]):
        reader.tab.click("#results th:nth-child(8) button")
        assert reader.texts("#results td:nth-child(8)") == expected
    for _ in ("descending", "ascending"):  # what is missing goes last in both
        reader.tab.click("#results th:nth-child(9) button")
        assert reader.texts("#results td:nth-child(9)")[0] == "1,200 steps"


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


@pytest.mark.parametrize(("name", "label"), [("faulty", "faulty"), (LONG, LONG), ("2", "unlucky")])
def test_a_typed_link_opens(reader, whole, name, label):
    reader.open(whole)
    reader.tab.visit(f"{whole.as_uri()}#o...x.x../{name}")
    reader.comes_to("o...x.x..")
    assert reader.menus[0] == label


@pytest.mark.parametrize(
    ("fragment", "notice"),
    [
        ("#xxx.oo.o./perfect", "xxx.oo.o., cannot arise"),
        ("#x.../perfect", "x..., cannot arise"),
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
    assert reader.each("#undo", "node.disabled") == [True]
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
    assert reader.each("#undo", "node.disabled") == [True]  # or the engine would open again
    reader.play(8, 7)
    assert reader.board == "xxx....oo"
    assert reader.text("#status").endswith("plays 2. X wins.")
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
    assert reader.texts("#mistakes-3 .reasons li")[1] == "8 × KeyError: <b>7</b>"
    card = '#mistakes-3 [data-status="illegal"] a:first-child'
    assert reader.text(card).endswith("✗ illegal: cell 0 is taken")
    assert reader.each(f"{card} .board > *", "node.matches('.illegal')") == [True] + 8 * [False]
    reader.tab.click('#mistakes-3 [data-kind="error"]')
    assert sorted(reader.each("#list a", "node.hash.slice(1, 10)")) == sorted(CRASHES)
    reader.tab.click("#list a")
    assert reader.text("#answers .current td:last-child") == "✗ error KeyError: <b>7</b>"


def test_a_sample_of_a_larger_game_lists_its_boards(reader, sampled):
    reader.open(sampled)
    assert reader.text("#status").endswith("Depth 8.")
    assert reader.text("#listed") == "first: showing 24 of 32."
    reader.tab.choose("#depth", "3")
    assert [text.count("depth 3") for text in reader.texts("#list a")] == [1] * 4
    reader.tab.choose("#verdict", "mistake")
    reader.tab.click("#list a")
    assert reader.text("#status").endswith("Depth 3.")
    assert "✗" in reader.text("#answers")
    reader.play(reader.board.index("."))
    assert "recorded boards below" in reader.text("#status")


def test_weights_and_transcripts_are_shown(reader, whole):
    reader.open(whole, f"#{FORK}/4")
    assert reader.each("#board button", "node.ariaLabel")[1:5] == [
        "Cell 1: empty, draw, optimal, engine's candidate, 50%",
        "Cell 2: empty, loss, engine's candidate, 20%",
        "Cell 3: empty, draw, optimal",
        "Cell 4: O, engine's illegal move",
    ]
    assert reader.texts("#answers .current td") == [
        "1 (50%), 2 (20%)",
        "50% optimal; else draw to loss or illegal illegal, 30% of the time: cell 4 is taken",
    ]
    assert reader.text("#transcript pre") == f"Q {MARKUP}"


@pytest.mark.parametrize(
    ("draw", "status"), [(0.45, "plays 1."), (0.65, "plays 2."), (0.75, "forfeits (illegal).")]
)
def test_an_engine_plays_by_its_weights(reader, whole, draw, status):
    reader.open(whole, f"#{FORK}/4?as=x")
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


@pytest.mark.parametrize("table", ["head_to_head", "pairs"])
def test_both_names_of_a_pair_stay_in_sight_on_a_phone(reader, whole, table):
    reader.tab.resize(390)
    reader.open(whole, f"#table-{table}")
    assert (
        reader.each(f"#table-{table} .scroll", "(node.scrollLeft = 9999, node.scrollLeft)")[0] > 0
    )
    is_on_top = """{
        const box = node.getBoundingClientRect();
        const middle = [box.x + box.width / 2, box.y + box.height / 2];
        return node.contains(document.elementFromPoint(...middle));
    }"""
    names = f"#table-{table} :is(.corner, thead th:last-child, tbody th)"
    assert reader.each(names, is_on_top) == [True] * 7
    assert set(reader.each(f"#table-{table} .piece", "node.getClientRects().length")) == {1}


def test_the_page_fits_a_phone_with_everything_unfolded(reader, whole):
    reader.tab.resize(360)
    reader.open(whole, f"#{FORK}/4")
    reader.each("details", "node.open = true")
    assert reader.each("html", "node.scrollWidth <= node.clientWidth") == [True]
    assert reader.each("figure img", "node.naturalWidth > 0") == [True] * 5


@pytest.mark.parametrize("tab", ["chromium"], indirect=True)
def test_the_page_and_its_plots_follow_dark_mode(reader, whole):
    for scheme, is_dark in (("dark", True), ("light", False)):
        reader.tab.page.emulate_media(color_scheme=scheme)
        reader.open(whole)
        for part in ("#results", "#plots img >> nth=1"):
            picture = imread(io.BytesIO(reader.tab.page.locator(part).screenshot()))
            assert (picture[..., :3].mean() < 0.3) == is_dark
