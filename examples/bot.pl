% Win if you can, else block, else play anywhere.  Try it:  noughts run -e examples/bot.pl
%
% Board is a list of x, o and empty. Each solution is a candidate. noughts supplies line/1.
% These tactics assume that a line wins. line_value(-1) would say that it loses.

best_move(Board, Player, Cell) :-
    opponent(Player, Opponent),
    (   completes(Board, Player, Cell)
    *-> true
    ;   completes(Board, Opponent, Cell)
    *-> true
    ;   nth0(Cell, Board, empty)
    ).

completes(Board, Player, Cell) :-
    line(Cells),
    select(Cell, Cells, Others),
    nth0(Cell, Board, empty),
    forall(member(Other, Others), nth0(Other, Board, Player)).

opponent(x, o).
opponent(o, x).
