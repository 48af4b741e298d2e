% Win if you can, else block, else play anywhere.  Try it:  noughts run -e examples/bot.pl
%
% Board is a list of x, o and empty. Each solution is a candidate. noughts supplies line/1,
% game/3 and gravity/0. These tactics assume that a line wins, and line_value/1 says if it does.

best_move(Board, Player, Cell) :-
    opponent(Player, Opponent),
    (   completes(Board, Player, Cell)
    *-> true
    ;   completes(Board, Opponent, Cell)
    *-> true
    ;   playable(Board, Cell)
    ).

completes(Board, Player, Cell) :-
    line(Cells),
    select(Cell, Cells, Others),
    playable(Board, Cell),
    forall(member(Other, Others), nth0(Other, Board, Player)).

playable(Board, Cell) :-
    nth0(Cell, Board, empty),
    \+ ( gravity, game(_, Columns, _), Below is Cell + Columns, nth0(Below, Board, empty) ).

opponent(x, o).
opponent(o, x).
